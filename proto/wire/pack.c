#include "proto/wire/pack.h"

#include <math.h>
#include <string.h>

enum { MAX_DEPTH = 16, MAP_32 = 0xdf, ARRAY_32 = 0xdd };

typedef struct {
    size_t count_offset; /* where the header's four count bytes stand */
    uint32_t count;
    bool is_map;
} Container;

struct Packer {
    GString *bytes;
    msgpack_packer writer;
    Container open[MAX_DEPTH];
    int depth;
};

static int append(void *bytes, const char *data, size_t size)
{
    if (size > 0)
        g_string_append_len(bytes, data, (gssize)size);
    return 0;
}

static void write_string(Packer *packer, const char *text)
{
    msgpack_pack_str_with_body(&packer->writer, text, strlen(text));
}

static void begin_value(Packer *packer, const char *key)
{
    g_assert(packer->depth > 0);
    Container *container = &packer->open[packer->depth - 1];
    g_assert(container->is_map == (key != NULL));
    container->count++;
    if (key)
        write_string(packer, key);
}

/* The 32-bit header has room for any count, so pack_end can fill it in. */
static void open_container(Packer *packer, bool is_map)
{
    const char header[5] = {(char)(is_map ? MAP_32 : ARRAY_32)};
    g_assert(packer->depth < MAX_DEPTH);
    packer->open[packer->depth++] = (Container){packer->bytes->len + 1, 0, is_map};
    append(packer->bytes, header, sizeof header);
}

Packer *packer_new(void)
{
    Packer *packer = g_new0(Packer, 1);
    packer->bytes = g_string_sized_new(256);
    msgpack_packer_init(&packer->writer, packer->bytes, append);
    open_container(packer, true);
    return packer;
}

void packer_free(Packer *packer)
{
    if (packer && packer->bytes)
        g_string_free(packer->bytes, TRUE);
    g_free(packer);
}

GBytes *packer_finish(Packer *packer)
{
    while (packer->depth > 0)
        pack_end(packer);
    return g_string_free_to_bytes(g_steal_pointer(&packer->bytes));
}

void pack_map(Packer *packer, const char *key)
{
    begin_value(packer, key);
    open_container(packer, true);
}

void pack_array(Packer *packer, const char *key)
{
    begin_value(packer, key);
    open_container(packer, false);
}

void pack_end(Packer *packer)
{
    g_assert(packer->depth > 0);
    const Container *container = &packer->open[--packer->depth];
    uint32_t count = GUINT32_TO_BE(container->count);
    memcpy(packer->bytes->str + container->count_offset, &count, sizeof count);
}

void pack_nil(Packer *packer, const char *key)
{
    begin_value(packer, key);
    msgpack_pack_nil(&packer->writer);
}

void pack_bool(Packer *packer, const char *key, bool value)
{
    begin_value(packer, key);
    if (value)
        msgpack_pack_true(&packer->writer);
    else
        msgpack_pack_false(&packer->writer);
}

void pack_uint(Packer *packer, const char *key, uint64_t value)
{
    begin_value(packer, key);
    msgpack_pack_uint64(&packer->writer, value);
}

void pack_int(Packer *packer, const char *key, int64_t value)
{
    begin_value(packer, key);
    msgpack_pack_int64(&packer->writer, value);
}

void pack_double(Packer *packer, const char *key, double value)
{
    begin_value(packer, key);
    if (isfinite(value))
        msgpack_pack_double(&packer->writer, value);
    else
        msgpack_pack_nil(&packer->writer);
}

void pack_string(Packer *packer, const char *key, const char *value)
{
    begin_value(packer, key);
    if (value)
        write_string(packer, value);
    else
        msgpack_pack_nil(&packer->writer);
}

void pack_binary(Packer *packer, const char *key, const void *data, size_t size)
{
    g_assert(size <= UINT32_MAX);
    begin_value(packer, key);
    msgpack_pack_bin_with_body(&packer->writer, data, size);
}

void pack_object(Packer *packer, const char *key, const msgpack_object *value)
{
    begin_value(packer, key);
    msgpack_pack_object(&packer->writer, *value);
}

void pack_encoded(Packer *packer, const char *key, GBytes *value)
{
    begin_value(packer, key);
    append(packer->bytes, g_bytes_get_data(value, NULL), g_bytes_get_size(value));
}
