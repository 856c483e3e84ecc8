#include <math.h>
#include <string.h>

#include "daemon/learn/teach/examples.h"
#include "tests/support/teach_fixture.h"

DEVICE_SUITE(teach_parts);

static Buffer *nodes_of(const TaggedText *text)
{
    Buffer *nodes = buffer_new(test_task, text->count * sizeof(uint32_t[NODE_SIZE]));
    launch(test_task, "teach/nodes.describe_nodes", text->count, text->device_tokens, text->count,
           text->device_words, text->device_starts, text->device_tags, nodes);
    return nodes;
}

/* The two charts of every sentence, and what is expected of them. */
typedef struct {
    TaggedText *text;
    uint32_t cell_starts[TEXT_SENTENCES + 1], size, bits;
    int16_t *weights;
    int32_t *chances, *scores, *gradients;
} Charts;

static void check_cell(Charts *charts, uint32_t number, int part, int from, int to)
{
    ReferenceSentence sentence = tagged_text_sentence(charts->text, number);
    uint32_t cell = charts->cell_starts[number] + PART_CELL(sentence.length, part, from, to);
    uint32_t features[MOST_PART_FEATURES];
    int count = reference_part_features(&sentence, part, from, to, charts->bits, features);
    int error =
        (charts->chances[charts->size + cell] - charts->chances[cell]) / (CERTAIN / WHOLE_SHARE);
    double score = part == PART_ARC ? reference_arc_prior(&sentence, from, to) * SCORE_ONE : 0;
    for (int i = 0; i < count; i++) {
        score += charts->weights[features[i]];
        charts->gradients[features[i]] -= abs(error) >= LEAST_GRADIENT ? error : 0;
    }
    int head = part == PART_ARC ? charts->text->heads[charts->text->starts[number] + to] : NO_HEAD;
    bool is_gold = head == (from == to ? 0 : from + 1);
    double among_all = score - (is_gold ? 2.5 * SCORE_ONE : 0);
    double among_gold = score - (is_gold || head == NO_HEAD ? 0 : MAX_PART_SCORE);
    if (fabs(charts->scores[cell] - among_all) > 2 ||
        fabs(charts->scores[charts->size + cell] - among_gold) > 2)
        cr_assert_fail("sentence %u, part %d from %d to %d", number, part, from, to);
}

static void run_kernels(Charts *charts, Learner *learner)
{
    const TaggedText *text = charts->text;
    size_t bytes = 2 * charts->size * sizeof(int32_t);
    g_autoptr(Buffer) nodes = nodes_of(text);
    g_autoptr(Buffer) starts =
        buffer_from(test_task, charts->cell_starts, sizeof charts->cell_starts);
    g_autoptr(Buffer) scores = buffer_new(test_task, bytes);
    g_autoptr(Buffer) chances = buffer_from(test_task, charts->chances, bytes);
    launch(test_task, "teach/parts.score", text->count, text->device_tokens, text->count, nodes, 0u,
           TEXT_SENTENCES, text->device_starts, starts, text->device_fits, charts->bits,
           learner->weights.table, text->device_heads, scores);
    launch(test_task, "teach/parts.learn", text->count, text->device_tokens, text->count, nodes, 0u,
           TEXT_SENTENCES, text->device_starts, starts, text->device_fits, charts->bits, chances,
           learner->gradients, learner->touched);
    charts->scores = buffer_download(test_task, scores, bytes);
    charts->gradients = learner_gradients(learner, 1u << charts->bits);
}

Test(teach_parts, scores_and_gradients_are_sums_over_features)
{
    g_autoptr(TaggedText) text = tagged_text_new();
    g_auto(Learner) learner = learner_new(test_task, 0, 0);
    Charts charts = {.text = text, .bits = learner.weights.bits};
    for (uint32_t i = 0; i < TEXT_SENTENCES; i++)
        charts.cell_starts[i + 1] = charts.size +=
            PART_CELLS(text->starts[i + 1] - text->starts[i]);
    charts.weights = random_shorts(1u << charts.bits, -SCORE_ONE, SCORE_ONE);
    buffer_write(test_task, learner.weights.table, 0, sizeof(int16_t) << charts.bits,
                 charts.weights);
    charts.chances = g_new(int32_t, 2 * charts.size);
    for (uint32_t cell = 0; cell < 2 * charts.size; cell++)
        charts.chances[cell] = (int)random_below(CERTAIN / 50);
    run_kernels(&charts, &learner);

    for (uint32_t number = 0; number < TEXT_SENTENCES; number++) {
        int length = tagged_text_sentence(text, number).length;
        for (int i = 0; i < PART_CELLS(length); i++)
            check_cell(&charts, number, i % PART_COUNT, i / PART_COUNT % length,
                       i / PART_COUNT / length);
    }
    g_autofree int32_t *zeros = g_new0(int32_t, 1u << charts.bits);
    cr_assert_arr_eq(charts.gradients, zeros, sizeof(int32_t) << charts.bits);
    g_free(charts.weights);
    g_free(charts.chances);
    g_free(charts.scores);
    g_free(charts.gradients);
}

