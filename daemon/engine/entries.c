/* The table of journal entries. */
#include "daemon/engine/entries.h"

#include <string.h>

#include "daemon/learn/counts/pruning.h"
#include "daemon/learn/shards/merge.h"
#include "daemon/learn/shards/merged_sections.h"

static void apply_batch(Task *task, Model *model, void *batch)
{
    model_add(task, model, batch);
}

static void *decode_batch(GBytes *encoded, Error *error)
{
    return batch_decode(encoded, error);
}

static void destroy_batch(void *batch)
{
    batch_free(batch);
}

static void replay_shard(Task *task, Model *model, GBytes *encoded, bool frozen)
{
    g_autoptr(Shard) shard = shard_read(encoded, &task->error);
    if (shard && shard->kind == SHARD_OF_COUNTS)
        merge_counts(task, model, shard, frozen);
    else if (shard)
        model_keep_section_shard(model, g_steal_pointer(&shard));
}

static void apply_shard(Task *task, Model *model, void *encoded)
{
    replay_shard(task, model, encoded, false);
}

static void apply_frozen_shard(Task *task, Model *model, void *encoded)
{
    replay_shard(task, model, encoded, true);
}

static void apply_pruning(Task *task, Model *model, void *encoded)
{
    uint64_t minimum_count = 0;
    if (g_bytes_get_size(encoded) == sizeof minimum_count)
        memcpy(&minimum_count, g_bytes_get_data(encoded, NULL), sizeof minimum_count);
    else
        task_fail(task, ERROR_STORE, "the journal's record of a pruning is damaged");
    g_autoptr(Pruning) pruning = pruning_at(task, GUINT64_FROM_LE(minimum_count));
    pruning_apply(task, model->counts, pruning);
}

static const EntryType types[] = {
    {.kind = ENTRY_BATCH, .apply = apply_batch, .decode = decode_batch, .destroy = destroy_batch},
    {.kind = ENTRY_SHARD, .apply = apply_shard},
    {.kind = ENTRY_FROZEN_SHARD, .apply = apply_frozen_shard},
    {.kind = ENTRY_PRUNING, .apply = apply_pruning},
};

const EntryType *entry_type(uint32_t kind)
{
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
        if (types[i].kind == kind)
            return &types[i];
    return NULL;
}
