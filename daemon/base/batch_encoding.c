/* A batch as the journal stores it: a version byte, then one Zstandard frame with a checksum.
 *
 * Version 1's frame holds, in order:
 *   array    the counts of forms, tokens, sentences and links, and the flags
 *   strings  the document keys that the flags announce
 *   strings  for each form its spelling, then its folded spelling, or "" if that is the same
 *   arrays   the tokens; each sentence's length; each sentence's step to its document (0 or 1)
 *   arrays   with HAS_LINKS, each sentence's number of links; the links
 *   array    with HAS_LINES, each sentence's step from the line of the one before, modulo 2^32
 *   array    with HAS_RESPELLED, the number of respelled tokens
 *   array    with HAS_PARTS, their count; then an array for each half of each of their numbers, and
 *            each part's four strings, with "" for none
 *
 * A string ends with NUL. An array of 32-bit numbers is a byte that says how many bytes its
 * largest needs, then all the lowest bytes, all the second bytes, and so on: each such plane has
 * a skew of its own, which is what the entropy coder feeds on. */
#include <string.h>
#include <zstd.h>

#include "daemon/base/batch.h"
#include "kernels/base/abi.h"

enum { FORMAT_VERSION = 1, COMPRESSION_LEVEL = 1, LARGEST_RATIO = 1 << 15 };
enum { HAS_LINKS = 1, HAS_FIRST_KEY = 2, HAS_LAST_KEY = 4, HAS_LINES = 8, HAS_RESPELLED = 16 };
enum { HAS_PARTS = 32, ALL_FLAGS = 2 * HAS_PARTS - 1 };
enum {
    PART_SENTENCES,
    PART_RESPELLED,
    PART_OFFSET,
    PART_LENGTH,
    PART_BYTES,
    PART_FINGERPRINT,
    PART_NUMBERS
};
enum { HEAD_FORMS, HEAD_TOKENS, HEAD_SENTENCES, HEAD_LINKS, HEAD_FLAGS, HEAD_LENGTH };

static void put_array(GByteArray *body, const uint32_t *values, size_t count)
{
    uint32_t all_bits = 0;
    for (size_t index = 0; index < count; index++)
        all_bits |= values[index];
    uint8_t planes = (g_bit_storage(all_bits) + 7) / 8;
    size_t start = g_byte_array_append(body, &planes, 1)->len;
    uint8_t *bytes = g_byte_array_set_size(body, start + planes * count)->data + start;
    for (unsigned shift = 0; shift < 8U * planes; shift += 8, bytes += count)
        for (size_t index = 0; index < count; index++)
            bytes[index] = values[index] >> shift;
}

static void put_differences(GByteArray *body, const uint32_t *values, size_t count)
{
    g_autofree uint32_t *differences = g_new(uint32_t, count + 1);
    for (size_t index = 0; index < count; index++)
        differences[index] = values[index] - (index > 0 ? values[index - 1] : 0);
    put_array(body, differences, count);
}

static void put_string(GByteArray *body, const char *text)
{
    if (text)
        g_byte_array_append(body, (const uint8_t *)text, strlen(text) + 1);
}

static uint64_t part_number(const BatchPart *part, unsigned which)
{
    return (const uint64_t[PART_NUMBERS]){part->sentence_count, part->respelled_tokens,
                                          part->offset,         part->length,
                                          part->bytes,          part->fingerprint}[which];
}

static void put_parts(GByteArray *body, const BatchPart *parts, uint32_t count)
{
    put_array(body, &count, 1);
    g_autofree uint32_t *halves = g_new(uint32_t, count);
    for (unsigned column = 0; column < 2 * PART_NUMBERS; column++) {
        for (uint32_t i = 0; i < count; i++)
            halves[i] = (uint32_t)(part_number(&parts[i], column / 2) >> 32 * (column % 2));
        put_array(body, halves, count);
    }
    for (const BatchPart *part = parts; part < parts + count; part++) {
        const char *strings[] = {part->source, part->name, part->first_document_key,
                                 part->last_document_key};
        for (size_t i = 0; i < G_N_ELEMENTS(strings); i++)
            put_string(body, strings[i] ? strings[i] : "");
    }
}

