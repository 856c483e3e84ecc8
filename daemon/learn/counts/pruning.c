#include "daemon/learn/counts/pruning.h"

Pruning *pruning_at(Task *task, uint64_t minimum_count)
{
    enum { MOST_ROWS = 1 << 22, FEWEST_ROWS = 256, BYTES_A_ROW = 32 };
    g_autoptr(Pruning) pruning = g_new0(Pruning, 1);
    pruning->minimum_count = MAX(minimum_count, 1);
    pruning->staging =
        pair_list_new(task, CLAMP(buffer_room(task) / BYTES_A_ROW, FEWEST_ROWS, MOST_ROWS));
    return task_ok(task) ? g_steal_pointer(&pruning) : NULL;
}

Pruning *pruning_plan(Task *task, const Counts *counts, uint64_t wanted)
{
    const PairTable *table = &counts->pairs->table;
    uint64_t room = pair_table_room(table);
    g_assert(wanted < room);
    uint64_t minimum_count = 2;
    while (task_ok(task) && pair_table_count_at_least(task, table, minimum_count) + wanted >= room)
        minimum_count += MAX(minimum_count / 2, 1);
    return pruning_at(task, minimum_count);
}

void pruning_free(Pruning *pruning)
{
    if (pruning)
        pair_list_free(pruning->staging);
    g_free(pruning);
}

uint32_t pruning_apply(Task *task, Counts *counts, const Pruning *pruning)
{
    counts_own(task, counts);
    if (!task_ok(task))
        return 0;
    PairTable *table = &counts->pairs->table;
    uint32_t before = table->distinct;
    pair_table_prune(task, table, pruning->staging, pruning->minimum_count);
    counts_rewritten(task, counts);
    counts->pruned_pairs += before - table->distinct;
    return before - table->distinct;
}
