/* The `colloc` method. */
#include <string.h>

#include "daemon/learn/explore/collocations.h"
#include "daemon/methods/common.h"

static const struct {
    const char *name, *key, *word_key;
} MEASURES[] = {
    [MEASURE_MI] = {"mi", "mi", "word_mi"},
    [MEASURE_LOG_LIKELIHOOD] = {"log-likelihood", "log_likelihood", "word_log_likelihood"},
    [MEASURE_LOG_DICE] = {"logdice", "logdice", "word_logdice"},
};

static void pack_collocation(Call *call, const Collocation *row, const CollocationQuery *query)
{
    const Counts *counts = call->model->counts;
    const Vocabulary *vocabulary = counts->vocabulary;
    Packer *result = call->result;
    uint32_t span = query->span ? query->span : counts->window;
    pack_map(result, NULL);
    pack_string(result, "left", vocabulary_usual_spelling(vocabulary, row->left));
    pack_string(result, "right", vocabulary_usual_spelling(vocabulary, row->right));
    pack_uint(result, "count", row->count);
    pack_double(result, "score", collocation_score(counts, query, row));
    for (uint32_t measure = 0; measure < G_N_ELEMENTS(MEASURES); measure++)
        pack_double(result, MEASURES[measure].key,
                    association_score(measure, counts->pairs, row->figures));
    pack_uint(result, "left_count", vocabulary->words[row->left].count);
    pack_uint(result, "right_count", vocabulary->words[row->right].count);
    for (uint32_t measure = 0; measure < G_N_ELEMENTS(MEASURES); measure++)
        pack_double(result, MEASURES[measure].word_key,
                    frequency_score(measure, counts, span, row));
    pack_end(result);
}

static uint32_t measure_named(const char *name)
{
    uint32_t measure = 0;
    while (measure + 1 < G_N_ELEMENTS(MEASURES) && strcmp(MEASURES[measure].name, name) != 0)
        measure++;
    return measure;
}

static void handle_colloc(Call *call)
{
    const Value *params = call->params;
    const char *word = field_string(params, "word"), *side = field_string(params, "side");
    CollocationQuery query = {
        .word = word ? call_word(call, word) : NO_ID,
        .sides = (strcmp(side, "right") != 0 ? SIDE_LEFT : 0) |
                 (strcmp(side, "left") != 0 ? SIDE_RIGHT : 0),
        .measure = measure_named(field_string(params, "measure")),
        .span = field_uint(params, "span"),
        .minimum_count = field_uint(params, "min_count"),
        .attracted_only = field_bool(params, "attracted"),
        .words_only = field_bool(params, "words_only"),
        .offset = field_uint(params, "offset"),
        .limit = field_uint(params, "limit"),
    };
    uint32_t total = 0;
    g_autoptr(GArray) rows = collocations_find(call->task, call->model->counts, &query, &total);
    call_page(call, total);
    pack_string(call->result, "measure", MEASURES[query.measure].name);
    if (query.span)
        pack_uint(call->result, "span", query.span);
    pack_array(call->result, "collocations");
    for (guint i = 0; i < rows->len; i++)
        pack_collocation(call, &g_array_index(rows, Collocation, i), &query);
    pack_end(call->result);
}

const Handler colloc_handlers[] = {
    {"colloc", handle_colloc, LANE_QUERY, 0},
    {0},
};
