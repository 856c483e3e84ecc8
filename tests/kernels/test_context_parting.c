/* A word like "to": three in five of its tokens stand where a modal could, and the others where a
 * preposition could. The network gives the word's own group most of the share in both. */
#include <math.h>

#include "daemon/learn/context/sense_search.h"
#include "tests/support/device_fixture.h"

DEVICE_SUITE(context_parting);

enum { OWN, MODAL, PREPOSITION };
enum { ROWS = 100, PREPOSITION_ROWS = 40, SMALL_TEXT = 500000, LARGE_TEXT = 2000000 };

/* The preposition's share of the other groups' is `stray` where a modal could stand. */
static void fill_roots(float *roots, size_t row, double stray)
{
    /* The preposition has over 0.15 of the own group's share in only half of its rows. */
    double others = row < PREPOSITION_ROWS / 2 ? 0.3 : 0.05;
    double preposition = row < PREPOSITION_ROWS ? 1 : stray;
    roots[OWN] = (float)sqrt(1 - others);
    roots[PREPOSITION] = (float)sqrt(others * preposition);
    roots[MODAL] = (float)sqrt(others * (1 - preposition));
}

/* How many rows a preposition's sense takes after parting. */
static uint32_t parted_rows(uint32_t text_tokens, double stray)
{
    g_autofree float *roots = g_new0(float, (size_t)ROWS *CONTEXT_GROUPS);
    for (size_t row = 0; row < ROWS; row++)
        fill_roots(roots + row * CONTEXT_GROUPS, row, stray);
    ContextWord list[] = {{0}, {.folded = "to", .count = text_tokens / 10}};
    LabelProfile groups[CONTEXT_GROUPS] = {[PREPOSITION].profile[PREPOSITION] = 1};
    Search search = {.task = test_task,
                     .model = &(ContextModel){.words = &(ContextWords){.list = list}},
                     .text = &(TaggedText){&(Counts){.token_count = text_tokens},
                                           &(Passage){.token_count = text_tokens}, NULL, NULL},
                     .groups = groups,
                     .shares = {0.1, 0.1, 0.1},
                     .unlike_groups = {[OWN] = 1 << PREPOSITION}};
    WordSenses word = {1, {{.group = OWN, .weight = 1}}};
    const uint32_t starts[] = {0, ROWS};
    g_autoptr(Buffer) words = buffer_from(test_task, &word, sizeof word);
    g_autoptr(Buffer) device_starts = buffer_from(test_task, starts, sizeof starts);
    g_autoptr(Buffer) profiles = buffer_from(test_task, roots, sizeof(float[ROWS][CONTEXT_GROUPS]));
    search_part_words(&search, &(Block){&word, starts, 1, words, device_starts, NULL, profiles});
    assert_task_ok();

    uint32_t taken = 0;
    for (size_t row = 0; row < ROWS; row++) {
        const float *own = roots + row * CONTEXT_GROUPS;
        taken += word.senses[1].weight * own[PREPOSITION] * own[PREPOSITION] > own[OWN] * own[OWN];
    }
    return taken;
}

Test(context_parting, only_a_large_text_widens_a_sense_to_all_its_tokens)
{
    cr_expect_eq(parted_rows(SMALL_TEXT, 0.01), PREPOSITION_ROWS / 2);
    cr_expect_eq(parted_rows(LARGE_TEXT, 0.01), PREPOSITION_ROWS);
}

Test(context_parting, a_doubtful_sense_is_not_widened)
{
    cr_expect_eq(parted_rows(LARGE_TEXT, 0.3), PREPOSITION_ROWS / 2);
}

Test(context_parting, tokens_that_are_all_alike_are_not_parted)
{
    cr_expect_eq(parted_rows(LARGE_TEXT, 0.9), 0);
}
