#include <math.h>

#include "daemon/learn/context/profiles.h"
#include "tests/support/class_fixture.h"
#include "tests/support/context_fixture.h"

DEVICE_SUITE(context_senses);

enum { FACTORS = CELL_CASES * CONTEXT_GROUPS };

static float *random_floats(size_t count)
{
    float *values = g_new(float, count);
    for (size_t i = 0; i < count; i++)
        values[i] = (float)exp2(g_rand_double_range(test_random, -4, 2));
    return values;
}

static WordSenses random_senses(uint32_t symbol)
{
    WordSenses word = {.symbol = symbol};
    for (uint32_t i = 0; i < 2 + symbol % 2; i++)
        word.senses[i] = (Sense){random_below(CONTEXT_GROUPS), i, 0.2F + 0.1F * (float)i, 0.3F};
    return word;
}

/* Three words' rows, which start part of the way into a sample. */
static const uint32_t starts[] = {50, 57, 58, 78};
enum { WORDS = 3, ROWS = 28 };

typedef struct {
    WordSenses words[WORDS];
    float *rows;
    Buffer *device_words, *device_starts, *device_rows;
} Sample;

static Sample sample_new(void)
{
    Sample sample = {{random_senses(1), random_senses(2), random_senses(3)},
                     .rows = random_floats((size_t)ROWS * CONTEXT_GROUPS)};
    sample.device_words = buffer_from(test_task, sample.words, sizeof sample.words);
    sample.device_starts = buffer_from(test_task, starts, sizeof starts);
    sample.device_rows = buffer_from(test_task, sample.rows, sizeof(float[ROWS][CONTEXT_GROUPS]));
    return sample;
}

static void sample_clear(Sample *sample)
{
    g_free(sample->rows);
    buffer_free(sample->device_words);
    buffer_free(sample->device_starts);
    buffer_free(sample->device_rows);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sample, sample_clear)

static const float *row_of(const Sample *sample, size_t row)
{
    return sample->rows + (row - starts[0]) * CONTEXT_GROUPS;
}

Test(context_senses, mixing_gains_agree_with_the_reference)
{
    enum { CELLS = WORDS * CONTEXT_GROUPS, SIZE = CELLS * sizeof(float) };
    const float trials[] = TRIAL_WEIGHTS;
    g_auto(Sample) sample = sample_new();
    g_autoptr(Buffer) found_gains = buffer_new(test_task, SIZE);
    g_autoptr(Buffer) found_weights = buffer_new(test_task, SIZE);
    launch(test_task, "context/senses.try_senses", CELLS / 16, sample.device_words, WORDS,
           sample.device_starts, sample.device_rows, found_gains, found_weights);
    g_autofree float *gains = buffer_download(test_task, found_gains, SIZE);
    g_autofree float *weights = buffer_download(test_task, found_weights, SIZE);
    assert_task_ok();
    for (uint32_t at = 0; at < CELLS; at++) {
        uint32_t i = at / CONTEXT_GROUPS, group = at % CONTEXT_GROUPS,
                 count = starts[i + 1] - starts[i];
        const float *fits = row_of(&sample, starts[i]);
        assert_near(gains[at],
                    reference_mixing_gain(&sample.words[i], fits, count, group, weights[at]),
                    0.002);
        for (uint32_t trial = 0; trial < TRIAL_COUNT; trial++)
            cr_assert_leq(
                reference_mixing_gain(&sample.words[i], fits, count, group, trials[trial]),
                gains[at] + 0.002);
    }
}

Test(context_senses, partings_agree_with_plain_loops)
{
    enum { WORD = 2 };
    const float ratio = 0.15F;
    g_auto(Sample) sample = sample_new();
    g_autoptr(Buffer) chosen = buffer_from(test_task, &(uint32_t){WORD}, sizeof(uint32_t));
    g_autoptr(Buffer) found = buffer_new(test_task, sizeof(Parting[CONTEXT_GROUPS]));
    launch(test_task, "context/senses.try_partings", CONTEXT_GROUPS, sample.device_words, chosen, 1,
           sample.device_starts, sample.device_rows, ratio, found);
    g_autofree Parting *partings = buffer_download(test_task, found, buffer_size(found));
    assert_task_ok();
    for (uint32_t group = 0; group < CONTEXT_GROUPS; group++) {
        Parting expected = {0};
        for (uint32_t row = starts[WORD]; row < starts[WORD + 1]; row++) {
            const float *roots = row_of(&sample, row);
            bool is_parted =
                powf(roots[group] / roots[sample.words[WORD].senses[0].group], 2) > ratio;
            expected.count += is_parted;
            for (uint32_t i = 0; i < CONTEXT_GROUPS && is_parted; i++)
                expected.roots[i] += roots[i];
        }
        cr_assert_arr_eq(&partings[group], &expected, sizeof expected);
    }
}

Test(context_senses, shares_agree_with_the_reference)
{
    g_auto(Sample) sample = sample_new();
    launch(test_task, "context/senses.share_senses", WORDS, sample.device_words, WORDS,
           sample.device_starts, sample.device_rows);
    g_autofree WordSenses *words =
        buffer_download(test_task, sample.device_words, sizeof sample.words);
    assert_task_ok();
    for (uint32_t i = 0; i < WORDS; i++) {
        double shares[MAX_SENSES] = {0};
        for (uint32_t row = starts[i]; row < starts[i + 1]; row++)
            shares[reference_best_sense(&sample.words[i], row_of(&sample, row))] +=
                1.0 / (starts[i + 1] - starts[i]);
        for (uint32_t sense = 0; sense < MAX_SENSES; sense++)
            assert_near(words[i].senses[sense].share, shares[sense], 1e-5);
    }
}

