/* Dropping rare pairs when the table cannot grow. Words, sentences and marginals stay whole. */
#pragma once

#include "daemon/learn/counts/counts.h"

typedef struct {
    uint64_t minimum_count; /* of the pairs that stay */
    PairList *staging;
} Pruning;

/* The mildest pruning that makes room for `wanted` new pairs, which must be fewer than the table's
 * pair_table_room, with all the memory that it needs. */
Pruning *pruning_plan(Task *task, const Counts *counts, uint64_t wanted);
/* One that was planned before, for replay. */
Pruning *pruning_at(Task *task, uint64_t minimum_count);
void pruning_free(Pruning *pruning);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pruning, pruning_free)

/* Returns how many distinct pairs it dropped. */
uint32_t pruning_apply(Task *task, Counts *counts, const Pruning *pruning);
