#include <math.h>

#include "tests/support/teach_fixture.h"

DEVICE_SUITE(teach_trees);

enum { MOST_SENTENCES = 8, MOST_TOKENS = 2 * MAX_PARSE_WORDS + 40 };

typedef struct {
    uint32_t count, starts[MOST_SENTENCES + 1], cell_starts[MOST_SENTENCES + 1];
    int32_t *scores, *chances;
    uint16_t heads[MOST_TOKENS];
    int16_t shares[MOST_TOKENS];
} Forests;

static Forests *random_forests(const uint32_t *lengths, uint32_t count, int spread)
{
    Forests *forests = g_new0(Forests, 1);
    forests->count = count;
    for (uint32_t i = 0; i < count; i++) {
        forests->starts[i + 1] = forests->starts[i] + lengths[i];
        forests->cell_starts[i + 1] =
            forests->cell_starts[i] + (lengths[i] > MAX_PARSE_WORDS ? 0 : PART_CELLS(lengths[i]));
    }
    forests->scores = g_new(int32_t, forests->cell_starts[count]);
    for (uint32_t cell = 0; cell < forests->cell_starts[count]; cell++)
        forests->scores[cell] = (int)random_below(2 * spread + 1) - spread;
    return forests;
}

static void forests_free(Forests *forests)
{
    g_free(forests->scores);
    g_free(forests->chances);
    g_free(forests);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Forests, forests_free)

static void parse(Forests *forests, uint32_t longest_narrow)
{
    uint32_t count = forests->count, tokens = forests->starts[count];
    size_t size = forests->cell_starts[count] * sizeof(int32_t);
    g_autoptr(Buffer) starts = buffer_from(test_task, forests->starts, sizeof forests->starts);
    g_autoptr(Buffer) cells =
        buffer_from(test_task, forests->cell_starts, sizeof forests->cell_starts);
    g_autoptr(Buffer) scores = buffer_from(test_task, forests->scores, size);
    g_autoptr(Buffer) chances = buffer_new(test_task, size);
    g_autoptr(Buffer) heads = buffer_new(test_task, tokens * sizeof(uint16_t));
    g_autoptr(Buffer) shares = buffer_new(test_task, tokens * sizeof(int16_t));
    launch(test_task, "teach/trees.weigh", count * TEACH_GROUP, 0u, count, 0u, longest_narrow,
           starts, cells, scores, chances);
    launch(test_task, "teach/trees.weigh_wide", count * WIDE_TEACH_GROUP, 0u, count,
           longest_narrow + 1, MAX_PARSE_WORDS, starts, cells, scores, chances);
    g_free(forests->chances);
    forests->chances = buffer_download(test_task, chances, size);
    launch(test_task, "teach/trees.choose", count * TEACH_GROUP, 0u, count, 0u, longest_narrow,
           starts, cells, scores, chances, heads, shares);
    launch(test_task, "teach/trees.choose_wide", count * WIDE_TEACH_GROUP, 0u, count,
           longest_narrow + 1, MAX_PARSE_WORDS, starts, cells, scores, chances, heads, shares);
    buffer_read(test_task, heads, 0, buffer_size(heads), forests->heads);
    buffer_read(test_task, shares, 0, buffer_size(shares), forests->shares);
    assert_task_ok();
}

static void check_against_all_trees(const Forests *forests, uint32_t sentence)
{
    int start = (int)forests->starts[sentence], length = (int)forests->starts[sentence + 1] - start;
    uint32_t offset = forests->cell_starts[sentence];
    g_autofree double *chances = g_new(double, PART_CELLS(length));
    double best = reference_part_chances(length, forests->scores + offset, chances), found = 0;
    for (int cell = 0; cell < PART_CELLS(length); cell++)
        cr_assert_float_eq((double)forests->chances[offset + cell] / CERTAIN, chances[cell], 0.002);
    const uint16_t *heads = forests->heads + start;
    cr_assert(reference_is_projective(length, heads));
    for (int word = 0; word < length; word++) {
        double likeliest = 0;
        for (int head = 0; head < length; head++)
            likeliest = MAX(likeliest, chances[PART_CELL(length, PART_ARC, head, word)]);
        cr_assert_float_eq((double)forests->shares[start + word] / WHOLE_SHARE, likeliest, 0.003);
        found += chances[PART_CELL(length, PART_ARC, heads[word] ? heads[word] - 1 : word, word)];
    }
    cr_assert_float_eq(found, best, 0.005);
}

Test(teach_trees, chances_and_the_choice_agree_with_listing_all_trees)
{
    const uint32_t lengths[] = {1, 2, 3, MAX_PARSE_WORDS + 1, 4, 5, 6};
    for (int spread = 0; spread <= 6 * SCORE_ONE; spread += 3 * SCORE_ONE) {
        g_autoptr(Forests) forests = random_forests(lengths, G_N_ELEMENTS(lengths), spread);
        parse(forests, 4);
        cr_assert_eq(forests->heads[0], 0);
        for (uint32_t i = 1; i < forests->count; i++)
            if (lengths[i] <= MAX_PARSE_WORDS)
                check_against_all_trees(forests, i);
            else
                cr_assert_eq(forests->heads[forests->starts[i + 1] - 1], NO_HEAD);
    }
}

Test(teach_trees, wide_groups_find_what_narrow_ones_do)
{
    const uint32_t lengths[] = {9, test_size(150, 11), 1};
    g_autoptr(Forests) forests = random_forests(lengths, G_N_ELEMENTS(lengths), 4 * SCORE_ONE);
    parse(forests, MAX_PARSE_WORDS);
    Forests narrow = *forests;
    g_autofree int32_t *chances = g_steal_pointer(&forests->chances);
    parse(forests, 0);
    cr_assert_arr_eq(forests->chances, chances, narrow.cell_starts[narrow.count] * sizeof *chances);
    cr_assert_arr_eq(forests->heads, narrow.heads, sizeof narrow.heads);
    cr_assert_arr_eq(forests->shares, narrow.shares, sizeof narrow.shares);
}

Test(teach_trees, the_longest_sentence_keeps_its_chances_at_any_scores)
{
    const uint32_t length = test_size(MAX_PARSE_WORDS, 18);
    for (int spread = 2 * SCORE_ONE; spread <= MAX_PART_SCORE; spread *= 32) {
        g_autoptr(Forests) forests = random_forests(&length, 1, spread);
        parse(forests, 0);
        cr_assert(reference_is_projective((int)length, forests->heads));
        double worst = 0;
        for (uint32_t word = 0; word < length; word++) {
            double total = 0;
            for (uint32_t head = 0; head < length; head++)
                total += forests->chances[PART_CELL(length, PART_ARC, head, word)];
            worst = MAX(worst, fabs(total / CERTAIN - 1));
        }
        /* With flat scores, the many terms that are too small to hand on add up. */
        cr_assert_lt(worst, 0.1, "a word's heads are off by %f", worst);
    }
}