/* The sense that a token took must be the best, or within rounding of it. */
static void check_choice(const ContextFixture *fixture, const WordSenses *word,
                         const float *factors, uint32_t place, uint32_t taken)
{
    double shares[CONTEXT_GROUPS];
    float fits[CONTEXT_GROUPS];
    reference_group_shares(&fixture->reference, place, shares);
    factors += (size_t)CELL_CASE(fixture->reference.cells[place]) * CONTEXT_GROUPS;
    for (uint32_t group = 0; group < CONTEXT_GROUPS; group++)
        fits[group] = (float)(shares[group] + LEAST_SHARE) * factors[group];
    cr_assert_lt(taken, sense_count(word));
    const Sense *best = &word->senses[reference_best_sense(word, fits)],
                *own = &word->senses[taken];
    cr_assert_geq(own->weight * fits[own->group],
                  (1 - context_tolerance()) * best->weight * fits[best->group]);
}

Test(context_senses, tokens_take_their_best_sense_and_others_keep_their_class)
{
    g_auto(ContextFixture) fixture = context_fixture_new(test_size(200, 8));
    WordSenses words[] = {random_senses(1), random_senses(2), random_senses(3)};
    g_autofree float *factors = random_floats(FACTORS);
    g_autoptr(Senses) senses = senses_new(test_task, fixture.context, words, WORDS, factors);
    g_autofree uint32_t *before = download_uints(fixture.tags, fixture.passage->token_count);
    senses_tag(test_task, senses, fixture.model->counts, fixture.passage, fixture.tags);
    g_autofree uint32_t *tags = download_uints(fixture.tags, fixture.passage->token_count);
    assert_task_ok();
    for (uint32_t place = 0, token = 0; place < fixture.stream->length; place++) {
        uint32_t symbol = CELL_SYMBOL(fixture.reference.cells[place]);
        if (symbol > WORDS)
            cr_assert_eq(tags[token], before[token]);
        else if (symbol != BOUNDARY_SYMBOL)
            check_choice(&fixture, &words[symbol - 1], factors, place, tags[token]);
        token += symbol != BOUNDARY_SYMBOL;
    }
}

Test(context_senses, profiles_agree_with_the_reference)
{
    g_auto(ContextFixture) fixture = context_fixture_new(test_size(60, 8));
    g_autofree LabelProfile *profiles = profiles_of_labels(
        test_task, fixture.context, &fixture.text, fixture.stream, fixture.tags, FIXTURE_CLASSES);
    g_autofree uint32_t *tags = download_uints(fixture.tags, fixture.passage->token_count);
    assert_task_ok();
    LabelProfile expected[FIXTURE_CLASSES] = {0};
    for (uint32_t place = 0, token = 0; place < fixture.stream->length; place++) {
        uint32_t cell = fixture.reference.cells[place];
        if (cell == BOUNDARY_CELL)
            continue;
        LabelProfile *label = &expected[tags[token++]];
        label->tokens[CELL_CASE(cell)]++;
        double shares[CONTEXT_GROUPS];
        reference_group_shares(&fixture.reference, place, shares);
        for (uint32_t group = 0; group < CONTEXT_GROUPS; group++)
            label->profile[group] +=
                CELL_SYMBOL(cell) < fixture.context->words->count ? sqrt(shares[group]) : 0;
    }
    for (uint32_t id = 0; id < FIXTURE_CLASSES; id++) {
        cr_assert_arr_eq(profiles[id].tokens, expected[id].tokens, sizeof expected[id].tokens);
        assert_near(profile_cosine(profiles[id].profile, expected[id].profile, NO_ID), 1, 1e-4);
    }
}

Test(context_senses, neighbours_agree_with_plain_loops)
{
    g_auto(ContextFixture) fixture = context_fixture_new(test_size(60, 8));
    const Passage *passage = fixture.passage;
    uint32_t word_count = fixture.model->counts->vocabulary->word_count;
    g_autofree Neighbours *found =
        neighbours_of_labels(test_task, &fixture.text, fixture.stream, passage->words, word_count);
    g_autofree uint32_t *words = download_uints(passage->words, passage->token_count);
    g_autofree uint32_t *tags = download_uints(fixture.tags, passage->token_count);
    assert_task_ok();
    g_autofree Neighbours *expected = g_new0(Neighbours, word_count);
    for (uint32_t sentence = 0; sentence < passage->sentence_count; sentence++) {
        uint32_t first = passage->host_starts[sentence], end = passage->host_starts[sentence + 1];
        for (uint32_t token = first; token < end; token++) {
            expected[words[token]].sides[0][token > first ? tags[token - 1] : CONTEXT_GROUPS]++;
            expected[words[token]].sides[1][token + 1 < end ? tags[token + 1] : CONTEXT_GROUPS]++;
        }
    }
    cr_assert_arr_eq(found, expected, word_count * sizeof *found);
}
