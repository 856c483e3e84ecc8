/* The kernels that describe, survey and score tokens, and fit the score table. */
#include <math.h>

#include "daemon/learn/links/internal.h"
#include "daemon/learn/links/survey.h"
#include "tests/reference/link_table.h"
#include "tests/support/random_corpus.h"

DEVICE_SUITE(link_table);

enum { CLASSES = 11, GROUPS = 6, COMMON = 3, TAGS = GROUPS + COMMON, WORDS = 40 };

/* Random text with random classes, tags and weights. */
typedef struct {
    Batch *batch;
    Model *model;
    Passage *passage;
    LinkModel *links;
    Classes classes; /* only each word's commonest class */
    Buffer *token_classes;
    uint32_t *words, *tags;
    uint8_t *marks;
} Scene;

static void append_sentence(GString *text, uint32_t length, uint32_t marks_in_ten)
{
    static const char *const marks[] = {",", ".", "(", ")", "\"", "-", "``"};
    for (uint32_t i = 0; i < length; i++) {
        if (random_below(10) < marks_in_ten)
            g_string_append(text, marks[random_below(G_N_ELEMENTS(marks))]);
        else
            g_string_append_printf(text, "w%u", random_below(1 + random_below(WORDS)));
        g_string_append_c(text, i + 1 < length ? ' ' : '\n');
    }
}

static LinkModel *random_link_model(const Vocabulary *vocabulary)
{
    LinkModel *links = link_model_new();
    links->tags = (TagSet){CLASSES, GROUPS, COMMON, .groups = g_new(uint32_t, CLASSES)};
    for (uint32_t i = 0; i < CLASSES; i++)
        links->tags.groups[i] = random_below(GROUPS);
    for (uint32_t i = 0; i < COMMON; i++)
        links->tags.common_hashes[i] = vocabulary->words[i * 2].hash;
    for (uint32_t i = 0; i < TAGS; i++)
        links->tags.roles[i] = random_below(2) ? ROLE_CONTENT : 0;
    links->table = g_malloc(link_model_table_bytes(links));
    for (uint32_t i = 0; i < TABLE_SIZE(TAGS); i++)
        links->table[i] = (int16_t)((int)random_below(2000) - 1000);
    links->device_table = buffer_from(test_task, links->table, link_model_table_bytes(links));
    return links;
}

static Scene *scene_new(uint32_t longest)
{
    g_autoptr(GString) text = g_string_new(NULL);
    append_sentence(text, longest, 0);
    append_sentence(text, 3, 10);
    append_sentence(text, test_size(longest, 9), 2);
    for (uint32_t i = 0; i < test_size(200, 4); i++)
        append_sentence(text, 1 + random_below(test_size(70, 10)), random_below(6));

    Scene *scene = g_new0(Scene, 1);
    scene->batch = batch_of_lines(text->str);
    scene->model = model_of_batch(scene->batch);
    const Counts *counts = scene->model->counts;
    scene->passage = passage_from_corpus(test_task, counts, 0, scene->batch->sentence_count);
    scene->links = random_link_model(counts->vocabulary);
    scene->words = batch_word_ids(scene->batch, counts);
    assert_task_ok();

    uint32_t word_count = counts->vocabulary->word_count;
    g_autofree uint32_t *commonest = g_new(uint32_t, word_count);
    for (uint32_t word = 0; word < word_count; word++)
        commonest[word] = random_below(CLASSES);
    scene->classes = (Classes){
        .class_count = CLASSES,
        .word_count = word_count,
        .device_word_classes = buffer_from(test_task, commonest, word_count * sizeof *commonest)};

    uint32_t count = scene->batch->token_count;
    g_autofree uint32_t *classes = g_new(uint32_t, count);
    scene->marks = buffer_download(test_task, scene->passage->marks, count);
    scene->tags = g_new(uint32_t, count);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t word = scene->words[i];
        classes[i] = random_below(3) ? commonest[word] : random_below(CLASSES);
        bool is_own_tag = word % 2 == 0 && word / 2 < COMMON && classes[i] == commonest[word];
        scene->tags[i] = is_own_tag ? GROUPS + word / 2 : scene->links->tags.groups[classes[i]];
    }
    scene->token_classes = buffer_from(test_task, classes, count * sizeof *classes);
    return scene;
}

static void scene_free(Scene *scene)
{
    link_model_unref(scene->links);
    buffer_free(scene->classes.device_word_classes);
    buffer_free(scene->token_classes);
    passage_free(scene->passage);
    model_free(scene->model);
    batch_free(scene->batch);
    g_free(scene->words);
    g_free(scene->tags);
    g_free(scene->marks);
    g_free(scene);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scene, scene_free)

static TaggedSentence sentence_of(const Scene *scene, uint32_t index)
{
    uint32_t start = scene->passage->host_starts[index];
    return (TaggedSentence){(int)passage_length(scene->passage, index), scene->marks + start,
                            scene->tags + start, scene->links->tags.roles, TAGS};
}

