#include "proto/wire/unpack.h"

#include <string.h>

enum { MAX_DEPTH = 16 };

struct Message {
    GBytes *bytes;
    msgpack_unpacked unpacked;
};

/* What follows a type byte: a big-endian length of `length_bytes`, then `fixed` bytes, then the
 * length times `bytes_each` bytes, or times `items_each` values. */
typedef struct {
    uint8_t length_bytes, fixed, bytes_each, items_each;
    uint32_t length;
} Shape;

static Shape shape_of(uint8_t type)
{
    static const Shape shapes[32] = {
        [0x04] = {1, 0, 1, 0, 0}, [0x05] = {2, 0, 1, 0, 0}, [0x06] = {4, 0, 1, 0, 0},
        [0x07] = {1, 1, 1, 0, 0}, [0x08] = {2, 1, 1, 0, 0}, [0x09] = {4, 1, 1, 0, 0},
        [0x0a] = {0, 4, 0, 0, 0}, [0x0b] = {0, 8, 0, 0, 0}, [0x0c] = {0, 1, 0, 0, 0},
        [0x0d] = {0, 2, 0, 0, 0}, [0x0e] = {0, 4, 0, 0, 0}, [0x0f] = {0, 8, 0, 0, 0},
        [0x10] = {0, 1, 0, 0, 0}, [0x11] = {0, 2, 0, 0, 0}, [0x12] = {0, 4, 0, 0, 0},
        [0x13] = {0, 8, 0, 0, 0}, [0x14] = {0, 2, 0, 0, 0}, [0x15] = {0, 3, 0, 0, 0},
        [0x16] = {0, 5, 0, 0, 0}, [0x17] = {0, 9, 0, 0, 0}, [0x18] = {0, 17, 0, 0, 0},
        [0x19] = {1, 0, 1, 0, 0}, [0x1a] = {2, 0, 1, 0, 0}, [0x1b] = {4, 0, 1, 0, 0},
        [0x1c] = {2, 0, 0, 1, 0}, [0x1d] = {4, 0, 0, 1, 0}, [0x1e] = {2, 0, 0, 2, 0},
        [0x1f] = {4, 0, 0, 2, 0},
    };
    if (type < 0x80 || type >= 0xe0)
        return (Shape){0};
    if (type < 0xa0)
        return (Shape){.items_each = type < 0x90 ? 2 : 1, .length = type & 0x0f};
    if (type < 0xc0)
        return (Shape){.bytes_each = 1, .length = type & 0x1f};
    return shapes[type - 0xc0];
}

/* msgpack-c reserves memory for whatever a header declares, so sizes are checked before it runs. */
static bool check_sizes(const uint8_t *data, size_t size, size_t max_items, Error *error)
{
    uint64_t at = 0, declared = 1;

    for (uint64_t seen = 0; seen < declared; seen++) {
        if (at + declared - seen > size)
            return error_set(error, ERROR_USAGE, "malformed msgpack: it is cut short");
        Shape shape = shape_of(data[at++]);
        uint64_t length = shape.length;
        for (int byte = 0; byte < shape.length_bytes; byte++, at++)
            length = length << 8 | (at < size ? data[at] : 0);
        at += shape.fixed + length * shape.bytes_each;
        declared += length * shape.items_each;
        if (declared > max_items)
            return error_set(error, ERROR_USAGE, "malformed msgpack: more than %zu values",
                             max_items);
    }
    if (at != size)
        return error_set(error, ERROR_USAGE, "malformed msgpack: %s",
                         at > size ? "it is cut short" : "bytes follow its end");
    return true;
}

static bool adopt_string(msgpack_object_str *string, msgpack_zone *zone, Error *error)
{
    if (string->size > 0 && !g_utf8_validate_len(string->ptr, string->size, NULL))
        return error_set(error, ERROR_USAGE, "a string is not UTF-8, or holds a NUL");
    char *copy = msgpack_zone_malloc_no_align(zone, (size_t)string->size + 1);
    if (!copy)
        return error_set(error, ERROR_MEMORY, "out of memory while decoding a message");
    if (string->size > 0)
        memcpy(copy, string->ptr, string->size);
    copy[string->size] = '\0';
    string->ptr = copy;
    return true;
}

static bool check_keys(const msgpack_object_map *map, Error *error)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);

    for (uint32_t i = 0; i < map->size; i++) {
        const char *key = value_string(&map->ptr[i].key);
        if (!key)
            return error_set(error, ERROR_USAGE, "a map has a key that is not a string");
        if (!g_hash_table_add(seen, (char *)key))
            return error_set(error, ERROR_USAGE, "a map has the key \"%s\" twice", key);
    }
    return true;
}

