/* From a request's fields to its batch. */
#include <string.h>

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

Batch *text_split_request(const TextRules *rules, const Value *params, Error *error)
{
    SplitOptions options = {.tokenized = field_bool(params, "tokenized"),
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
        (has_links && !text_read_links(batch, links, links_size, error)))
        return NULL;
    return g_steal_pointer(&batch);
}