static Spans *spans_of(const Scene *scene)
{
    Spans *spans = spans_new(test_task, scene->passage);
    g_autoptr(Buffer) tokens =
        tag_set_describe(test_task, &scene->links->tags, scene->model->counts, &scene->classes,
                         scene->passage, scene->token_classes);
    assert_task_ok();
    spans_describe(test_task, spans, tokens);
    return spans;
}

static bool score_is_right(const TaggedSentence *sentence, int left, int right, int score,
                           const int16_t *table)
{
    bool left_is_word = reference_is_word(sentence, left);
    bool right_is_word = reference_is_word(sentence, right);
    if (left_is_word && right_is_word)
        return fabs((double)score / SCORE_ONE - reference_odds(sentence, left, right, table)) <
               2e-3;
    bool is_tied = (!left_is_word && reference_mark_head(sentence, left) == right) ||
                   (!right_is_word && reference_mark_head(sentence, right) == left);
    return is_tied ? score >= MAX_SCORE / 2 : score <= -MAX_SCORE / 2;
}

Test(link_table, scores_agree_with_the_reference)
{
    for (uint32_t excess = 0; excess < 2; excess++) {
        g_autoptr(Scene) scene =
            scene_new(excess ? MAX_PARSE_WORDS + 1 : test_size(MAX_PARSE_WORDS, 20));
        g_autoptr(Chart) chart = chart_new(test_task, scene->passage);
        link_model_score(test_task, scene->links, scene->model->counts, &scene->classes,
                         scene->token_classes, chart);
        assert_task_ok();
        g_autofree int *scores =
            buffer_download(test_task, chart->scores, chart->cell_count * sizeof(int));

        uint32_t cell = 0;
        for (uint32_t index = 0; index < scene->passage->sentence_count; index++) {
            TaggedSentence sentence = sentence_of(scene, index);
            int length = sentence.length > (int)MAX_PARSE_WORDS ? 0 : sentence.length;
            for (int width = 0; width < length; width++)
                for (int left = 0; left + width < length; left++, cell++)
                    if (!score_is_right(&sentence, left, left + width, scores[cell],
                                        scene->links->table))
                        cr_assert_fail("sentence %u, link %d to %d", index, left, left + width);
        }
        cr_assert_eq(cell, chart->cell_count);
    }
}

Test(link_table, spans_hold_every_word_once_and_end_at_breaks)
{
    g_autoptr(GString) text = g_string_new(". . .\n");
    for (uint32_t i = 1; i <= 100; i++)
        g_string_append(text, i == 10 || i == 20 ? "w , " : i == 25 ? "w - " : "w ");
    g_string_append(text, ".\n( w )\n");
    g_autoptr(Batch) batch = batch_of_lines(text->str);
    g_autoptr(Model) model = model_of_batch(batch);
    g_autoptr(Passage) passage = passage_from_corpus(test_task, model->counts, 0, 3);
    g_autoptr(Spans) spans = spans_new(test_task, passage);
    assert_task_ok();

    const uint32_t wanted[] = {0, 20, 52, 84, 100, 101};
    cr_assert_eq(spans->span_count + 1, G_N_ELEMENTS(wanted));
    g_autofree uint32_t *starts = buffer_download(test_task, spans->starts, sizeof wanted);
    cr_assert_arr_eq(starts, wanted, sizeof wanted);
    cr_assert_eq(buffer_uint(test_task, spans->places, 100), passage->token_count - 2);
}

static void survey_sentence(const TaggedSentence *sentence, Survey *survey)
{
    for (int token = 0; token < sentence->length; token++) {
        if (!reference_is_word(sentence, token))
            continue;
        uint32_t tag = sentence->tags[token];
        survey->ends.first[tag] += reference_words_within(sentence, 0, token) == 0;
        survey->ends.last[tag] += reference_words_within(sentence, token, sentence->length) == 1;
        ++*survey_context(survey, tag, reference_neighbour(sentence, token, -1),
                          reference_neighbour(sentence, token, 1));
        for (int other = token + 1; other < sentence->length; other++)
            survey->near_pairs[tag * TAGS + sentence->tags[other]] +=
                reference_is_word(sentence, other) &&
                reference_words_within(sentence, 0, token) > 0 &&
                reference_words_within(sentence, token, other) <= 4 &&
                reference_breaks_within(sentence, token, other) == 0;
    }
}

