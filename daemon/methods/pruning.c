#include "daemon/methods/pruning.h"

#include "daemon/base/log.h"
#include "daemon/learn/counts/pruning.h"
#include "daemon/learn/derived.h"
#include "proto/wire/counted.h"

/* The pruning is journalled, so that a restart drops the same pairs whatever its budget. */
static void prune(Call *call, const Pruning *pruning)
{
    uint64_t stored = GUINT64_TO_LE(pruning->minimum_count);
    g_autoptr(GBytes) entry = g_bytes_new(&stored, sizeof stored);
    if (!call_commit_entry(call, ENTRY_PRUNING, entry, 0))
        return;
    uint32_t dropped = pruning_apply(call->task, call->model->counts, pruning);
    model_changed(call->model);
    log_line(LEVEL_WARNING, "the memory budget is full: dropped %s seen fewer than %lu times",
             counted(dropped, "pair"), pruning->minimum_count);
    pack_uint(call->result, "pruned_pairs", dropped);
    pack_uint(call->result, "pruned_below", pruning->minimum_count);
}

void call_reserve(Call *call, Increase increase)
{
    Task *task = call->task;
    Counts *counts = call->model->counts;
    if (!task_ok(task))
        return;
    derived_release(call->model);
    counts_reserve_increase(task, counts, increase);
    /* Pruning cannot be undone, so it is not for memory that other work will give back. */
    if (task->error.code != ERROR_MEMORY || call_gets_second_try(call))
        return;

    Error cause = task->error;
    task->error = (Error){0};
    uint64_t more = increase.pairs;
    increase.pairs = 0;
    counts_reserve_increase(task, counts, increase);
    if (!task_ok(task))
        return;
    if (more >= pair_table_room(&counts->pairs->table)) {
        task_fail(task, ERROR_MEMORY,
                  "%s. Up to %lu new pairs come at once, too many even for --prune: raise "
                  "--memory-budget, or use a smaller --batch-size or smaller shards",
                  cause.message, more);
    } else if (!call->settings.prune) {
        task_fail(task, ERROR_MEMORY,
                  "%s. Raise lgd's --memory-budget, or give it --prune to drop rare pairs",
                  cause.message);
    } else {
        g_autoptr(Pruning) pruning = pruning_plan(task, counts, more);
        if (pruning)
            prune(call, pruning);
    }
    counts_reserve_increase(task, counts, increase);
}
