/* A pair table with its marginals: all that mutual information needs. */
#pragma once

#include "daemon/learn/counts/pair_table.h"

typedef struct {
    PairTable table;
    uint32_t symbol_count;
    Buffer *left_totals, *right_totals; /* ulong a symbol: n(l,*) and n(*,r) */
    uint64_t total;                     /* n(*,*) */
} PairPool;

typedef struct {
    uint64_t count, left_total, right_total;
} PairFigures;

void pair_pool_free(PairPool *pool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PairPool, pair_pool_free)

/* As pair_table_share and pair_table_own. */
PairPool *pair_pool_share(const PairPool *pool);
void pair_pool_own(Task *task, PairPool *pool);

/* Makes room for marginals up to `symbol_count`, as buffer_grow does. */
void pair_pool_grow_totals(Task *task, PairPool *pool, uint32_t symbol_count);

/* Looks up `count` PAIR_KEYs at once. A symbol outside the pool, such as NO_ID, counts 0. */
void pair_pool_look_up(Task *task, const PairPool *pool, const uint64_t *keys, uint32_t count,
                       PairFigures *figures);

/* In bits; NAN for a pair never seen. */
double pair_mutual_information(const PairPool *pool, PairFigures figures);

/* The pool with each symbol replaced by symbols[symbol] (uints below `symbol_count`), and equal
 * pairs merged. At most `symbols_in_use` distinct values occur there. */
PairPool *pair_pool_project(Task *task, const PairPool *pool, const Buffer *symbols,
                            uint32_t symbol_count, uint32_t symbols_in_use);
