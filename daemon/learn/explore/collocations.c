#include "daemon/learn/explore/collocations.h"

#include <math.h>

#include "daemon/device/primitives.h"

/* Dunning's G2, over the four cells of the pair's contingency table. */
static double log_likelihood(const PairPool *pool, PairFigures figures)
{
    double total = (double)pool->total, both = (double)figures.count;
    double rows[] = {(double)figures.left_total, total - (double)figures.left_total};
    double columns[] = {(double)figures.right_total, total - (double)figures.right_total};
    double observed[2][2] = {{both, rows[0] - both},
                             {columns[0] - both, rows[1] - columns[0] + both}};
    double sum = 0;
    for (int row = 0; row < 2; row++)
        for (int column = 0; column < 2; column++)
            if (observed[row][column] > 0)
                sum += observed[row][column] *
                       log(observed[row][column] * total / (rows[row] * columns[column]));
    return 2 * sum;
}

double association_score(uint32_t measure, const PairPool *pool, PairFigures figures)
{
    if (measure == MEASURE_MI || figures.count == 0)
        return pair_mutual_information(pool, figures);
    if (measure == MEASURE_LOG_LIKELIHOOD)
        return log_likelihood(pool, figures);
    return 14 +
           log2(2 * (double)figures.count / (double)(figures.left_total + figures.right_total));
}

static PairList *pairs_of_word(Task *task, const Counts *counts, const CollocationQuery *query)
{
    const PairTable *table = &counts->pairs->table;
    uint32_t words = counts->vocabulary->word_count;
    g_autoptr(Buffer) length = buffer_zeroed(task, sizeof(uint32_t));
    PairList *list = g_new0(PairList, 1);
    list->keys = buffer_new(task, words * sizeof(uint64_t) * 2);
    list->counts = buffer_new(task, words * sizeof(uint64_t) * 2);
    launch(task, "explore/collocations.pairs_of_word", (size_t)words * 2, table->slots,
           table->capacity, query->word, words, query->sides, query->minimum_count, length,
           list->keys, list->counts);
    list->count = buffer_uint(task, length, 0);
    return list;
}

typedef struct {
    const PairPool *pool;
    uint32_t measure;
} Ordering;

static int stronger_first(const void *a, const void *b, void *context)
{
    const Ordering *by = context;
    double first = association_score(by->measure, by->pool, ((const Collocation *)a)->figures);
    double second = association_score(by->measure, by->pool, ((const Collocation *)b)->figures);
    return (first < second) - (first > second);
}

GArray *collocations_find(Task *task, const Counts *counts, const CollocationQuery *query,
                          uint32_t *total)
{
    const PairPool *pool = counts->pairs;
    GArray *page = g_array_new(FALSE, FALSE, sizeof(Collocation));
    g_autoptr(PairList) list = query->word == NO_ID
                                   ? pair_table_list(task, &pool->table, query->minimum_count)
                                   : pairs_of_word(task, counts, query);
    *total = 0;
    if (!task_ok(task))
        return page;

    g_autoptr(Buffer) length = buffer_zeroed(task, sizeof(uint32_t));
    g_autoptr(Buffer) order = buffer_new(task, list->count * sizeof(uint64_t));
    g_autoptr(Buffer) places = buffer_new(task, list->count * sizeof(uint32_t));
    launch(task, "explore/collocations.rank", list->count, list->keys, list->counts, list->count,
           pool->left_totals, pool->right_totals, pool->total, counts->word_hashes, query->measure,
           query->attracted_only, length, order, places);
    *total = buffer_uint(task, length, 0);
    sort_by_key(task, order, places, *total, 64);

    uint32_t first = MIN(query->offset, *total), count = MIN(query->limit, *total - first);
    g_autoptr(Buffer) page_keys = gather_ulongs(task, list->keys, places, first, count);
    g_autofree uint64_t *keys = buffer_download(task, page_keys, count * sizeof *keys);
    g_autofree PairFigures *figures = g_new(PairFigures, count);
    pair_pool_look_up(task, pool, keys, count, figures);
    for (uint32_t i = 0; i < count && task_ok(task); i++) {
        Collocation row = {PAIR_LEFT(keys[i]), PAIR_RIGHT(keys[i]), figures[i]};
        g_array_append_val(page, row);
    }
    /* The device ranks in single precision; the scores shown must fall all the same. */
    g_array_sort_with_data(page, stronger_first, &(Ordering){pool, query->measure});
    return page;
}
