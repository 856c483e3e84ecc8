/* Times the counting kernel: the whole corpus into an empty table of the size that it needs. */
#include "tests/bench/bench.h"

enum { RUNS = 5 };

typedef struct {
    Task *task;
    const Counts *counts;
} Counting;

static double run_counting(void *context)
{
    const Counting *counting = context;
    Task *task = counting->task;
    const Corpus *corpus = counting->counts->corpus;
    uint32_t distinct = counting->counts->pairs->table.distinct;
    PairTable table = {0};
    pair_table_reserve(task, &table, distinct);
    task_finish(task);

    gint64 start = g_get_monotonic_time();
    launch(task, "counts/count.pairs", corpus->token_count, corpus->words, corpus->marks, 0U,
           corpus->token_count, corpus->token_count, counting->counts->window, table.slots,
           table.capacity, table.tally);
    double seconds = seconds_since(task, start);
    pair_table_settle(task, &table);
    if (table.distinct != distinct)
        task_fail(task, ERROR_INTERNAL, "a second count found %u pairs, not %u", table.distinct,
                  distinct);
    pair_table_clear(&table);
    return seconds;
}

void bench_counting(Task *task, const Counts *counts, cJSON *report)
{
    Counting counting = {task, counts};
    cJSON_AddNumberToObject(report, "seconds", median_seconds(run_counting, &counting, RUNS));
    /* A slot is read and written for each pair. */
    cJSON_AddNumberToObject(report, "bytes", 2.0 * (double)counts->pairs->total * sizeof(PairSlot));
}
