#include <math.h>

#include "kernels/links/abi.h"
#include "tests/reference/valence.h"
#include "tests/support/device_fixture.h"

DEVICE_SUITE(link_valence);

enum { TOKEN_TAGS = 9, TAGS = 5, MOST_SPANS = 40, SIZE = VALENCE_SIZE(TAGS) };

typedef struct {
    uint32_t span_count, starts[MOST_SPANS + 1], cell_starts[MOST_SPANS + 1];
    LinkToken tokens[MOST_SPANS * MAX_SPAN_WORDS];
    uint32_t view[TOKEN_TAGS];
    float model[SIZE];
    PlacePrior prior;
} Problem;

static PlacePrior random_prior(void)
{
    PlacePrior prior = {0.7F, -3, 0.6F, -0.5F, -0.8F, 1, 0.4F, 0.2F, {{0, 0, 0}}};
    for (TagKind *kind = prior.kinds; kind < prior.kinds + TAGS; kind++) {
        kind->function = (float)g_rand_double(test_random);
        kind->leans_right = kind->function * (float)g_rand_double(test_random);
        kind->predicate = (float)g_rand_double(test_random);
    }
    return prior;
}

/* Link weights lie within e^-spread and e^spread. */
static Problem *random_problem(const uint32_t *lengths, uint32_t span_count, double spread)
{
    Problem *problem = g_new0(Problem, 1);
    problem->span_count = span_count;
    problem->prior = random_prior();
    for (uint32_t span = 0; span < span_count; span++) {
        problem->starts[span + 1] = problem->starts[span] + lengths[span];
        problem->cell_starts[span + 1] = problem->cell_starts[span] + CHART_CELLS(lengths[span]);
        for (uint32_t i = problem->starts[span], phrase = 0; i < problem->starts[span + 1]; i++) {
            phrase += random_below(5) == 0;
            problem->tokens[i] = (LinkToken){.tag = random_below(TOKEN_TAGS), .phrase = phrase};
        }
    }
    for (uint32_t tag = 0; tag < TOKEN_TAGS; tag++)
        problem->view[tag] = random_below(TAGS);
    for (uint32_t i = 0; i < SIZE; i++)
        problem->model[i] = i < VALENCE_SIDE(TAGS, 0, 0)
                                ? expf((float)g_rand_double_range(test_random, -spread, spread))
                                : (float)g_rand_double_range(test_random, 0.02, 0.98);
    return problem;
}

static uint32_t tag_at(const Problem *problem, uint32_t span, int word)
{
    return problem->view[problem->tokens[problem->starts[span] + word].tag];
}

static ValenceSentence sentence_of(const Problem *problem, uint32_t span)
{
    const LinkToken *tokens = problem->tokens + problem->starts[span];
    ValenceSentence sentence = {.length = (int)(problem->starts[span + 1] - problem->starts[span])};
    int tags[MAX_SPAN_WORDS] = {0}, phrases[MAX_SPAN_WORDS] = {0};
    for (int word = 0; word < sentence.length; word++) {
        tags[word] = (int)tag_at(problem, span, word);
        phrases[word] = tokens[word].phrase;
    }
    for (int head = 0; head < sentence.length; head++) {
        uint32_t tag = tag_at(problem, span, head);
        sentence.root[head] = problem->model[VALENCE_ROOT(TAGS, tag)];
        for (int i = 0; i < 4; i++)
            sentence.stop[head][i / 2][i % 2] =
                problem->model[VALENCE_SIDE(TAGS, tag, i / 2) + i % 2];
        for (int word = 0; word < sentence.length; word++) {
            float weight =
                problem->model[VALENCE_LINK(TAGS, tag, word > head, tag_at(problem, span, word))];
            if (word != head)
                sentence.link[head][word] =
                    weight * reference_place_weight(&problem->prior, tags, phrases, sentence.length,
                                                    head, word);
        }
    }
    return sentence;
}

static void expect_on_device(const Problem *problem, uint32_t first, uint32_t taken, Buffer *counts,
                             Buffer *votes)
{
    g_autoptr(Buffer) tokens = buffer_from(test_task, problem->tokens, sizeof problem->tokens);
    g_autoptr(Buffer) starts = buffer_from(test_task, problem->starts, sizeof problem->starts);
    g_autoptr(Buffer) cells =
        buffer_from(test_task, problem->cell_starts, sizeof problem->cell_starts);
    g_autoptr(Buffer) view = buffer_from(test_task, problem->view, sizeof problem->view);
    g_autoptr(Buffer) model = buffer_from(test_task, problem->model, sizeof problem->model);
    g_autoptr(Buffer) prior = buffer_from(test_task, &problem->prior, sizeof problem->prior);
    launch(test_task, "links/valence.expect", taken * 2 * MAX_SPAN_WORDS, tokens, starts, cells,
           first, problem->span_count, view, model, (uint32_t)TAGS, prior, counts, votes);
    assert_task_ok();
}

