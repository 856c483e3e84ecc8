/* Exact 64-bit counts of ordered pairs of symbols, in a hash table on the device. Kernels read it
 * through kernels/counts/pair_table.h. */
#pragma once

#include "daemon/device/launch.h"
#include "kernels/base/abi.h"

typedef struct {
    Buffer *slots; /* PairSlot; an empty one has EMPTY_KEY and a count of 0 */
    uint32_t capacity, distinct;
    Buffer *tally; /* a uint, where a kernel that adds pairs counts the new ones */
} PairTable;

/* Pairs side by side, in no particular order. */
typedef struct {
    uint32_t count;
    Buffer *keys, *counts; /* ulong each */
} PairList;

/* A table starts as {0}. Makes room for `more` new pairs; on failure the table is unchanged. */
void pair_table_reserve(Task *task, PairTable *table, uint64_t more);
void pair_table_clear(PairTable *table);
/* The same table, with one more reference to its buffers. Whichever is to change must first own
 * them. */
PairTable pair_table_share(const PairTable *table);
void pair_table_own(Task *task, PairTable *table);

/* A model's own tables are not reserved but filled, so that their size follows from their pairs,
 * however these came. `add` launches what adds some of the `count` items, each of which brings at
 * most `pairs_each` pairs. The table grows between such parts, and needs no more of the budget than
 * pair_table_growth gives for the pairs that turn out to be new. */
typedef void PairAdder(Task *task, PairTable *table, size_t first, size_t count, const void *items);
void pair_table_fill(Task *task, PairTable *table, size_t count, uint32_t pairs_each,
                     PairAdder *add, const void *items);
/* In bytes. Fails if no table can have so many more pairs. */
size_t pair_table_growth(Task *task, const PairTable *table, uint64_t more);

/* After a kernel has added pairs: brings `distinct` up to date. */
void pair_table_settle(Task *task, PairTable *table);

/* Adds the list's counts. Room must be reserved. */
void pair_table_add(Task *task, PairTable *table, const PairList *list);

/* The pairs seen at least `minimum_count` times. */
PairList *pair_table_list(Task *task, const PairTable *table, uint64_t minimum_count);
PairList *pair_list_new(Task *task, uint32_t count); /* its contents are undefined */
void pair_list_free(PairList *list);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PairList, pair_list_free)

uint32_t pair_table_count_at_least(Task *task, const PairTable *table, uint64_t minimum_count);
/* How many pairs the table holds in comfort, without growing. */
uint64_t pair_table_room(const PairTable *table);

/* These fill the table. Pairs pass through `staging`, a list that is not empty. */
void pair_table_upload(Task *task, PairTable *table, const PairList *staging, const uint64_t *keys,
                       const uint64_t *counts, size_t count);
void pair_table_prune(Task *task, PairTable *table, const PairList *staging,
                      uint64_t minimum_count);