Test(link_table, the_survey_agrees_with_a_plain_count)
{
    g_autoptr(Scene) scene = scene_new(test_size(MAX_PARSE_WORDS, 40));
    const Vocabulary *vocabulary = scene->model->counts->vocabulary;
    g_autoptr(Spans) spans = spans_of(scene);
    g_autoptr(Survey) survey = survey_take(test_task, spans, TAGS, vocabulary->word_count);
    assert_task_ok();

    uint32_t contexts[TAGS * (TAGS + 1) * (TAGS + 1)] = {0}, near_pairs[TAGS * TAGS] = {0};
    Survey wanted = {.tag_count = TAGS, .contexts = contexts, .near_pairs = near_pairs};
    for (uint32_t index = 0; index < scene->passage->sentence_count; index++) {
        TaggedSentence sentence = sentence_of(scene, index);
        survey_sentence(&sentence, &wanted);
    }
    cr_assert_arr_eq(survey->contexts, contexts, sizeof contexts);
    cr_assert_arr_eq(survey->near_pairs, near_pairs, sizeof near_pairs);
    cr_assert_arr_eq(&survey->ends, &wanted.ends, sizeof wanted.ends);

    double bits[TAGS] = {0};
    for (uint32_t i = 0; i < scene->batch->token_count; i++)
        if (!(scene->marks[i] & MARK_PUNCTUATION))
            bits[scene->tags[i]] += log2((double)vocabulary->words[scene->words[i]].count);
    for (uint32_t tag = 0; tag < TAGS; tag++)
        cr_assert_float_eq((double)survey->log_counts[tag] / 65536, bits[tag], 0.1);
}

typedef struct {
    double slope, curvature;
    uint32_t cells;
} Sum;

/* `places` are the tokens of one span, and `votes` its cells, from two voters. */
static void sum_span(const Scene *scene, const uint32_t *places, uint32_t length,
                     const uint32_t *votes, Sum *sums)
{
    uint32_t index = 0;
    while (scene->passage->host_starts[index + 1] <= places[0])
        index++;
    TaggedSentence sentence = sentence_of(scene, index);
    uint32_t start = scene->passage->host_starts[index];
    for (uint32_t width = 0; width < length; width++) {
        for (uint32_t word = 0; word + width < length; word++) {
            int left = (int)(places[word] - start), right = (int)(places[word + width] - start);
            double odds = exp2(reference_odds(&sentence, left, right, scene->links->table));
            double chance = odds / (1 + odds), wanted = *votes++ / (2.0 * CHANCE_ONE);
            int entries[REFERENCE_FEATURES];
            for (int i = reference_entries(&sentence, left, right, entries); i-- > 0;) {
                sums[entries[i]].slope += wanted - chance;
                sums[entries[i]].curvature += chance * (1 - chance);
                sums[entries[i]].cells++;
            }
        }
    }
}

Test(link_table, a_step_of_fitting_agrees_with_the_reference)
{
    enum { SIZE = TABLE_SIZE(TAGS) };
    g_autoptr(Scene) scene = scene_new(test_size(MAX_PARSE_WORDS, 12));
    g_autoptr(Spans) spans = spans_of(scene);
    uint32_t count = spans->span_count, first = count - 2, taken = count - 1;
    g_autofree uint32_t *votes = g_new(uint32_t, spans->cell_count);
    for (uint32_t cell = 0; cell < spans->cell_count; cell++)
        votes[cell] = random_below(1 + random_below(2 * CHANCE_ONE));
    g_autoptr(Buffer) device_votes = buffer_from(test_task, votes, spans->cell_count * 4UL);
    g_autoptr(Buffer) sums = buffer_zeroed(test_task, SIZE * sizeof(uint64_t));
    g_autoptr(Buffer) evidence = buffer_new(test_task, SIZE * sizeof(float));
    buffer_fill(test_task, evidence, 0, SIZE * sizeof(float), 0x40400000); /* 3.0f */
    Buffer *table = scene->links->device_table;
    launch(test_task, "links/fit.measure", taken * SENTENCE_LANES, spans->tokens, spans->starts,
           spans->cell_starts, first, taken, count, device_votes, 2U, table, TAGS + 1, sums);
    launch(test_task, "links/fit.step_weights", SIZE, sums, evidence, table, (uint32_t)SIZE);
    g_autofree int16_t *stepped = buffer_download(test_task, table, SIZE * sizeof(int16_t));
    g_autofree uint64_t *left = buffer_download(test_task, sums, SIZE * sizeof(uint64_t));
    g_autofree uint32_t *places =
        buffer_download(test_task, spans->places, spans->word_count * 4UL);
    g_autofree uint32_t *starts = buffer_download(test_task, spans->starts, (count + 1) * 4UL);
    g_autofree uint32_t *cells = buffer_download(test_task, spans->cell_starts, (count + 1) * 4UL);
    assert_task_ok();

    g_autofree Sum *wanted = g_new0(Sum, SIZE);
    for (uint32_t turn = 0; turn < taken; turn++) {
        uint32_t span = (first + turn) % count;
        sum_span(scene, places + starts[span], starts[span + 1] - starts[span], votes + cells[span],
                 wanted);
    }
    for (uint32_t i = 0; i < SIZE; i++) {
        Sum sum = wanted[i];
        double nats = 0.2 * sum.slope / (sqrt((3 + sum.curvature) * sum.curvature) + 1);
        double change = CLAMP(nats, -1, 1) / log(2) * WEIGHT_ONE;
        double slack = sum.cells ? 1 + 0.01 * fabs(change) : 0;
        if (fabs(stepped[i] - scene->links->table[i] - change) > slack || left[i] != 0)
            cr_assert_fail("weight %u moved by %d, not %f", i, stepped[i] - scene->links->table[i],
                           change);
    }
}
