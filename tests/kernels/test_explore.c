#include <math.h>
#include <stdlib.h>

#include "daemon/learn/explore/collocations.h"
#include "daemon/learn/explore/examples.h"
#include "tests/support/pool_tallies.h"

DEVICE_SUITE(explore);

static double x_log_x(double x)
{
    return x > 0 ? x * log(x) : 0;
}

/* G2 in its entropy form, which the product does not use. */
static double slow_score(uint32_t measure, double both, double left, double right, double total)
{
    if (measure == MEASURE_MI)
        return log2(both * total / left / right);
    if (measure == MEASURE_LOG_DICE)
        return 15 + log2(both) - log2(left + right);
    return 2 * (x_log_x(both) + x_log_x(left - both) + x_log_x(right - both) +
                x_log_x(total - left - right + both) - x_log_x(left) - x_log_x(total - left) -
                x_log_x(right) - x_log_x(total - right) + x_log_x(total));
}

static int falling(const void *a, const void *b)
{
    return (*(const double *)a < *(const double *)b) - (*(const double *)a > *(const double *)b);
}

static GArray *slow_scores(GHashTable *pairs, GHashTable *marginals, const CollocationQuery *query)
{
    GArray *scores = g_array_new(FALSE, FALSE, sizeof(double));
    double total = (double)tally_total(pairs);
    g_autoptr(GList) keys = g_hash_table_get_keys(pairs);
    for (const GList *key = keys; key; key = key->next) {
        char *rest = NULL;
        uint32_t left = strtoul(key->data, &rest, 10), right = strtoul(rest, NULL, 10);
        g_autofree char *as_left = g_strdup_printf("%u *", left);
        g_autofree char *as_right = g_strdup_printf("* %u", right);
        double both = (double)tally_of(pairs, key->data);
        double lefts = (double)tally_of(marginals, as_left);
        double rights = (double)tally_of(marginals, as_right);
        double score = slow_score(query->measure, both, lefts, rights, total);
        if (both >= (double)query->minimum_count &&
            (!query->attracted_only || both * total > lefts * rights) &&
            (query->word == NO_ID || (query->sides & SIDE_LEFT && right == query->word) ||
             (query->sides & SIDE_RIGHT && left == query->word)))
            g_array_append_val(scores, score);
    }
    g_array_sort(scores, falling);
    return scores;
}

Test(explore, collocations_rank_as_a_full_sort_does)
{
    g_autoptr(Batch) batch = random_batch(test_size(10000, 15), 2, 12, test_size(600, 12));
    g_autoptr(Model) model = model_of_batch(batch);
    g_autoptr(GHashTable) pairs = tally_new(), marginals = tally_new();
    g_autofree uint32_t *words = batch_word_ids(batch, model->counts);
    for (const uint32_t *start = batch->sentence_starts; *start < batch->token_count; start++)
        reference_count_pairs(pairs, marginals, words + *start, start[1] - *start, 6);

    for (uint32_t variant = 0; variant < test_size(12, 2); variant++) {
        CollocationQuery query = {.word = variant % 4 ? words[0] : NO_ID,
                                  .sides = variant % 4,
                                  .measure = variant % 3,
                                  .minimum_count = 1 + variant / 5,
                                  .attracted_only = variant % 5 == 1,
                                  .offset = variant,
                                  .limit = 40};
        uint32_t total = 0;
        g_autoptr(GArray) rows = collocations_find(test_task, model->counts, &query, &total);
        g_autoptr(GArray) expected = slow_scores(pairs, marginals, &query);
        assert_task_ok();
        cr_assert_eq(total, expected->len);
        cr_assert_eq(rows->len, MIN(total - MIN(total, query.offset), query.limit));
        for (guint i = 0; i < rows->len; i++)
            cr_assert_float_eq(association_score(query.measure, model->counts->pairs,
                                                 g_array_index(rows, Collocation, i).figures),
                               g_array_index(expected, double, query.offset + i), 1e-4);
    }
}

Test(explore, a_span_counts_the_pairs_that_stand_so_near)
{
    g_autoptr(Batch) batch = random_batch(test_size(3000, 8), 2, 12, test_size(300, 8));
    g_autoptr(Model) model = model_of_batch(batch);
    g_autofree uint32_t *words = batch_word_ids(batch, model->counts);
    for (uint32_t span = 1; span < 10; span += 7) {
        g_autoptr(GHashTable) pairs = tally_new(), marginals = tally_new();
        for (const uint32_t *start = batch->sentence_starts; *start < batch->token_count; start++)
            reference_count_pairs(pairs, marginals, words + *start, start[1] - *start, span);
        CollocationQuery query = {NO_ID, .minimum_count = 1, .limit = UINT32_MAX, .span = span};
        uint32_t total = 0;
        g_autoptr(GArray) rows = collocations_find(test_task, model->counts, &query, &total);
        GHashTable *found = tally_new();
        for (guint i = 0; i < rows->len; i++) {
            const Collocation *row = &g_array_index(rows, Collocation, i);
            g_autofree char *key = g_strdup_printf("%u %u", row->left, row->right);
            tally_add(found, key, row->count);
        }
        assert_tally(found, pairs);
    }
}

static bool shows(const uint32_t *words, uint32_t length, const ExampleQuery *query)
{
    bool found = query->word == NO_ID;
    for (uint32_t left = 0; left < length; left++) {
        found |= words[left] == query->word && query->right == NO_ID;
        for (uint32_t right = left + 1; right < length && right - left <= 6; right++)
            found |= words[left] == query->word && words[right] == query->right;
    }
    return found && length >= query->shortest && length <= query->longest;
}

Test(explore, examples_are_the_sentences_that_a_scan_finds)
{
    g_autoptr(Batch) batch = random_batch(test_size(6000, 40), 1, 16, 30);
    g_autoptr(Model) model = model_of_batch(batch);
    g_autofree uint32_t *words = batch_word_ids(batch, model->counts);
    const ExampleQuery queries[] = {{NO_ID, NO_ID, 3, 5, 2, 7},
                                    {1, NO_ID, 1, 100, 0, 10000},
                                    {1, 0, 1, 100, 1, 10000},
                                    {2, 2, 1, 12, 0, 10000}};
    for (const ExampleQuery *query = queries; query < queries + G_N_ELEMENTS(queries); query++) {
        uint32_t total = 0, seen = 0;
        g_autoptr(GArray) found = examples_find(test_task, model->counts, query, &total);
        assert_task_ok();
        for (uint32_t i = 0; i < batch->sentence_count; i++) {
            const uint32_t *start = batch->sentence_starts + i;
            if (shows(words + *start, start[1] - *start, query) && seen++ >= query->offset &&
                seen - query->offset <= query->limit)
                cr_assert_eq(g_array_index(found, uint32_t, seen - query->offset - 1), i);
        }
        cr_assert_eq(total, seen);
    }
}