static GBytes *compress(const GByteArray *body)
{
    size_t room = ZSTD_compressBound(body->len);
    uint8_t *encoded = g_malloc(1 + room);
    encoded[0] = FORMAT_VERSION;
    ZSTD_CCtx *context = ZSTD_createCCtx();
    if (!context)
        g_error("out of memory");
    ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
    size_t size = ZSTD_compress2(context, encoded + 1, room, body->data, body->len);
    ZSTD_freeCCtx(context);
    if (ZSTD_isError(size)) /* with room for the worst case, only memory can run out */
        g_error("cannot compress a batch: %s", ZSTD_getErrorName(size));
    return g_bytes_new_take(g_realloc(encoded, 1 + size), 1 + size);
}

GBytes *batch_encode(const Batch *batch)
{
    g_autoptr(GByteArray) body = g_byte_array_new();
    const uint32_t head[HEAD_LENGTH] = {
        batch->form_count, batch->token_count, batch->sentence_count,
        batch->link_starts ? batch->link_starts[batch->sentence_count] : 0,
        (batch->link_starts ? HAS_LINKS : 0) | (batch->first_document_key ? HAS_FIRST_KEY : 0) |
            (batch->last_document_key ? HAS_LAST_KEY : 0) | (batch->lines ? HAS_LINES : 0) |
            (batch->respelled_tokens ? HAS_RESPELLED : 0) | (batch->part_count ? HAS_PARTS : 0)};
    put_array(body, head, HEAD_LENGTH);
    put_string(body, batch->first_document_key);
    put_string(body, batch->last_document_key);
    for (uint32_t index = 0; index < batch->form_count; index++) {
        const BatchForm *form = &batch->forms[index];
        put_string(body, form->spelling);
        put_string(body, strcmp(form->spelling, form->folded) == 0 ? "" : form->folded);
    }
    put_array(body, batch->tokens, batch->token_count);
    put_differences(body, batch->sentence_starts + 1, batch->sentence_count);
    put_differences(body, batch->documents, batch->sentence_count);
    if (batch->link_starts) {
        put_differences(body, batch->link_starts + 1, batch->sentence_count);
        put_array(body, batch->links, head[HEAD_LINKS]);
    }
    if (batch->lines)
        put_differences(body, batch->lines, batch->sentence_count);
    if (batch->respelled_tokens)
        put_array(body, &batch->respelled_tokens, 1);
    if (batch->part_count)
        put_parts(body, batch->parts, batch->part_count);
    return compress(body);
}

typedef struct {
    const uint8_t *at, *end;
} Reader;

/* The array after `lead` zeros, or NULL. */
static uint32_t *take_array(Reader *reader, size_t count, size_t lead)
{
    size_t planes = reader->at < reader->end ? *reader->at++ : 0;
    if (planes < 1 || planes > sizeof(uint32_t) ||
        planes * count > (size_t)(reader->end - reader->at))
        return NULL;
    uint32_t *values = g_new0(uint32_t, lead + count + 1);
    for (unsigned shift = 0; shift < 8 * planes; shift += 8, reader->at += count) {
        const uint8_t *bytes = reader->at;
        for (size_t index = 0; index < count; index++)
            values[lead + index] |= (uint32_t)bytes[index] << shift;
    }
    return values;
}

/* count + 1 offsets from 0 to `total`, each at least `least` after the one before; or NULL. */
static uint32_t *take_offsets(Reader *reader, size_t count, uint32_t least, uint32_t total)
{
    g_autofree uint32_t *offsets = take_array(reader, count, 1);
    for (size_t index = 1; offsets && index <= count; index++) {
        if (offsets[index] < least || offsets[index] > total - offsets[index - 1])
            return NULL;
        offsets[index] += offsets[index - 1];
    }
    return offsets && offsets[count] == total ? g_steal_pointer(&offsets) : NULL;
}

