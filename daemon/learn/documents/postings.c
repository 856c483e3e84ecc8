/* Builds the postings from the corpus. */
#include "daemon/learn/documents/postings.h"

#include "daemon/device/primitives.h"
#include "daemon/learn/derived.h"

static void postings_free(Postings *postings)
{
    buffer_free(postings->starts);
    buffer_free(postings->documents);
    g_free(postings->host_starts);
    g_free(postings);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Postings, postings_free)

static Postings *postings_new(Task *task, const Corpus *corpus, uint32_t word_count)
{
    uint32_t document_count = corpus->document_count;
    if ((uint64_t)corpus->token_count * 5 / 4 + corpus->sentence_count > UINT32_MAX) {
        task_fail(task, ERROR_MEMORY, "%u tokens are too many to index by document",
                  corpus->token_count);
        return NULL;
    }
    g_autoptr(Buffer) set_starts = buffer_zeroed(task, (document_count + 1ul) * sizeof(uint32_t));
    launch(task, "documents/postings.size_sets", corpus->sentence_count, corpus->starts,
           corpus->documents, corpus->sentence_count, set_starts);
    prefix_sum(task, set_starts, document_count);
    uint32_t slot_count = buffer_uint(task, set_starts, document_count);
    g_autoptr(Buffer) slots = buffer_new(task, slot_count * sizeof(uint32_t));
    buffer_fill(task, slots, 0, slot_count * sizeof(uint32_t), NO_ID);

    size_t start_bytes = (word_count + 1ul) * sizeof(uint32_t);
    g_autoptr(Postings) postings = g_new0(Postings, 1);
    postings->word_count = word_count;
    postings->document_count = document_count;
    postings->starts = buffer_zeroed(task, start_bytes);
    launch(task, "documents/postings.fill_sets", corpus->token_count, corpus->words,
           corpus->token_count, corpus->starts, corpus->documents, corpus->sentence_count,
           set_starts, slots, postings->starts);
    prefix_sum(task, postings->starts, word_count);
    postings->host_starts = buffer_download(task, postings->starts, start_bytes);

    postings->documents = buffer_new(task, postings->host_starts[word_count] * sizeof(uint32_t));
    g_autoptr(Buffer) ends = buffer_new(task, start_bytes);
    buffer_copy(task, ends, 0, postings->starts, 0, start_bytes);
    launch(task, "documents/postings.list_documents", slot_count, slots, set_starts, document_count,
           ends, postings->documents);
    return task_ok(task) ? g_steal_pointer(&postings) : NULL;
}

static void *make_postings(Task *task, Model *model)
{
    return postings_new(task, model->counts->corpus, model->counts->vocabulary->word_count);
}

const Postings *model_postings(Task *task, Model *model)
{
    static const DerivedKind kind = {.make = make_postings, .free = (GDestroyNotify)postings_free};
    return model_derive(task, model, &kind);
}
