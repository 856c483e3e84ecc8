/* From a request's fields to its batch. */
#include <string.h>

#include "daemon/base/batch_parts.h"
#include "daemon/text/split.h"
#include "daemon/text/text.h"

static DocumentUnit document_unit(const char *name, bool tokenized)
{
    if (!name)
        return tokenized ? DOCUMENT_LINE : DOCUMENT_PARAGRAPH;
    if (strcmp(name, "line") == 0)
        return DOCUMENT_LINE;
    return strcmp(name, "paragraph") == 0 ? DOCUMENT_PARAGRAPH : DOCUMENT_FILE;
}

static bool check_keys(const Batch *batch, Error *error)
{
    if (batch->first_document_key && batch->last_document_key &&
        batch->documents[batch->sentence_count - 1] == 0 &&
        strcmp(batch->first_document_key, batch->last_document_key) != 0)
        return error_set(error, ERROR_BAD_INPUT, "the text is one document, but has two keys");
    return true;
}

/* Turns the lines of the request's text into those of its source. */
static bool map_lines(Batch *batch, const Value *params, Error *error)
{
    size_t size = 0;
    const char *map = field_bytes(params, "source_lines", &size);
    uint64_t first = field_uint(params, "source_line");
    if (!map && first == 0 && field_uint(params, "source_length") > 0)
        g_clear_pointer(&batch->lines, g_free);
    for (uint32_t i = 0; batch->lines && (map || first > 0) && i < batch->sentence_count; i++) {
        uint64_t line = batch->lines[i] - 1;
        uint32_t mapped = 0;
        if (map && line >= size / sizeof mapped)
            return error_set(error, ERROR_BAD_INPUT, "source_lines has fewer lines than the text");
        if (map)
            memcpy(&mapped, map + line * sizeof mapped, sizeof mapped);
        line = map ? GUINT32_FROM_LE(mapped) : first + line;
        batch->lines[i] = line <= UINT32_MAX ? line : 0;
    }
    return true;
}

static bool read_source(Batch *batch, const Value *params, size_t size, Error *error)
{
    const char *source = field_string(params, "source"),
               *name = field_string(params, "source_name");
    if (!source)
        return true;
    uint64_t length = field_uint(params, "source_length");
    batch_set_origin(batch, (BatchPart){.source = source,
                                        .name = name ? name : source,
                                        .offset = field_uint(params, "source_offset"),
                                        .length = length,
                                        .bytes = length ? length : size});
    return map_lines(batch, params, error);
}

static void add_offsets(Batch *batch, const char *text, size_t size)
{
    g_autofree WordPlace *places = text_locate(batch, text, size);
    batch->offsets = g_new(uint32_t, 2 * (size_t)batch->token_count + 1);
    for (size_t token = 0; token < batch->token_count; token++) {
        batch->offsets[2 * token] = places[token].start;
        batch->offsets[2 * token + 1] = places[token].end;
    }
}

Batch *text_split_request(const TextRules *rules, const Value *params, uint32_t most_sentences,
                          Error *error)
{
    SplitOptions options = {.tokenized = field_bool(params, "tokenized"),
                            .most_sentences = most_sentences,
                            .first_document_key = field_string(params, "first_document_key"),
                            .last_document_key = field_string(params, "last_document_key")};
    options.document = document_unit(field_string(params, "document"), options.tokenized);
    bool has_links = value_field(params, "links") != NULL;
    if (has_links && !options.tokenized) {
        error_set(error, ERROR_BAD_INPUT, "links need tokenized text");
        return NULL;
    }
    size_t size = 0, links_size = 0;
    const char *text = field_bytes(params, "text", &size);
    const char *links = field_bytes(params, "links", &links_size);
    g_autoptr(Batch) batch = text_split(rules, text, size, &options, error);
    if (!batch || !check_keys(batch, error) ||
        (has_links && !text_read_links(batch, links, links_size, error)) ||
        !read_source(batch, params, size, error))
        return NULL;
    const Value *no_offsets = value_field(params, "no_offsets"); /* there if the method has it */
    if (no_offsets && !value_bool(no_offsets))
        add_offsets(batch, text, size);
    return g_steal_pointer(&batch);
}