static const char *take_string(Reader *reader)
{
    const char *text = (const char *)reader->at;
    const uint8_t *end = memchr(reader->at, 0, reader->end - reader->at);
    if (!end || !g_utf8_validate_len(text, end - reader->at, NULL))
        return NULL;
    reader->at = end + 1;
    return text;
}

static bool take_key(Reader *reader, bool present, char **key)
{
    *key = present ? g_strdup(take_string(reader)) : NULL;
    return !present || *key;
}

static bool take_forms(Reader *reader, Batch *batch)
{
    if (batch->form_count > (size_t)(reader->end - reader->at))
        return false;
    batch->forms = g_new0(BatchForm, (size_t)batch->form_count + 1);
    batch->strings = g_string_chunk_new(MIN(reader->end - reader->at + 1, 1 << 16));
    for (uint32_t index = 0; index < batch->form_count; index++) {
        const char *spelling = take_string(reader), *folded = take_string(reader);
        if (!spelling || !*spelling || !folded)
            return false;
        BatchForm *form = &batch->forms[index];
        form->spelling = g_string_chunk_insert(batch->strings, spelling);
        form->folded = *folded ? g_string_chunk_insert(batch->strings, folded) : form->spelling;
    }
    return true;
}

static bool take_sentences(Reader *reader, Batch *batch)
{
    batch->tokens = take_array(reader, batch->token_count, 0);
    batch->sentence_starts = take_offsets(reader, batch->sentence_count, 1, batch->token_count);
    batch->documents = take_array(reader, batch->sentence_count, 0);
    if (!batch->tokens || !batch->sentence_starts || !batch->documents || batch->documents[0] != 0)
        return false;
    for (uint32_t token = 0; token < batch->token_count; token++)
        if (batch->tokens[token] >= batch->form_count)
            return false;
    for (uint32_t sentence = 1; sentence < batch->sentence_count; sentence++) {
        if (batch->documents[sentence] > 1)
            return false;
        batch->documents[sentence] += batch->documents[sentence - 1];
    }
    return true;
}

static bool take_links(Reader *reader, Batch *batch, uint32_t link_count)
{
    batch->link_starts = take_offsets(reader, batch->sentence_count, 0, link_count);
    batch->links = take_array(reader, link_count, 0);
    if (!batch->link_starts || !batch->links)
        return false;
    for (uint32_t sentence = 0; sentence < batch->sentence_count; sentence++) {
        uint32_t length = batch->sentence_starts[sentence + 1] - batch->sentence_starts[sentence];
        for (uint32_t at = batch->link_starts[sentence]; at < batch->link_starts[sentence + 1];
             at++) {
            uint32_t link = batch->links[at];
            if (LINK_LEFT(link) >= LINK_RIGHT(link) || LINK_RIGHT(link) >= length)
                return false;
        }
    }
    return true;
}

static bool take_lines(Reader *reader, Batch *batch)
{
    uint32_t *lines = batch->lines = take_array(reader, batch->sentence_count, 0);
    for (uint32_t sentence = 1; lines && sentence < batch->sentence_count; sentence++)
        lines[sentence] += lines[sentence - 1];
    return lines != NULL;
}

static bool take_respelled(Reader *reader, Batch *batch)
{
    g_autofree uint32_t *count = take_array(reader, 1, 0);
    batch->respelled_tokens = count ? *count : 0;
    return count != NULL;
}

static bool take_part_strings(Reader *reader, Batch *batch, BatchPart *part)
{
    const char **strings[] = {&part->source, &part->name, &part->first_document_key,
                              &part->last_document_key};
    for (size_t i = 0; i < G_N_ELEMENTS(strings); i++) {
        const char *text = take_string(reader);
        if (!text)
            return false;
        *strings[i] = *text ? g_string_chunk_insert(batch->strings, text) : NULL;
    }
    return !part->source == !part->name;
}

