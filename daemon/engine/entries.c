/* The table of journal entries. */
#include "daemon/engine/entries.h"

#include <string.h>

#include "daemon/base/batch_parts.h"
#include "daemon/learn/counts/pruning.h"
#include "daemon/learn/shards/merge.h"
#include "daemon/learn/shards/merged_sections.h"
#include "daemon/store/sources.h"

static void apply_batch(Task *task, Model *model, void *batch)
{
    model_add(task, model, batch);
}

static void apply_words(Task *task, Model *model, void *list)
{
    const Batch *batch = list;
    g_autofree uint32_t *form_ids = g_new(uint32_t, batch->form_count + 1);
    counts_own(task, model->counts);
    vocabulary_add_batch(model->counts->vocabulary, batch, false, form_ids);
    counts_upload_words(task, model->counts);
}

static void take_origin(const Piece *piece, void *batch)
{
    batch_set_origin(batch, (BatchPart){.source = piece->source,
                                        .name = piece->name,
                                        .offset = piece->offset,
                                        .length = piece->length,
                                        .bytes = piece->length});
}

/* A batch of format 1 does not name its source, but the store may know it. */
static void *decode_batch(Store *store, uint64_t number, GBytes *encoded, Error *error)
{
    g_autoptr(Batch) batch = batch_decode(encoded, error);
    if (batch && batch->part_count == 0 && !batch->lines &&
        !store_visit_piece_of_entry(store, number, take_origin, batch, error))
        return NULL;
    if (batch && batch->part_count == 0)
        batch_set_origin(batch, (BatchPart){0});
    return g_steal_pointer(&batch);
}

Batch *entry_read_batch(Store *store, uint64_t number, Error *error)
{
    g_autoptr(GBytes) encoded = store_read_entry(store, number, &(uint32_t){0}, error);
    return encoded ? decode_batch(store, number, encoded, error) : NULL;
}

static void destroy_batch(void *batch)
{
    batch_free(batch);
}

static void replay_shard(Task *task, Model *model, GBytes *encoded, bool frozen)
{
    g_autoptr(Shard) shard = shard_read(encoded, &task->error);
    if (shard && shard->kind != SHARD_OF_SECTIONS)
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
    {.kind = ENTRY_WORDS, .apply = apply_words, .decode = decode_batch, .destroy = destroy_batch},
    {.kind = ENTRY_SHARD,
     .apply = apply_shard,
     .bars_forgetting = "it has merged shards, which may hold that text too"},
    {.kind = ENTRY_FROZEN_SHARD,
     .apply = apply_frozen_shard,
     .bars_forgetting = "its counts are a frozen copy of merged ones, which hold that text"},
    {.kind = ENTRY_PRUNING,
     .apply = apply_pruning,
     .bars_forgetting = "it has pruned rare pairs, and which were rare depended on all its text"},
};

const EntryType *entry_type(uint32_t kind)
{
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
        if (types[i].kind == kind)
            return &types[i];
    return NULL;
}
