/* Releases a batch. Its stored form is in batch_encoding.c. */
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
    g_free(batch->first_document_key);
    g_free(batch->last_document_key);
    g_free(batch->link_starts);
    g_free(batch->links);
    g_free(batch);
}
