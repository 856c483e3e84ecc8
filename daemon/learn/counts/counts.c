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
    counts->corpus = corpus_new(task);
    counts->pairs = g_new0(PairPool, 1);
    counts->ranking = ranking_new();
    counts->lineage = new_lineage();
    counts->merged_parts = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    counts->digest_sum = buffer_zeroed(task, sizeof(uint64_t));
    pair_table_reserve(task, &counts->pairs->table, 0);
    counts_upload_words(task, counts);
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
    buffer_free(counts->reserved);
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
    snapshot->digest_sum = snapshot->reserved = NULL;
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
    g_clear_pointer(&counts->reserved, buffer_free);
    bool was_ok = task_ok(task);
    pair_pool_own(task, counts->pairs);
    if (was_ok && task->error.code == ERROR_MEMORY) {
        task->error.code = ERROR_BUSY;
        error_prefix(&task->error, "a running request reads the pair counts, and they cannot be "
                                   "copied for it; try again when it has ended");
    }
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

Increase counts_increase(const Counts *counts, const Batch *batch)
{
    Increase increase = {.tokens = batch->token_count, .sentences = batch->sentence_count};
    if (counts->is_frozen)
        return increase;
    increase.words = batch->form_count;
    increase.pairs =
        MIN(pairs_in(batch, counts->window), (uint64_t)increase.words * increase.words);
    return increase;
}

static size_t bytes_to_grow(Task *task, const Counts *counts, Increase increase)
{
    size_t words = (size_t)counts->vocabulary->word_count + increase.words;
    if (words > MAX_WORDS)
        task_fail(task, ERROR_MEMORY, "a model holds at most %d distinct words", MAX_WORDS);
    return corpus_growth(task, counts->corpus, increase.tokens, increase.sentences) +
           buffer_growth(counts->word_hashes, words * sizeof(uint64_t)) +
           buffer_growth(counts->pairs->left_totals, words * sizeof(uint64_t)) +
           buffer_growth(counts->pairs->right_totals, words * sizeof(uint64_t)) +
           pair_table_growth(task, &counts->pairs->table, increase.pairs) +
           pair_table_growth(task, &counts->merged_bigrams, increase.bigrams);
}

/* Counts leave a little of the budget free, so that a full daemon can still answer and load. A pair
 * table that grows leaves half its own size more, which is about what learning needs. */
static size_t room_to_leave(Task *task, const Counts *counts, Increase increase)
{
    enum { SHARE = 64, MOST = 64 << 20 };
    const PairTable *table = &counts->pairs->table;
    size_t growth = pair_table_growth(task, table, increase.pairs);
    return MIN(device_memory_budget(task->device) / SHARE, MOST) +
           (growth > 0 ? (buffer_own_size(table->slots) + growth) / 2 : 0);
}

void counts_reserve_increase(Task *task, Counts *counts, Increase increase)
{
    counts_own(task, counts);
    size_t bytes = bytes_to_grow(task, counts, increase);
    if (bytes > 0 && buffer_expect(task, bytes + room_to_leave(task, counts, increase)))
        counts->reserved = buffer_new(task, MIN(bytes, device_info(task->device)->max_buffer));
}

void counts_reserve(Task *task, Counts *counts, const Batch *batch)
{
    counts_reserve_increase(task, counts, counts_increase(counts, batch));
    if (!counts->is_frozen)
        return;
    for (uint32_t i = 0; i < batch->form_count && task_ok(task); i++)
        if (vocabulary_find(counts->vocabulary, batch->forms[i].folded) == NO_ID)
            task_fail(task, ERROR_CONFLICT,
                      "this model is frozen, and takes only text that its counts hold; they lack "
                      "the word \"%s\"",
                      batch->forms[i].spelling);
}

void counts_upload_words(Task *task, Counts *counts)
{
    const Vocabulary *vocabulary = counts->vocabulary;
    uint32_t first = counts->pairs->symbol_count, count = vocabulary->word_count - first;
    buffer_grow(task, &counts->word_hashes, vocabulary->word_count * sizeof(uint64_t));
    pair_pool_grow_totals(task, counts->pairs, vocabulary->word_count);
    g_autofree uint64_t *hashes = g_new(uint64_t, count);
    for (uint32_t i = 0; i < count; i++)
        hashes[i] = vocabulary->words[first + i].hash;
    buffer_write(task, counts->word_hashes, first * sizeof *hashes, count * sizeof *hashes, hashes);
    counts->pairs->symbol_count = vocabulary->word_count;
    ranking_unref(counts->ranking);
    counts->ranking = ranking_new();
}

typedef struct {
    const Counts *counts;
    uint32_t first; /* the batch's first token in the corpus */
} NewText;

static void count_pairs(Task *task, PairTable *table, size_t first, size_t count, const void *items)
{
    const NewText *text = items;
    const Corpus *corpus = text->counts->corpus;
    uint32_t start = text->first + (uint32_t)first;
    launch(task, "counts/count.pairs", count, corpus->words, corpus->marks, start,
           start + (uint32_t)count, corpus->token_count, text->counts->window, table->slots,
           table->capacity, table->tally);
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
    pair_table_fill(task, &pairs->table, batch->token_count, counts->window, count_pairs,
                    &(NewText){counts, first});
    launch(task, "counts/count.totals_and_digest", batch->token_count, corpus->words, corpus->marks,
           first, corpus->token_count, counts->window, counts->word_hashes, pairs->left_totals,
           pairs->right_totals, counts->digest_sum);
    pairs->total += pairs_in(batch, counts->window);
    counts->token_count += batch->token_count;
    counts->sentence_count += batch->sentence_count;
    counts->respelled_tokens += batch->respelled_tokens;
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