Test(teach_parts, arcs_get_their_features_and_usual_relation)
{
    enum { BITS = 20, FEATURES = TEMPLATE_COUNT(RELATION_TEMPLATES), LABELS = FIT_LEVELS };
    g_autoptr(TaggedText) text = tagged_text_new();
    g_autoptr(Buffer) nodes = nodes_of(text);
    g_auto(Examples) examples = examples_new(test_task, text->count, FEATURES, LABELS);
    /* The fits serve as a table of usual labels. */
    launch(test_task, "teach/nodes.describe_arcs", text->count, text->device_tokens, text->count,
           text->device_starts, nodes, text->device_heads, 0u, text->count, text->device_fits,
           LABELS, BITS, examples.features, examples.biases);
    g_autofree uint32_t *features =
        buffer_download(test_task, examples.features, buffer_size(examples.features));
    g_autofree int16_t *biases =
        buffer_download(test_task, examples.biases, buffer_size(examples.biases));
    assert_task_ok();
    for (uint32_t token = 0; token < text->count; token++) {
        if (text->heads[token] == 0 || text->heads[token] == NO_HEAD)
            continue;
        uint32_t start = text->starts[text->tokens[token].sentence], expected[FEATURES];
        ReferenceSentence sentence = tagged_text_sentence(text, text->tokens[token].sentence);
        reference_relation_features(&sentence, text->heads + start, (int)(token - start), BITS,
                                    expected);
        cr_assert_arr_eq(features + token * FEATURES, expected, sizeof expected);
        uint32_t usual = text->fits[TAG_PAIR(text->tags[token].best,
                                             sentence.tags[text->heads[token] - 1].best)];
        for (uint32_t label = 0; label < LABELS; label++)
            cr_assert_eq(biases[token * LABEL_STRIDE(LABELS) + label] > 0, label == usual);
    }
}

Test(teach_parts, tags_are_gold_or_drawn_by_their_shares)
{
    enum { EPOCHS = 24 };
    g_autoptr(TaggedText) text = tagged_text_new();
    int16_t shares[MOST_TEXT_TOKENS][UPOS_COUNT] = {0};
    uint8_t gold[MOST_TEXT_TOKENS];
    for (uint32_t token = 0; token < text->count; token++) {
        shares[token][UPOS_NOUN] = WHOLE_SHARE * 3 / 4;
        shares[token][UPOS_X] = WHOLE_SHARE / 4;
        gold[token] = token == 0 ? NO_LABEL : UPOS_VERB;
    }
    g_autoptr(Buffer) device_shares = buffer_from(test_task, shares, sizeof shares);
    g_autoptr(Buffer) device_gold = buffer_from(test_task, gold, text->count);
    g_autoptr(Buffer) device_drawn = buffer_new(test_task, text->count * sizeof(Guess));
    uint32_t counts[NO_LABEL + 1] = {0}, total = EPOCHS * text->count;
    for (uint32_t epoch = 0; epoch < EPOCHS; epoch++) {
        launch(test_task, "teach/nodes.draw_tags", text->count, text->device_tokens, text->count,
               device_shares, text->device_tags, device_gold, epoch, device_drawn);
        g_autofree Guess *drawn =
            buffer_download(test_task, device_drawn, buffer_size(device_drawn));
        for (uint32_t token = 0; token < text->count; token++)
            counts[drawn[token].best]++;
    }
    assert_task_ok();
    cr_assert_eq(counts[UPOS_VERB], (total - EPOCHS) / 2);
    cr_assert_eq(counts[UPOS_VERB] + counts[UPOS_NOUN] + counts[UPOS_X], total);
    cr_assert_float_eq((double)counts[UPOS_X] / (total - counts[UPOS_VERB]), 0.25, 0.1);
}