static bool adopt(Value *value, msgpack_zone *zone, int depth, Error *error)
{
    if (depth > MAX_DEPTH)
        return error_set(error, ERROR_USAGE, "malformed msgpack: nested deeper than %d", MAX_DEPTH);
    if (value->type == MSGPACK_OBJECT_STR)
        return adopt_string(&value->via.str, zone, error);
    for (size_t i = 0; i < value_length(value); i++)
        if (!adopt(&value->via.array.ptr[i], zone, depth + 1, error))
            return false;
    if (value->type != MSGPACK_OBJECT_MAP)
        return true;
    for (uint32_t i = 0; i < value->via.map.size; i++) {
        msgpack_object_kv *entry = &value->via.map.ptr[i];
        if (!adopt(&entry->key, zone, depth + 1, error) ||
            !adopt(&entry->val, zone, depth + 1, error))
            return false;
    }
    return check_keys(&value->via.map, error);
}

Message *message_decode(GBytes *bytes, size_t max_items, Error *error)
{
    size_t size = 0;
    const void *data = g_bytes_get_data(bytes, &size);
    if (!check_sizes(data, size, max_items, error))
        return NULL;

    g_autoptr(Message) message = g_new0(Message, 1);
    msgpack_unpacked *unpacked = &message->unpacked;
    message->bytes = g_bytes_ref(bytes);
    if (msgpack_unpack_next(unpacked, data, size, NULL) != MSGPACK_UNPACK_SUCCESS)
        error_set(error, ERROR_USAGE, "malformed msgpack: a bad type byte, or nested too deep");
    else if (unpacked->data.type != MSGPACK_OBJECT_MAP)
        error_set(error, ERROR_USAGE, "malformed message: it is not a msgpack map");
    else if (adopt(&unpacked->data, unpacked->zone, 0, error))
        return g_steal_pointer(&message);
    return NULL;
}

const Value *message_root(const Message *message)
{
    return &message->unpacked.data;
}

void message_narrow(Message *message, const Value *value)
{
    message->unpacked.data = *value;
}

void message_free(Message *message)
{
    if (!message)
        return;
    msgpack_unpacked_destroy(&message->unpacked);
    g_bytes_unref(message->bytes);
    g_free(message);
}

static bool has_type(const Value *value, msgpack_object_type type)
{
    return value && value->type == type;
}

const Value *value_field(const Value *map, const char *key)
{
    for (uint32_t i = 0; has_type(map, MSGPACK_OBJECT_MAP) && i < map->via.map.size; i++) {
        const msgpack_object_kv *entry = &map->via.map.ptr[i];
        if (strcmp(entry->key.via.str.ptr, key) == 0)
            return entry->val.type == MSGPACK_OBJECT_NIL ? NULL : &entry->val;
    }
    return NULL;
}

size_t value_length(const Value *array)
{
    return has_type(array, MSGPACK_OBJECT_ARRAY) ? array->via.array.size : 0;
}

const Value *value_item(const Value *array, size_t index)
{
    return index < value_length(array) ? &array->via.array.ptr[index] : NULL;
}

const char *value_string(const Value *value)
{
    return has_type(value, MSGPACK_OBJECT_STR) ? value->via.str.ptr : NULL;
}

uint64_t value_uint(const Value *value)
{
    return has_type(value, MSGPACK_OBJECT_POSITIVE_INTEGER) ? value->via.u64 : 0;
}

int64_t value_int(const Value *value)
{
    if (has_type(value, MSGPACK_OBJECT_NEGATIVE_INTEGER))
        return value->via.i64;
    return (int64_t)MIN(value_uint(value), (uint64_t)INT64_MAX);
}

double value_double(const Value *value)
{
    if (has_type(value, MSGPACK_OBJECT_FLOAT64) || has_type(value, MSGPACK_OBJECT_FLOAT32))
        return value->via.f64;
    return (double)value_int(value);
}

bool value_bool(const Value *value)
{
    return has_type(value, MSGPACK_OBJECT_BOOLEAN) && value->via.boolean;
}

const void *value_bytes(const Value *value, size_t *size)
{
    *size = 0;
    if (has_type(value, MSGPACK_OBJECT_STR)) {
        *size = value->via.str.size;
        return value->via.str.ptr;
    }
    if (!has_type(value, MSGPACK_OBJECT_BIN))
        return NULL;
    *size = value->via.bin.size;
    return *size ? value->via.bin.ptr : "";
}

void *field_copy(const Value *map, const char *key, size_t size)
{
    size_t found = 0;
    const void *data = field_bytes(map, key, &found);
    if (!data || found != size)
        return NULL;
    return memcpy(g_malloc(MAX(size, 1)), data, size);
}
