#include "daemon/learn/teach/examples.h"
#include "tests/support/teach_fixture.h"

DEVICE_SUITE(teach_tags);

enum { BITS = 20, FEATURES = TEMPLATE_COUNT(TAG_TEMPLATES) };

Test(teach_tags, tokens_get_their_features_and_leanings)
{
    enum { FIRST = 1 };
    g_autoptr(TaggedText) text = tagged_text_new();
    g_autofree int16_t *leanings = random_shorts(TEXT_WORDS * TAG_STRIDE, -99, 99);
    g_autoptr(Buffer) device_leanings =
        buffer_from(test_task, leanings, sizeof(int16_t[TEXT_WORDS][TAG_STRIDE]));
    g_auto(Examples) examples = examples_new(test_task, text->count - FIRST, FEATURES, UPOS_COUNT);
    launch(test_task, "teach/tags.describe", examples.count, text->device_tokens, text->count,
           text->device_words, FIRST, examples.count, device_leanings, BITS, examples.features,
           examples.biases);
    g_autofree uint32_t *features =
        buffer_download(test_task, examples.features, buffer_size(examples.features));
    g_autofree int16_t *biases =
        buffer_download(test_task, examples.biases, buffer_size(examples.biases));
    assert_task_ok();
    for (uint32_t token = FIRST; token < text->count; token++) {
        uint32_t number = text->tokens[token].sentence, expected[FEATURES];
        ReferenceSentence sentence = tagged_text_sentence(text, number);
        reference_tag_features(&sentence, (int)(token - text->starts[number]), BITS, expected);
        cr_assert_arr_eq(features + (token - FIRST) * FEATURES, expected, sizeof expected);
        uint32_t entry = text->words[text->tokens[token].word].entry;
        for (uint32_t tag = 0; tag < UPOS_COUNT; tag++)
            cr_assert_eq(biases[(token - FIRST) * TAG_STRIDE + tag],
                         entry == NO_ID ? 0 : leanings[entry * TAG_STRIDE + tag]);
    }
}

Test(teach_tags, the_survey_sums_each_words_tags_and_neighbours)
{
    g_autoptr(TaggedText) text = tagged_text_new();
    g_autofree int16_t *shares = random_shorts(text->count * UPOS_COUNT, 0, 5);
    uint32_t expected[TEXT_WORDS][SURVEY_WIDTH] = {0}, rows[TEXT_WORDS][SURVEY_WIDTH];
    for (uint32_t token = 0; token < text->count; token++) {
        uint32_t *row = expected[text->tokens[token].word];
        const uint32_t *bounds = text->starts + text->tokens[token].sentence;
        bool is_first = token == bounds[0], is_last = token + 1 == bounds[1];
        row[SURVEY_LEFT + UPOS_NONE] += is_first * WHOLE_SHARE;
        row[SURVEY_RIGHT + UPOS_NONE] += is_last * WHOLE_SHARE;
        for (uint32_t tag = 0; tag < UPOS_COUNT; tag++) {
            row[SURVEY_OWN + tag] += shares[token * UPOS_COUNT + tag];
            row[SURVEY_LEFT + tag] += is_first ? 0 : shares[(token - 1) * UPOS_COUNT + tag];
            row[SURVEY_RIGHT + tag] += is_last ? 0 : shares[(token + 1) * UPOS_COUNT + tag];
        }
    }
    g_autoptr(Buffer) device_shares =
        buffer_from(test_task, shares, text->count * sizeof(int16_t[UPOS_COUNT]));
    g_autoptr(Buffer) device_rows = buffer_zeroed(test_task, sizeof rows);
    launch(test_task, "teach/tags.survey", text->count, text->device_tokens, text->count,
           device_shares, device_rows);
    buffer_read(test_task, device_rows, 0, sizeof rows, rows);
    assert_task_ok();
    cr_assert_arr_eq(rows, expected, sizeof rows);
}

Test(teach_tags, profiles_are_weighed_and_learned_from_as_a_matrix)
{
    enum { COUNT = 4, ENTRIES = 3, CELLS = PROFILE_LENGTH * TAG_STRIDE, OFFSET = LABEL_LANES };
    const uint32_t entries[COUNT] = {2, NO_ID, 0, 2};
    int8_t profiles[ENTRIES][PROFILE_LENGTH];
    for (uint32_t i = 0; i < sizeof profiles; i++)
        profiles[i / PROFILE_LENGTH][i % PROFILE_LENGTH] = (int8_t)(random_below(129) - 64);
    g_autofree int16_t *weights = random_shorts(OFFSET + CELLS, -200, 200);
    g_auto(Learner) learner = learner_new(test_task, 0, 0);
    buffer_write(test_task, learner.weights.table, 0, sizeof(int16_t[OFFSET + CELLS]), weights);
    g_autoptr(Buffer) device_entries = buffer_from(test_task, entries, sizeof entries);
    g_autoptr(Buffer) device_profiles = buffer_from(test_task, profiles, sizeof profiles);
    int16_t rows[COUNT][TAG_STRIDE];
    g_autoptr(Buffer) device_rows = buffer_new(test_task, sizeof rows);
    launch(test_task, "teach/tags.weigh_profiles", COUNT, 0u, 1u, COUNT, device_entries,
           device_profiles, 0u, OFFSET, learner.weights.table, device_rows);
    /* The biases that came out serve as errors. */
    launch(test_task, "teach/tags.learn_profiles", PROFILE_LENGTH, 0u, 1u, COUNT, device_entries,
           device_profiles, 0u, OFFSET, device_rows, learner.gradients, learner.touched);
    buffer_read(test_task, device_rows, 0, sizeof rows, rows);
    g_autofree int32_t *gradients = learner_gradients(&learner, OFFSET + CELLS);

    for (uint32_t tag = 0; tag < UPOS_COUNT; tag++) {
        double biases[COUNT] = {0}, worst = 0;
        for (uint32_t place = 0; place < PROFILE_LENGTH; place++) {
            size_t cell = OFFSET + place * TAG_STRIDE + tag;
            double gradient = 0;
            for (int i = 0; i < COUNT; i++) {
                double value =
                    entries[i] == NO_ID ? 0 : (double)profiles[entries[i]][place] / PROFILE_ONE;
                biases[i] += value * weights[cell];
                gradient += value * rows[i][tag];
            }
            worst = MAX(worst, ABS(gradient - gradients[cell]));
        }
        cr_assert_lt(worst, LEAST_GRADIENT);
        for (int i = 0; i < COUNT; i++)
            cr_assert_float_eq(rows[i][tag], biases[i], 1);
    }
}
