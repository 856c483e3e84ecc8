/* Dropping rare pairs when the table cannot grow. Words, sentences and marginals stay whole. */
#pragma once

#include "daemon/learn/counts/counts.h"

typedef struct {
    uint64_t minimum_count; /* of the pairs that stay */
    PairList *staging;
} Pruning;

/* The mildest pruning that makes room for the batch, with all the memory that it needs. Fails with
 * ERROR_MEMORY if it is not the pairs that lack room, or if no pruning would do. */
Pruning *pruning_plan(Task *task, Counts *counts, const Batch *batch);
/* One that was planned before, for replay. */
Pruning *pruning_at(Task *task, uint64_t minimum_count);
void pruning_free(Pruning *pruning);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pruning, pruning_free)

/* Returns how many distinct pairs it dropped. */
uint32_t pruning_apply(Task *task, Counts *counts, const Pruning *pruning);
