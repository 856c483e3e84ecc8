/* Adding a shard to a model. As with a batch, the journal's commit comes between two steps: the
 * first takes all the memory and changes no count, and the second cannot fail. */
#pragma once

#include "daemon/learn/shards/shard.h"

/* Fails with ERROR_CONFLICT if the shard does not belong in the model, or (unless `again`) holds
 * text that the model has. Replay skips this. */
void merge_check(Task *task, const Model *model, const Shard *shard, bool frozen, bool again);

typedef struct Merge Merge;

/* Takes the shard over. With `frozen`, the model becomes a worker's copy of it. */
Merge *merge_reserve(Task *task, Model *model, Shard *shard, bool frozen);
void merge_apply(Task *task, Model *model, Merge *merge);
void merge_free(Merge *merge);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Merge, merge_free)
