#include "daemon/learn/counts/pair_pool.h"

#include <math.h>

void pair_pool_free(PairPool *pool)
{
    if (!pool)
        return;
    pair_table_clear(&pool->table);
    buffer_free(pool->left_totals);
    buffer_free(pool->right_totals);
    g_free(pool);
}

PairPool *pair_pool_share(const PairPool *pool)
{
    PairPool *copy = g_memdup2(pool, sizeof *pool);
    copy->table = pair_table_share(&pool->table);
    buffer_ref(copy->left_totals);
    buffer_ref(copy->right_totals);
    return copy;
}

void pair_pool_own(Task *task, PairPool *pool)
{
    pair_table_own(task, &pool->table);
    buffer_own(task, &pool->left_totals);
    buffer_own(task, &pool->right_totals);
}

static void grow_totals(Task *task, Buffer **totals, uint32_t symbol_count)
{
    size_t old_size = buffer_size(*totals);
    buffer_grow(task, totals, symbol_count * sizeof(uint64_t));
    buffer_fill(task, *totals, old_size, buffer_size(*totals) - old_size, 0);
}

void pair_pool_grow_totals(Task *task, PairPool *pool, uint32_t symbol_count)
{
    grow_totals(task, &pool->left_totals, symbol_count);
    grow_totals(task, &pool->right_totals, symbol_count);
}

void pair_pool_look_up(Task *task, const PairPool *pool, const uint64_t *keys, uint32_t count,
                       PairFigures *figures)
{
    g_autoptr(Buffer) wanted = buffer_from(task, keys, count * sizeof *keys);
    g_autoptr(Buffer) found = buffer_new(task, count * sizeof *figures);
    launch(task, "counts/pairs.look_up", count, wanted, count, pool->table.slots,
           pool->table.capacity, pool->left_totals, pool->right_totals, pool->symbol_count, found);
    buffer_read(task, found, 0, count * sizeof *figures, figures);
}

double pair_mutual_information(const PairPool *pool, PairFigures figures)
{
    if (figures.count == 0)
        return NAN;
    return log2((double)figures.count * (double)pool->total /
                ((double)figures.left_total * (double)figures.right_total));
}

PairPool *pair_pool_project(Task *task, const PairPool *pool, const Buffer *symbols,
                            uint32_t symbol_count, uint32_t symbols_in_use)
{
    g_autoptr(PairPool) projected = g_new0(PairPool, 1);
    PairTable *table = &projected->table;
    projected->symbol_count = symbol_count;
    projected->total = pool->total;
    pair_pool_grow_totals(task, projected, symbol_count);
    pair_table_reserve(task, table,
                       MIN(pool->table.distinct, (uint64_t)symbols_in_use * symbols_in_use));
    launch(task, "counts/pairs.project", pool->table.capacity, pool->table.slots,
           pool->table.capacity, symbols, table->slots, table->capacity, table->tally);
    launch(task, "counts/pairs.project_totals", pool->symbol_count, pool->left_totals,
           pool->right_totals, pool->symbol_count, symbols, projected->left_totals,
           projected->right_totals);
    pair_table_settle(task, table);
    return task_ok(task) ? g_steal_pointer(&projected) : NULL;
}
