/* Counts neighbouring words when a round asks for them, so that they take no memory at rest. */
#include "daemon/learn/counts/counts.h"

enum { STEP_TOKENS = 1 << 23 };

static void count_tokens(Task *task, const Counts *counts, PairTable *table, uint32_t boundary,
                         uint32_t first, uint32_t end)
{
    const Corpus *corpus = counts->corpus;
    while (first < end && task_ok(task)) {
        uint32_t count = MIN(end - first, STEP_TOKENS);
        /* Each token with the next, and the boundary with each word. */
        pair_table_reserve(task, table,
                           (uint64_t)count + MIN(count, counts->vocabulary->word_count));
        launch(task, "counts/count.bigrams", count, corpus->words, corpus->marks, first,
               first + count, corpus->token_count, boundary, table->slots, table->capacity,
               table->tally);
        pair_table_settle(task, table);
        first += count;
        task_step(task, "bigrams", first, corpus->token_count);
    }
}

PairTable counts_bigram_table(Task *task, const Counts *counts, uint32_t boundary)
{
    const PairTable *merged = &counts->merged_bigrams;
    const Corpus *corpus = counts->corpus;
    const uint32_t *starts = corpus_starts(corpus);
    PairTable table = {0};
    pair_table_reserve(task, &table, merged->distinct);
    launch(task, "counts/count.merged_bigrams", merged->capacity, merged->slots, merged->capacity,
           MERGED_BOUNDARY, boundary, table.slots, table.capacity, table.tally);
    pair_table_settle(task, &table);

    uint32_t first = 0;
    for (guint i = 0; i < corpus->segments->len; i++) {
        const Segment *segment = &g_array_index(corpus->segments, Segment, i);
        if (segment->origin == TEXT_COUNTED)
            continue;
        count_tokens(task, counts, &table, boundary, first, starts[segment->first_sentence]);
        first = starts[segment->first_sentence + segment->sentence_count];
    }
    count_tokens(task, counts, &table, boundary, first, corpus->token_count);
    return table;
}

PairList *counts_bigrams(Task *task, const Counts *counts)
{
    PairTable table = counts_bigram_table(task, counts, counts->vocabulary->word_count);
    PairList *list = pair_table_list(task, &table, 1);
    pair_table_clear(&table);
    return list;
}
