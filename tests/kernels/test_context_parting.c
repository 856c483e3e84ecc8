/* Words like "to": some of their tokens stand where a preposition could, and the others where a
 * modal could. The network gives the word's own group most of the share in both. */
#include <math.h>

#include "daemon/learn/context/sense_search.h"
#include "tests/support/device_fixture.h"

DEVICE_SUITE(context_parting);

enum { OWN, MODAL, PREPOSITION };
enum { ROWS = 100, SMALL_TEXT = 500000, LARGE_TEXT = 2000000 };
/* In these first rows the preposition has over 0.15 of the own group's share. */
enum { PLAIN_ROWS = 20 };
static const double OWN_SHARE = 0.1, PREPOSITION_SHARE = 0.3;

typedef struct {
    uint32_t preposition_rows;
    double stray;         /* the preposition's part of the other groups' share in the rest */
    double part_of_group; /* the word's */
    float weight;         /* of a sense that mixing found, beside the first one's 0.5; or 0 */
    uint32_t taken_in_small_text, taken_in_large_text;
} Case;

static const Case CASES[] = {
    {40, 0.01, 0.5, 0, PLAIN_ROWS, 40},
    {40, 0.01, 0.1, 0, 0, 0},                  /* it does not fill its class */
    {40, 0.3, 0.5, 0, PLAIN_ROWS, PLAIN_ROWS}, /* its two sides are not clearly unlike */
    {40, 0.9, 0.5, 0, 0, 0},                   /* they are just alike */
    {60, 0.001, 0.5, 0.5F, 0, 60},             /* a sense from mixing is widened too */
    {60, 0.001, 1, 0.5F, 0, 0},                /* but not past half in a class's only word */
    {40, 0.01, 0.5, 10000, ROWS, ROWS},        /* and it is never narrowed */
};
enum { WORDS = G_N_ELEMENTS(CASES) };

typedef float Roots[WORDS][ROWS][CONTEXT_GROUPS];

static void fill_roots(float *roots, const Case *word, size_t row)
{
    double others = row < PLAIN_ROWS ? 0.3 : 0.05;
    double preposition = row < word->preposition_rows ? 1 : word->stray;
    roots[OWN] = (float)sqrt(1 - others);
    roots[PREPOSITION] = (float)sqrt(others * preposition);
    roots[MODAL] = (float)sqrt(others * (1 - preposition));
}

static void part_words(uint32_t tokens, Roots roots, WordSenses *words)
{
    ContextWord list[WORDS];
    uint32_t starts[WORDS + 1] = {0};
    for (uint32_t i = 0; i < WORDS; i++) {
        list[i] = (ContextWord){.folded = "to",
                                .count = (uint64_t)(CASES[i].part_of_group * OWN_SHARE * tokens)};
        words[i] =
            (WordSenses){i, {{OWN, .weight = 0.5F}, {PREPOSITION, .weight = CASES[i].weight}}};
        starts[i + 1] = starts[i] + ROWS;
    }
    LabelProfile groups[CONTEXT_GROUPS] = {[PREPOSITION].profile[PREPOSITION] = 1};
    Search search = {.task = test_task,
                     .model = &(ContextModel){.words = &(ContextWords){.list = list}},
                     .text = &(TaggedText){.counts = &(Counts){.token_count = tokens},
                                           .passage = &(Passage){.token_count = tokens}},
                     .groups = groups,
                     .shares = {[OWN] = OWN_SHARE, [PREPOSITION] = PREPOSITION_SHARE},
                     .unlike_groups = {[OWN] = 1 << PREPOSITION}};
    g_autoptr(Buffer) device_words = buffer_from(test_task, words, WORDS * sizeof *words);
    g_autoptr(Buffer) device_starts = buffer_from(test_task, starts, sizeof starts);
    g_autoptr(Buffer) profiles = buffer_from(test_task, roots, sizeof(Roots));
    search_part_words(&search,
                      &(Block){words, starts, WORDS, device_words, device_starts, NULL, profiles});
    assert_task_ok();
}

static uint32_t rows_taken(const WordSenses *word, float (*roots)[CONTEXT_GROUPS])
{
    uint32_t taken = 0;
    for (size_t row = 0; row < ROWS; row++)
        taken += word->senses[1].weight * pow(roots[row][PREPOSITION], 2) / PREPOSITION_SHARE >
                 word->senses[0].weight * pow(roots[row][OWN], 2) / OWN_SHARE;
    return taken;
}

Test(context_parting, senses_are_found_and_in_a_large_text_widened)
{
    static Roots roots;
    for (size_t i = 0; i < WORDS; i++)
        for (size_t row = 0; row < ROWS; row++)
            fill_roots(roots[i][row], &CASES[i], row);
    WordSenses small[WORDS], large[WORDS];
    part_words(SMALL_TEXT, roots, small);
    part_words(LARGE_TEXT, roots, large);
    for (size_t i = 0; i < WORDS; i++) {
        cr_expect_eq(rows_taken(&small[i], roots[i]), CASES[i].taken_in_small_text, "case %zu", i);
        cr_expect_eq(rows_taken(&large[i], roots[i]), CASES[i].taken_in_large_text, "case %zu", i);
    }
}
