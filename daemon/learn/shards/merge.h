/* Adding a shard to a model. As with a batch, the journal's commit comes between two steps: the
 * first takes all the memory and changes no count, and the second cannot fail. A shard of sections
 * is checked here, and kept by merged_sections.h. */
#pragma once

#include "daemon/learn/shards/shard.h"

/* Whether the model has all of the shard's text. */
bool merge_is_done(const Model *model, const Shard *shard);

/* Fails with ERROR_CONFLICT if the shard does not belong in the model, or (unless `again`) holds
 * text that the model has. Replay skips this. */
void merge_check(Task *task, const Model *model, const Shard *shard, bool frozen, bool again);

typedef struct Merge Merge;

/* For a shard of counts, which must outlive the merge. With `frozen`, the model becomes a worker's
 * copy of it. Reserving merge_increase is left to the caller, who may have to prune. */
Merge *merge_reserve(Task *task, Model *model, Shard *shard, bool frozen);
Increase merge_increase(const Shard *shard);
/* Uses the shard's pairs up. */
void merge_apply(Task *task, Model *model, Merge *merge);
void merge_free(Merge *merge);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Merge, merge_free)

/* Both steps at once, taking only the memory that turns out to be needed. */
void merge_counts(Task *task, Model *model, Shard *shard, bool frozen);
