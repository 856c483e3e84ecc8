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

/* Each token has `span` places for a partner, so these are the margins that frequencies imply. */
double frequency_score(uint32_t measure, const Counts *counts, uint32_t span,
                       const Collocation *pair)
{
    const Word *words = counts->vocabulary->words;
    PairFigures figures = {pair->count, words[pair->left].count * span,
                           words[pair->right].count * span};
    double score =
        association_score(measure, &(PairPool){.total = counts->token_count * span}, figures);
    return measure == MEASURE_LOG_LIKELIHOOD ? score / span
           : measure == MEASURE_LOG_DICE     ? score + log2(span)
                                             : score;
}

double collocation_score(const Counts *counts, const CollocationQuery *query,
                         const Collocation *pair)
{
    return query->span ? frequency_score(query->measure, counts, query->span, pair)
                       : association_score(query->measure, counts->pairs, pair->figures);
}

static PairTable count_within(Task *task, const Counts *counts, const CollocationQuery *query)
{
    const Corpus *corpus = counts->corpus;
    uint32_t tokens = corpus->token_count, step = MAX(task_items_a_step(task) / query->span, 1);
    PairTable table = {0};
    pair_table_reserve(task, &table, 0);
    for (uint32_t first = 0, end = 0; first < tokens && task_step(task, "pairs", first, tokens);
         first = end) {
        end = first + MIN(step, tokens - first);
        pair_table_reserve(task, &table,
                           query->word == NO_ID ? (uint64_t)(end - first) * query->span
                                                : 2 * (uint64_t)counts->vocabulary->word_count);
        launch(task, "explore/collocations.count_within", end - first, corpus->words, corpus->marks,
               first, end, tokens, query->span, query->word, table.slots, table.capacity,
               table.tally);
        pair_table_settle(task, &table);
    }
    return table;
}

/* Shards bring their pairs and their bigrams, but only a sample of their text. */
static PairTable table_within(Task *task, const Counts *counts, const CollocationQuery *query)
{
    if (query->span == counts->window)
        return pair_table_share(&counts->pairs->table);
    if (counts->corpus->token_count == counts->token_count)
        return count_within(task, counts, query);
    if (query->span == 1)
        return counts_bigram_table(task, counts, counts->vocabulary->word_count);
    task_fail(task, ERROR_NOT_READY,
              "this model has only part of its text, so the span must be 1, or its window of %u",
              counts->window);
    return (PairTable){0};
}

/* The pairs within the span, with the margins of frequency_score. */
static PairPool *pool_within(Task *task, const Counts *counts, const CollocationQuery *query)
{
    const Vocabulary *vocabulary = counts->vocabulary;
    size_t symbols = (size_t)vocabulary->word_count + 1; /* a table of bigrams has the boundary */
    g_autofree uint64_t *totals = g_new0(uint64_t, symbols);
    for (uint32_t word = 0; word < vocabulary->word_count; word++)
        totals[word] = vocabulary->words[word].count * query->span;
    PairPool *pool = g_new0(PairPool, 1);
    pool->table = table_within(task, counts, query);
    pool->symbol_count = vocabulary->word_count;
    pool->left_totals = buffer_from(task, totals, symbols * sizeof *totals);
    pool->right_totals = buffer_ref(pool->left_totals);
    pool->total = counts->token_count * query->span;
    return pool;
}

static bool has_letter(const char *spelling)
{
    for (const char *at = spelling; *at; at = g_utf8_next_char(at))
        if (g_unichar_isalpha(g_utf8_get_char(at)))
            return true;
    return false;
}

/* Replaces the totals by a copy with 0 for each partner that has no letter. */
static void keep_words(Task *task, const Vocabulary *vocabulary, uint32_t asked, Buffer **totals)
{
    g_autoptr(Buffer) all = *totals;
    g_autofree uint64_t *kept = buffer_download(task, all, buffer_size(all));
    for (uint32_t word = 0; word < vocabulary->word_count && task_ok(task); word++)
        if (word != asked && !has_letter(vocabulary->words[word].spelling))
            kept[word] = 0;
    *totals = buffer_from(task, kept, buffer_size(all));
}

static PairPool *pool_to_rank(Task *task, const Counts *counts, const CollocationQuery *query)
{
    PairPool *pool =
        query->span ? pool_within(task, counts, query) : pair_pool_share(counts->pairs);
    if (query->words_only) {
        keep_words(task, counts->vocabulary, query->word, &pool->left_totals);
        keep_words(task, counts->vocabulary, query->word, &pool->right_totals);
    }
    return pool;
}

static PairList *pairs_of_word(Task *task, const Counts *counts, const PairTable *table,
                               const CollocationQuery *query)
{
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
    const Counts *counts;
    const CollocationQuery *query;
} Ordering;

static int stronger_first(const void *a, const void *b, void *context)
{
    const Ordering *by = context;
    double first = collocation_score(by->counts, by->query, a);
    double second = collocation_score(by->counts, by->query, b);
    return (first < second) - (first > second);
}

GArray *collocations_find(Task *task, const Counts *counts, const CollocationQuery *query,
                          uint32_t *total)
{
    g_autoptr(PairPool) pool = pool_to_rank(task, counts, query);
    GArray *page = g_array_new(FALSE, FALSE, sizeof(Collocation));
    g_autoptr(PairList) list = query->word == NO_ID
                                   ? pair_table_list(task, &pool->table, query->minimum_count)
                                   : pairs_of_word(task, counts, &pool->table, query);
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
    g_autoptr(Buffer) page_counts = gather_ulongs(task, list->counts, places, first, count);
    g_autofree uint64_t *seen = buffer_download(task, page_counts, count * sizeof *seen);
    pair_pool_look_up(task, counts->pairs, keys, count, figures);
    for (uint32_t i = 0; i < count && task_ok(task); i++) {
        Collocation row = {PAIR_LEFT(keys[i]), PAIR_RIGHT(keys[i]), figures[i], seen[i]};
        g_array_append_val(page, row);
    }
    /* The device ranks in single precision; the scores shown must fall all the same. */
    g_array_sort_with_data(page, stronger_first, &(Ordering){counts, query});
    return page;
}
