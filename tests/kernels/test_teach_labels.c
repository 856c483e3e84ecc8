#include <math.h>

#include "daemon/learn/teach/examples.h"
#include "tests/support/teach_fixture.h"

DEVICE_SUITE(teach_labels);

enum { EXAMPLES = 40, FEATURES = 5, LABELS = 11, STRIDE = LABEL_STRIDE(LABELS), ROWS = 9 };
enum { WEIGHTS = (ROWS + 1) * LABEL_LANES };

/* Rows of weights overlap, as hashed ones can. */
typedef struct {
    uint32_t features[EXAMPLES][FEATURES];
    int16_t *weights, *biases;
    Examples examples;
    Learner learner;
} Problem;

static Problem random_problem(void)
{
    Problem problem = {.weights = random_shorts(WEIGHTS, -2 * SCORE_ONE, 2 * SCORE_ONE),
                       .biases = random_shorts(EXAMPLES * STRIDE, -SCORE_ONE, SCORE_ONE),
                       .examples = examples_new(test_task, EXAMPLES, FEATURES, LABELS),
                       .learner = learner_new(test_task, 0, 0)};
    for (int i = 0; i < EXAMPLES * FEATURES; i++)
        problem.features[i / FEATURES][i % FEATURES] = random_below(ROWS) * LABEL_LANES;
    buffer_write(test_task, problem.examples.features, 0, sizeof problem.features,
                 problem.features);
    buffer_write(test_task, problem.examples.biases, 0, sizeof(int16_t[EXAMPLES][STRIDE]),
                 problem.biases);
    buffer_write(test_task, problem.learner.weights.table, 0, sizeof(int16_t[WEIGHTS]),
                 problem.weights);
    return problem;
}

static void problem_clear(Problem *problem)
{
    g_free(problem->weights);
    g_free(problem->biases);
    examples_clear(&problem->examples);
    learner_clear(&problem->learner);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Problem, problem_clear)

/* The label `held_back` loses the margin of four bits. */
static void expected_chances(const Problem *problem, int example, int held_back, double *chances)
{
    for (int label = 0; label < LABELS; label++) {
        double score = problem->biases[example * STRIDE + label];
        for (int i = 0; i < FEATURES; i++)
            score += problem->weights[problem->features[example][i] + label];
        chances[label] = score / SCORE_ONE - (label == held_back ? 4 : 0);
    }
    reference_softmax(chances, LABELS);
}

Test(teach_labels, guesses_and_shares_are_a_softmax)
{
    g_auto(Problem) problem = random_problem();
    g_autoptr(Buffer) device_guesses = buffer_new(test_task, sizeof(Guess[EXAMPLES]));
    g_autoptr(Buffer) device_shares = buffer_new(test_task, sizeof(int16_t[EXAMPLES][LABELS]));
    examples_classify(test_task, &problem.examples, &problem.learner.weights, 0, device_guesses,
                      device_shares);
    Guess guesses[EXAMPLES];
    int16_t shares[EXAMPLES][LABELS];
    buffer_read(test_task, device_guesses, 0, sizeof guesses, guesses);
    buffer_read(test_task, device_shares, 0, sizeof shares, shares);
    assert_task_ok();
    for (int example = 0; example < EXAMPLES; example++) {
        double chances[LABELS];
        expected_chances(&problem, example, NO_LABEL, chances);
        Guess guess = guesses[example];
        int rival = guess.second == guess.best ? WHOLE_SHARE / 5 : shares[example][guess.second];
        for (int label = 0; label < LABELS; label++) {
            cr_assert_float_eq(shares[example][label], chances[label] * WHOLE_SHARE, 1);
            cr_assert(chances[label] <= chances[guess.best]);
            cr_assert(label == guess.best || shares[example][label] <= rival);
        }
    }
}

Test(teach_labels, a_step_follows_the_gradient_of_the_selection)
{
    g_auto(Problem) problem = random_problem();
    uint8_t gold[EXAMPLES];
    for (int example = 0; example < EXAMPLES; example++)
        gold[example] = example % 5 ? random_below(LABELS) : NO_LABEL;
    g_autoptr(Buffer) device_gold = buffer_from(test_task, gold, sizeof gold);
    examples_learn(test_task, &problem.examples, (Selection){1, 2}, device_gold, 0,
                   &problem.learner);
    g_autofree int32_t *gradients = learner_gradients(&problem.learner, WEIGHTS);

    double expected[WEIGHTS] = {0}, slack[WEIGHTS] = {0};
    for (int example = 1; example < EXAMPLES; example += 2) {
        double chances[LABELS];
        expected_chances(&problem, example, gold[example], chances);
        for (int i = 0; i < FEATURES * LABELS && gold[example] != NO_LABEL; i++) {
            int label = i % LABELS, place = (int)problem.features[example][i / LABELS] + label;
            expected[place] += ((label == gold[example]) - chances[label]) * WHOLE_SHARE;
            slack[place] += LEAST_GRADIENT;
        }
    }
    learner_step(test_task, &problem.learner, SCORE_ONE);
    int16_t moved[WEIGHTS];
    buffer_read(test_task, problem.learner.weights.table, 0, sizeof moved, moved);
    g_autofree int32_t *after = learner_gradients(&problem.learner, WEIGHTS);
    for (int place = 0; place < WEIGHTS; place++) {
        double gradient = (double)gradients[place] / WHOLE_SHARE;
        cr_assert_float_eq(gradients[place], expected[place], slack[place]);
        cr_assert_float_eq(moved[place] - problem.weights[place],
                           SCORE_ONE * gradient / hypot(gradient, 1), 4);
        cr_assert_eq(after[place], 0);
    }
}

Test(teach_labels, weights_are_rounded_and_stored_whole)
{
    g_auto(Problem) problem = random_problem();
    size_t last = weights_size(problem.learner.weights.bits) - 1,
           size = (last + 1) * sizeof(int16_t);
    const int16_t lowest = -INT16_MAX;
    buffer_write(test_task, problem.learner.weights.table, last * sizeof lowest, sizeof lowest,
                 &lowest);
    Weights weights = learner_finish(test_task, &problem.learner);
    g_autoptr(Packer) packer = packer_new();
    weights_pack(&weights, "weights", packer);
    g_autoptr(GBytes) bytes = packer_finish(packer);
    g_autoptr(Message) message = message_decode(bytes, 100, &test_task->error);
    Weights copy = weights_unpack(test_task, value_field(message_root(message), "weights"));
    g_autofree int16_t *before = buffer_download(test_task, problem.learner.weights.table, size);
    g_autofree int16_t *after = buffer_download(test_task, copy.table, size);
    assert_task_ok();
    int most = 0;
    for (size_t place = 0; place <= last; place++)
        most = MAX(most, abs(before[place] - after[place]));
    cr_assert(most > 0 && most < SCORE_ONE / 32);
    weights_clear(&weights);
    weights_clear(&copy);
}
