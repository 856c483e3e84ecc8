#include "daemon/learn/counts/counts.h"

#include "kernels/counts/digest.h"

/* A connector spends one bit on its side, and classes take the ids after the words'. */
enum { MAX_WORDS = 1 << 30 };

static uint64_t new_lineage(void)
{
    static _Atomic uint64_t last;
    return ++last;
}

Counts *counts_new(Task *task, uint32_t window)
{
    g_autoptr(Counts) counts = g_new0(Counts, 1);
    counts->window = window;
    counts->vocabulary = vocabulary_new();
    counts->corpus = corpus_new();
    counts->pairs = g_new0(PairPool, 1);
    counts->ranking = ranking_new();
    counts->lineage = new_lineage();
    counts->merged_parts = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    counts->digest_sum = buffer_zeroed(task, sizeof(uint64_t));
    counts_reserve(task, counts, &(Batch){0});
    return task_ok(task) ? g_steal_pointer(&counts) : NULL;
}

void counts_free(Counts *counts)
{
    if (!counts)
        return;
    vocabulary_free(counts->vocabulary);
    corpus_free(counts->corpus);
    pair_pool_free(counts->pairs);
    buffer_free(counts->word_hashes);
    buffer_free(counts->digest_sum);
    ranking_unref(counts->ranking);
    pair_table_clear(&counts->merged_bigrams);
    g_array_unref(counts->merged_parts);
    g_free(counts);
}

Counts *counts_snapshot(const Counts *counts, bool with_pairs)
{
    Counts *snapshot = g_memdup2(counts, sizeof *counts);
    vocabulary_ref(snapshot->vocabulary);
    corpus_ref(snapshot->corpus);
    snapshot->pairs = pair_pool_share(counts->pairs);
    if (!with_pairs)
        g_clear_pointer(&snapshot->pairs->table.slots, buffer_free);
    buffer_ref(snapshot->word_hashes);
    snapshot->digest_sum = NULL;
    ranking_ref(snapshot->ranking);
    snapshot->merged_bigrams = pair_table_share(&counts->merged_bigrams);
    snapshot->merged_parts = g_array_copy(counts->merged_parts);
    return snapshot;
}

/* The word hashes are only appended to, like the corpus's buffers. */
void counts_own(Task *task, Counts *counts)
{
    vocabulary_own(&counts->vocabulary);
    corpus_own(&counts->corpus);
    pair_pool_own(task, counts->pairs);
}

static uint64_t pairs_in(const Batch *batch, uint32_t window)
{
    uint64_t pairs = 0;
    for (uint32_t i = 0; i < batch->sentence_count; i++) {
        uint64_t length = batch->sentence_starts[i + 1] - batch->sentence_starts[i];
        uint64_t reach = MIN(window, length - 1);
        pairs += reach * length - reach * (reach + 1) / 2;
    }
    return pairs;
}

uint64_t counts_pair_bound(const Counts *counts, const Batch *batch)
{
    return MIN(pairs_in(batch, counts->window), (uint64_t)batch->form_count * batch->form_count);
}

void counts_reserve_room(Task *task, Counts *counts, uint32_t more_words, uint64_t more_pairs)
{
    uint64_t words = (uint64_t)counts->vocabulary->word_count + more_words;
    if (words > MAX_WORDS)
        task_fail(task, ERROR_MEMORY, "a model holds at most %d distinct words", MAX_WORDS);
    buffer_reserve(task, &counts->word_hashes, words * sizeof(uint64_t));
    pair_pool_reserve(task, counts->pairs, more_pairs, (uint32_t)words);
}

void counts_reserve(Task *task, Counts *counts, const Batch *batch)
{
    counts_own(task, counts);
    corpus_reserve(task, counts->corpus, batch);
    if (!counts->is_frozen) {
        counts_reserve_room(task, counts, batch->form_count, counts_pair_bound(counts, batch));
        return;
    }
    for (uint32_t i = 0; i < batch->form_count && task_ok(task); i++)
        if (vocabulary_find(counts->vocabulary, batch->forms[i].folded) == NO_ID)
            task_fail(task, ERROR_CONFLICT,
                      "this model is frozen, and takes only text that its counts hold; they lack "
                      "the word \"%s\"",
                      batch->forms[i].spelling);
}

void counts_trim(Task *task, Counts *counts)
{
    corpus_own(&counts->corpus);
    corpus_trim(task, counts->corpus);
    pair_table_trim(task, &counts->pairs->table);
}

void counts_upload_words(Task *task, Counts *counts)
{
    const Vocabulary *vocabulary = counts->vocabulary;
    uint32_t first = counts->pairs->symbol_count, count = vocabulary->word_count - first;
    g_autofree uint64_t *hashes = g_new(uint64_t, count);
    for (uint32_t i = 0; i < count; i++)
        hashes[i] = vocabulary->words[first + i].hash;
    buffer_write(task, counts->word_hashes, first * sizeof *hashes, count * sizeof *hashes, hashes);
    counts->pairs->symbol_count = vocabulary->word_count;
    ranking_unref(counts->ranking);
    counts->ranking = ranking_new();
}

/* The digest is a sum with a term for each token and each pair, so order and batching cannot show
 * in it, and a batch only adds its own terms. */
void counts_add(Task *task, Counts *counts, const Batch *batch)
{
    counts_own(task, counts);
    if (!task_ok(task))
        return;
    Corpus *corpus = counts->corpus;
    PairPool *pairs = counts->pairs;
    g_autofree uint32_t *form_ids = g_new(uint32_t, batch->form_count);
    vocabulary_add_batch(counts->vocabulary, batch, !counts->is_frozen, form_ids);
    counts_upload_words(task, counts);

    uint32_t first = corpus->token_count;
    corpus_append(task, corpus, batch, counts->vocabulary, form_ids,
                  counts->is_frozen ? TEXT_TO_PARSE : TEXT_COUNTED);
    if (counts->is_frozen)
        return;
    launch(task, "counts/count.pairs", batch->token_count, corpus->words, corpus->marks, first,
           corpus->token_count, counts->window, pairs->table.slots, pairs->table.capacity,
           pairs->table.tally);
    launch(task, "counts/count.totals_and_digest", batch->token_count, corpus->words, corpus->marks,
           first, corpus->token_count, counts->window, counts->word_hashes, pairs->left_totals,
           pairs->right_totals, counts->digest_sum);
    pairs->total += pairs_in(batch, counts->window);
    counts->token_count += batch->token_count;
    counts->sentence_count += batch->sentence_count;
    pair_table_settle(task, &pairs->table);
    counts->digest = buffer_ulong(task, counts->digest_sum, 0);
}

void counts_rewritten(Task *task, Counts *counts)
{
    const Vocabulary *vocabulary = counts->vocabulary;
    const PairTable *table = &counts->pairs->table;
    uint64_t sum = 0;
    for (const Word *word = vocabulary->words; word < vocabulary->words + vocabulary->word_count;
         word++)
        sum += word->count * word_term(word->hash);
    buffer_write(task, counts->digest_sum, 0, sizeof sum, &sum);
    launch(task, "counts/count.digest_table", table->capacity, table->slots, table->capacity,
           counts->word_hashes, counts->digest_sum);
    counts->digest = buffer_ulong(task, counts->digest_sum, 0);
    counts->lineage = new_lineage();
}