/* PART_NUMBERS numbers for each part, or NULL. */
static uint64_t *take_part_numbers(Reader *reader, size_t count)
{
    g_autofree uint64_t *numbers = g_new0(uint64_t, count * PART_NUMBERS);
    for (unsigned column = 0; column < 2 * PART_NUMBERS; column++) {
        g_autofree uint32_t *halves = take_array(reader, count, 0);
        if (!halves)
            return NULL;
        for (size_t i = 0; i < count; i++)
            numbers[i * PART_NUMBERS + column / 2] |= (uint64_t)halves[i] << 32 * (column % 2);
    }
    return g_steal_pointer(&numbers);
}

static bool take_parts(Reader *reader, Batch *batch)
{
    g_autofree uint32_t *count = take_array(reader, 1, 0);
    if (!count || *count > batch->sentence_count)
        return false;
    g_autofree uint64_t *numbers = take_part_numbers(reader, *count);
    batch->parts = g_new0(BatchPart, *count);
    uint32_t left = batch->sentence_count;
    for (; numbers && batch->part_count < *count; batch->part_count++) {
        const uint64_t *own = numbers + (size_t)batch->part_count * PART_NUMBERS;
        BatchPart *part = &batch->parts[batch->part_count];
        *part = (BatchPart){.sentence_count = (uint32_t)own[PART_SENTENCES],
                            .respelled_tokens = (uint32_t)own[PART_RESPELLED],
                            .offset = own[PART_OFFSET],
                            .length = own[PART_LENGTH],
                            .bytes = own[PART_BYTES],
                            .fingerprint = own[PART_FINGERPRINT]};
        if (part->sentence_count == 0 || part->sentence_count > left ||
            !take_part_strings(reader, batch, part))
            return false;
        left -= part->sentence_count;
    }
    return left == 0;
}

static bool take_batch(Reader *reader, Batch *batch)
{
    g_autofree uint32_t *head = take_array(reader, HEAD_LENGTH, 0);
    if (!head || head[HEAD_FLAGS] > ALL_FLAGS)
        return false;
    batch->form_count = head[HEAD_FORMS];
    batch->token_count = head[HEAD_TOKENS];
    batch->sentence_count = head[HEAD_SENTENCES];
    return take_key(reader, head[HEAD_FLAGS] & HAS_FIRST_KEY, &batch->first_document_key) &&
           take_key(reader, head[HEAD_FLAGS] & HAS_LAST_KEY, &batch->last_document_key) &&
           take_forms(reader, batch) && take_sentences(reader, batch) &&
           (!(head[HEAD_FLAGS] & HAS_LINKS) || take_links(reader, batch, head[HEAD_LINKS])) &&
           (!(head[HEAD_FLAGS] & HAS_LINES) || take_lines(reader, batch)) &&
           (!(head[HEAD_FLAGS] & HAS_RESPELLED) || take_respelled(reader, batch)) &&
           (!(head[HEAD_FLAGS] & HAS_PARTS) || take_parts(reader, batch)) &&
           reader->at == reader->end;
}

Batch *batch_decode(GBytes *encoded, Error *error)
{
    size_t size = 0;
    const uint8_t *bytes = g_bytes_get_data(encoded, &size);
    if (size == 0 || bytes[0] != FORMAT_VERSION) {
        error_set(error, ERROR_STORE, "a stored batch is damaged, or from a later release");
        return NULL;
    }
    /* No frame expands more, so a damaged header cannot ask for all memory. */
    unsigned long long body_size = ZSTD_getFrameContentSize(bytes + 1, size - 1);
    g_autofree uint8_t *body = body_size / LARGEST_RATIO < size ? g_try_malloc(body_size) : NULL;
    g_autoptr(Batch) batch = g_new0(Batch, 1);
    if (!body || ZSTD_decompress(body, body_size, bytes + 1, size - 1) != body_size ||
        !take_batch(&(Reader){body, body + body_size}, batch)) {
        error_set(error, ERROR_STORE, "a stored batch is damaged");
        return NULL;
    }
    batch_count_forms(batch);
    return g_steal_pointer(&batch);
}
