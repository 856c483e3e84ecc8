#include "tests/support/class_fixture.h"

#include <math.h>

_Static_assert((int)REFERENCE_FEATURES == (int)FEATURE_COUNT, "the reference knows each feature");

static void append_word(GString *text, uint32_t stem_count)
{
    static const char *const marks[] = {",", ".", "?", "("};
    static const char *const endings[] = {"", "s", "ed", "ing", "-up", "7"};
    if (random_below(8) == 0) {
        g_string_append(text, marks[random_below(G_N_ELEMENTS(marks))]);
        return;
    }
    uint32_t stem = (uint32_t)pow(stem_count + 1, g_rand_double(test_random)) - 1;
    g_string_append_printf(text, "%s%c%c%c%s", random_below(12) ? "" : "re",
                           (stem % 5 == 3 ? "BDKLM" : "bdklm")[stem % 4], "aeiou"[stem / 4 % 5],
                           "nprstvz"[stem / 20 % 7], endings[(stem + random_below(3)) % 6]);
}

char *spelled_text(uint32_t sentence_count, uint32_t stem_count)
{
    GString *text = g_string_new(NULL);
    for (uint32_t sentence = 0; sentence < sentence_count; sentence++) {
        for (uint32_t left = 1 + random_below(9); left > 0; left--) {
            append_word(text, stem_count);
            g_string_append_c(text, left > 1 ? ' ' : '\n');
        }
    }
    return g_string_free(text, FALSE);
}

uint32_t *download_uints(const Buffer *buffer, size_t count)
{
    uint32_t *values = buffer_download(test_task, buffer, count * sizeof *values);
    assert_task_ok();
    return values;
}

static void read_weights(ClassFixture *fixture)
{
    const WordFacts *facts = fixture->facts;
    size_t side = facts->word_count + 1, count = facts->edge_starts[facts->word_count];
    g_autofree ClassEdge *edges = buffer_download(test_task, facts->edges, count * sizeof *edges);
    fixture->words.weights = g_new0(double, side *side);
    for (const ClassEdge *edge = edges; edge < edges + count; edge++) {
        uint32_t other = CONNECTOR_SYMBOL(edge->connector);
        bool is_right = CONNECTOR_IS_RIGHT(edge->connector);
        *reference_weight(&fixture->words, is_right ? edge->word : other,
                          is_right ? other : edge->word) = edge->weight;
    }
}

ClassFixture class_fixture_new(uint32_t class_count, bool has_gaps)
{
    g_autofree char *text = spelled_text(test_size(400, 14), test_size(30, 12));
    ClassFixture fixture = {.batch = batch_of_lines(text)};
    fixture.model = model_of_batch(fixture.batch);
    fixture.facts = word_facts_new(test_task, fixture.model->counts, class_count);
    assert_task_ok();
    uint32_t word_count = fixture.facts->word_count;
    g_autofree uint32_t *classes = g_new(uint32_t, word_count);
    for (uint32_t rank = 0; rank < word_count; rank++)
        classes[rank] = has_gaps && random_below(6) == 0 ? NO_ID : random_below(class_count);
    fixture.exchange = exchange_new(test_task, fixture.facts, classes, class_count);
    assert_task_ok();
    fixture.words = (ReferenceWords){
        .word_count = word_count, .class_count = class_count, .shapes = fixture.facts->shapes};
    read_weights(&fixture);
    class_fixture_follow(&fixture);
    return fixture;
}

void class_fixture_follow(ClassFixture *fixture)
{
    ReferenceWords *words = &fixture->words;
    g_free(words->classes);
    g_free(words->values);
    words->classes = download_uints(fixture->exchange->classes, words->word_count + 1);
    words->values =
        download_uints(fixture->exchange->rows, (size_t)words->word_count * FEATURE_COUNT);
}

void class_fixture_clear(ClassFixture *fixture)
{
    g_free(fixture->words.classes);
    g_free(fixture->words.values);
    g_free(fixture->words.weights);
    exchange_free(fixture->exchange);
    word_facts_free(fixture->facts);
    model_free(fixture->model);
    batch_free(fixture->batch);
}