static void check_votes(const uint32_t *lengths, uint32_t span_count, double spread)
{
    g_autofree Problem *problem = random_problem(lengths, span_count, spread);
    size_t bytes = problem->cell_starts[span_count] * sizeof(uint32_t);
    g_autoptr(Buffer) buffer = buffer_zeroed(test_task, bytes);
    expect_on_device(problem, 0, span_count, NULL, buffer);
    g_autofree uint32_t *votes = buffer_download(test_task, buffer, bytes);

    for (uint32_t span = 0, cell = 0; span < span_count; span++) {
        ValenceSentence sentence = sentence_of(problem, span);
        for (int width = 0; width < sentence.length; width++) {
            for (int left = 0; left + width < sentence.length; left++, cell++) {
                double wanted = width == 0
                                    ? reference_root_chance(&sentence, left)
                                    : reference_link_chance(&sentence, left, left + width) +
                                          reference_link_chance(&sentence, left + width, left);
                double found = (double)votes[cell] / CHANCE_ONE;
                if (fabs(found - wanted) > 1e-4)
                    cr_assert_fail("%d words, link %d to %d: %f, not %f", sentence.length, left,
                                   left + width, found, wanted);
            }
        }
    }
}

Test(link_valence, the_reference_counts_projective_trees)
{
    const double trees[] = {1, 2, 7, 30, 143, 728};
    ValenceSentence sentence = {0};
    for (int word = 0; word < 6; word++) {
        sentence.root[word] = 4; /* undoes the word's two stops */
        for (int i = 0; i < 4; i++)
            sentence.stop[word][i / 2][i % 2] = 0.5;
        for (int dependent = 0; dependent < 6; dependent++)
            sentence.link[word][dependent] = 8; /* and the head's going on */
    }
    for (sentence.length = 1; sentence.length <= 6; sentence.length++)
        cr_assert_float_eq(reference_tree_weight(&sentence), trees[sentence.length - 1], 1e-9);
}

Test(link_valence, link_chances_agree_with_the_reference)
{
    const uint32_t lengths[] = {1, 2, 3, 4, 7, 12, MAX_SPAN_WORDS, 21};
    check_votes(lengths, test_size(G_N_ELEMENTS(lengths), 6), 2);
}

Test(link_valence, uneven_weights_do_not_leave_the_range_of_a_float)
{
    const uint32_t lengths[] = {test_size(MAX_SPAN_WORDS, 9), 5};
    check_votes(lengths, G_N_ELEMENTS(lengths), 7);
}

Test(link_valence, expected_counts_agree_with_the_reference)
{
    uint32_t span_count = test_size(MOST_SPANS, 6);
    uint32_t first = span_count - 2, taken = span_count - 1;
    uint32_t lengths[MOST_SPANS] = {0};
    for (uint32_t span = 0; span < MOST_SPANS; span++)
        lengths[span] = 1 + random_below(10);
    g_autofree Problem *problem = random_problem(lengths, span_count, 2);
    uint64_t counts[SIZE];
    g_autoptr(Buffer) buffer = buffer_zeroed(test_task, sizeof counts);
    expect_on_device(problem, first, taken, buffer, NULL);
    buffer_read(test_task, buffer, 0, sizeof counts, counts);

    double wanted[SIZE] = {0};
    for (uint32_t turn = 0; turn < taken; turn++) {
        uint32_t span = turn < 2 ? first + turn : turn - 2;
        ValenceSentence sentence = sentence_of(problem, span);
        for (int head = 0; head < sentence.length; head++) {
            uint32_t tag = tag_at(problem, span, head);
            wanted[VALENCE_ROOT(TAGS, tag)] += reference_root_chance(&sentence, head);
            for (int side = 0; side < 2; side++)
                wanted[VALENCE_SIDE(TAGS, tag, side)] +=
                    reference_side_chance(&sentence, head, side);
            for (int word = 0; word < sentence.length; word++)
                wanted[VALENCE_LINK(TAGS, tag, word > head, tag_at(problem, span, word))] +=
                    reference_link_chance(&sentence, head, word);
        }
    }
    for (uint32_t i = 0; i < SIZE; i++)
        cr_assert_float_eq((double)counts[i] / CHANCE_ONE, wanted[i], 1e-3, "count %u", i);
}
