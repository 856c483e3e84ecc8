/* Builds the postings from the corpus. New documents get postings of their own, which are joined to
 * the old ones in one copy. Text that goes on with an old document has them built again. */
#include "daemon/learn/documents/postings.h"

#include "daemon/device/primitives.h"
#include "daemon/learn/derived.h"

enum { RUN = 16 }; /* as in kernels/documents/postings.cl */

static void postings_clear(Postings *postings)
{
    buffer_free(postings->starts);
    buffer_free(postings->documents);
    g_free(postings->host_starts);
}

static void postings_free(Postings *postings)
{
    postings_clear(postings);
    g_free(postings);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Postings, postings_free)

/* Some sentences, with the document of each. */
typedef struct {
    const Buffer *words, *starts, *documents;
    uint32_t token_count, sentence_count;
} Sentences;

static Postings *postings_new(Task *task, const Counts *counts, const Sentences *text)
{
    const Corpus *corpus = counts->corpus;
    uint32_t document_count = corpus->document_count, word_count = counts->vocabulary->word_count;
    if ((uint64_t)corpus->token_count * 5 / 4 + corpus->sentence_count > UINT32_MAX) {
        task_fail(task, ERROR_MEMORY, "%u tokens are too many to index by document",
                  corpus->token_count);
        return NULL;
    }
    g_autoptr(Buffer) set_starts = buffer_zeroed(task, (document_count + 1ul) * sizeof(uint32_t));
    launch(task, "documents/postings.size_sets", text->sentence_count, text->starts,
           text->documents, text->sentence_count, set_starts);
    prefix_sum(task, set_starts, document_count);
    uint32_t slot_count = buffer_uint(task, set_starts, document_count);
    g_autoptr(Buffer) slots = buffer_new(task, slot_count * sizeof(uint32_t));
    buffer_fill(task, slots, 0, slot_count * sizeof(uint32_t), NO_ID);

    size_t start_bytes = (word_count + 1ul) * sizeof(uint32_t);
    g_autoptr(Postings) postings = g_new0(Postings, 1);
    postings->word_count = word_count;
    postings->document_count = document_count;
    postings->starts = buffer_zeroed(task, start_bytes);
    launch(task, "documents/postings.fill_sets", text->token_count, text->words, text->token_count,
           text->starts, text->documents, text->sentence_count, set_starts, slots,
           postings->starts);
    prefix_sum(task, postings->starts, word_count);
    postings->host_starts = buffer_download(task, postings->starts, start_bytes);

    postings->documents = buffer_new(task, postings->host_starts[word_count] * sizeof(uint32_t));
    g_autoptr(Buffer) ends = buffer_new(task, start_bytes);
    buffer_copy(task, ends, 0, postings->starts, 0, start_bytes);
    task_step(task, "documents", 1, 2);
    launch(task, "documents/postings.list_documents", slot_count, slots, set_starts, document_count,
           ends, postings->documents);
    return task_ok(task) ? g_steal_pointer(&postings) : NULL;
}

static void *make_postings(Task *task, Model *model)
{
    const Corpus *corpus = model->counts->corpus;
    Sentences all = {corpus->words, corpus->starts, corpus->documents, corpus->token_count,
                     corpus->sentence_count};
    return postings_new(task, model->counts, &all);
}

/* Of the sentences from `first` on; NULL if one is in the first `old_documents` documents. */
static Postings *postings_of_new_documents(Task *task, const Counts *counts, uint32_t first,
                                           uint32_t old_documents)
{
    uint32_t count = counts->corpus->sentence_count - first;
    g_autofree uint32_t *ids = g_new(uint32_t, count);
    buffer_read(task, counts->corpus->documents, first * sizeof *ids, count * sizeof *ids, ids);
    for (uint32_t i = 0; i < count; i++)
        if (ids[i] < old_documents)
            return NULL;
    g_autoptr(Buffer) documents = buffer_from(task, ids, count * sizeof *ids);
    g_autoptr(Passage) passage = passage_from_corpus(task, counts, first, count);
    if (!passage)
        return NULL;
    Sentences text = {passage->words, passage->starts, documents, passage->token_count, count};
    return postings_new(task, counts, &text);
}

/* Copies each word's documents to the front of its joined list, or to the back. */
static void move_postings(Task *task, const Postings *part, bool to_back, Postings *joined)
{
    launch(task, "documents/postings.move", part->host_starts[part->word_count] / RUN + 1,
           part->starts, part->word_count, part->documents, to_back, joined->starts,
           joined->documents);
}

static uint32_t follow_postings(Task *task, Model *model, void *data, uint32_t first)
{
    Postings *old = data;
    g_autoptr(Postings) added =
        postings_of_new_documents(task, model->counts, first, old->document_count);
    if (!added)
        return 0;
    uint32_t word_count = added->word_count, *starts = g_new(uint32_t, word_count + 1);
    for (uint32_t word = 0; word <= word_count; word++)
        starts[word] = old->host_starts[MIN(word, old->word_count)] + added->host_starts[word];
    Postings joined = {word_count, added->document_count, starts,
                       buffer_from(task, starts, (word_count + 1) * sizeof *starts),
                       buffer_new(task, starts[word_count] * sizeof(uint32_t))};
    move_postings(task, old, false, &joined);
    move_postings(task, added, true, &joined);
    postings_clear(old);
    *old = joined;
    return model->counts->corpus->sentence_count - first;
}

/* Following replaces the buffers, and writes to none. */
static void *copy_postings(Task *task G_GNUC_UNUSED, const void *data)
{
    const Postings *postings = data;
    Postings *copy = g_memdup2(postings, sizeof *postings);
    copy->host_starts =
        g_memdup2(postings->host_starts, (postings->word_count + 1) * sizeof(uint32_t));
    buffer_ref(copy->starts);
    buffer_ref(copy->documents);
    return copy;
}

const Postings *model_postings(Task *task, Model *model)
{
    static const DerivedKind kind = {.make = make_postings,
                                     .follow = follow_postings,
                                     .copy = copy_postings,
                                     .free = (GDestroyNotify)postings_free,
                                     .stage = "documents"};
    return model_derive(task, model, &kind);
}
