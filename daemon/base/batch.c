/* Counts and releases a batch. Its stored form is in batch_encoding.c. */
#include "daemon/base/batch.h"

void batch_free(Batch *batch)
{
    if (!batch)
        return;
    if (batch->strings)
        g_string_chunk_free(batch->strings);
    g_free(batch->forms);
    g_free(batch->tokens);
    g_free(batch->sentence_starts);
    g_free(batch->documents);
    g_free(batch->parts);
    g_free(batch->lines);
    g_free(batch->offsets);
    g_free(batch->first_document_key);
    g_free(batch->last_document_key);
    g_free(batch->link_starts);
    g_free(batch->links);
    g_free(batch);
}

void batch_count_forms(Batch *batch)
{
    /* A dense array stays in the cache where the forms would not. */
    g_autofree uint32_t *counts = g_new0(uint32_t, (size_t)batch->form_count + 1);
    for (uint32_t token = 0; token < batch->token_count; token++)
        counts[batch->tokens[token]]++;
    for (uint32_t form = 0; form < batch->form_count; form++) {
        batch->forms[form].count = counts[form];
        batch->forms[form].first_count = 0;
    }
    for (uint32_t sentence = 0; sentence < batch->sentence_count; sentence++)
        batch->forms[batch->tokens[batch->sentence_starts[sentence]]].first_count++;
}
