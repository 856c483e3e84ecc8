/* The word topic's handlers: the vocabulary, pairs and examples. */
#include "daemon/learn/explore/examples.h"
#include "daemon/methods/common.h"
#include "daemon/text/text.h"
#include "proto/wire/counted.h"

enum { MOST_EXAMPLE_WORDS = 1000 };

/* NO_ID if the field is absent. */
static uint32_t optional_word(Call *call, const char *field)
{
    const char *spelling = field_string(call->params, field);
    return spelling ? call_word(call, spelling) : NO_ID;
}

static uint32_t class_wanted(Call *call, const Classes *classes, const char *name)
{
    uint32_t id = classes_find(classes, name);
    if (id == NO_ID)
        task_fail(call->task, ERROR_UNKNOWN_NAME, "unknown class \"%s\"", name);
    return id;
}

static void pack_word(Call *call, const Classes *classes, uint32_t word)
{
    const Vocabulary *vocabulary = call->model->counts->vocabulary;
    uint32_t class_id = commonest_class(classes, word);
    pack_map(call->result, NULL);
    pack_string(call->result, "word", vocabulary_usual_spelling(vocabulary, word));
    pack_string(call->result, "folded", vocabulary->words[word].spelling);
    pack_uint(call->result, "count", vocabulary->words[word].count);
    pack_string(call->result, "class", class_id == NO_ID ? NULL : classes->names[class_id]);
    pack_end(call->result);
}

static void handle_vocab(Call *call)
{
    Model *model = call->model;
    const Vocabulary *vocabulary = model->counts->vocabulary;
    const char *class_name = field_string(call->params, "class");
    const char *typed_prefix = field_string(call->params, "prefix");
    const Classes *classes =
        model->grammar->classes || class_name ? model_classes(call->task, model) : NULL;
    uint32_t class_id = class_name ? class_wanted(call, classes, class_name) : NO_ID;
    const Ranking *ranking = counts_ranking(call->task, model->counts);
    if (!ranking)
        return;

    g_autofree char *prefix = typed_prefix ? text_fold(call->model->rules, typed_prefix) : NULL;
    uint64_t least = field_uint(call->params, "min_count"), total = 0;
    uint64_t first = field_uint(call->params, "offset"),
             end = first + field_uint(call->params, "limit");
    pack_array(call->result, "words");
    for (uint32_t rank = 0; rank < vocabulary->word_count; rank++) {
        uint32_t word = ranking->words[rank];
        if ((least > 1 && vocabulary->words[word].count < least) ||
            (class_name && commonest_class(classes, word) != class_id) ||
            (prefix && !g_str_has_prefix(vocabulary->words[word].spelling, prefix)))
            continue;
        if (total >= first && total < end)
            pack_word(call, classes, word);
        total++;
    }
    pack_end(call->result);
    call_page(call, total);
}

static uint32_t word_or_none(const Call *call, const Value *spelling)
{
    g_autofree char *folded = text_fold(call->model->rules, value_string(spelling));
    return vocabulary_find(call->model->counts->vocabulary, folded);
}

static void handle_pairs(Call *call)
{
    const Value *lefts = value_field(call->params, "left");
    const Value *rights = value_field(call->params, "right");
    const PairPool *pool = call->model->counts->pairs;
    uint32_t count = value_length(lefts);
    if (count != value_length(rights)) {
        task_fail(call->task, ERROR_USAGE, "the request has %s but %s", counted(count, "left word"),
                  counted(value_length(rights), "right word"));
        return;
    }
    g_autofree uint64_t *keys = g_new(uint64_t, count);
    g_autofree PairFigures *figures = g_new(PairFigures, count);
    for (uint32_t i = 0; i < count; i++)
        keys[i] = PAIR_KEY(word_or_none(call, value_item(lefts, i)),
                           word_or_none(call, value_item(rights, i)));
    pair_pool_look_up(call->task, pool, keys, count, figures);

    pack_array(call->result, "pairs");
    for (uint32_t i = 0; i < count; i++) {
        pack_map(call->result, NULL);
        pack_object(call->result, "left", value_item(lefts, i));
        pack_object(call->result, "right", value_item(rights, i));
        pack_uint(call->result, "count", figures[i].count);
        pack_double(call->result, "mi", pair_mutual_information(pool, figures[i]));
        pack_bool(call->result, "known",
                  PAIR_LEFT(keys[i]) != NO_ID && PAIR_RIGHT(keys[i]) != NO_ID);
        pack_end(call->result);
    }
    pack_end(call->result);
}

static bool is_match(const Counts *counts, const ExampleQuery *query, const uint32_t *forms,
                     uint32_t length, uint32_t place)
{
    const Form *known = counts->vocabulary->forms;
    uint32_t word = known[forms[place]].word;
    if (query->right == NO_ID)
        return word == query->word;
    for (uint32_t gap = 1; gap <= counts->window; gap++)
        if ((word == query->word && place + gap < length &&
             known[forms[place + gap]].word == query->right) ||
            (word == query->right && gap <= place && known[forms[place - gap]].word == query->word))
            return true;
    return false;
}

/* Of a very long sentence, an example has only the words around its first match. */
static uint32_t first_shown(const Counts *counts, const ExampleQuery *query, const uint32_t *forms,
                            uint32_t length)
{
    if (length <= MOST_EXAMPLE_WORDS || query->word == NO_ID)
        return 0;
    uint32_t match = 0;
    while (match < length && !is_match(counts, query, forms, length, match))
        match++;
    return MIN(match - MIN(match, MOST_EXAMPLE_WORDS / 2), length - MOST_EXAMPLE_WORDS);
}

/* Returns whether it was cut. */
static bool pack_example(Call *call, const ExampleQuery *query, uint32_t sentence)
{
    const Counts *counts = call->model->counts;
    uint32_t length = 0;
    const uint32_t *forms = corpus_sentence_forms(counts->corpus, sentence, &length);
    g_autoptr(GString) text = g_string_new(NULL);

    pack_map(call->result, NULL);
    pack_uint(call->result, "sentence", sentence + 1);
    call_pack_origin(call, sentence);
    bool is_cut = length > MOST_EXAMPLE_WORDS;
    if (is_cut) {
        uint32_t first = first_shown(counts, query, forms, length);
        pack_uint(call->result, "sentence_words", length);
        pack_uint(call->result, "first_word", first + 1);
        forms += first;
        length = MOST_EXAMPLE_WORDS;
    }
    pack_array(call->result, "words");
    for (uint32_t i = 0; i < length; i++) {
        const char *spelling = counts->vocabulary->forms[forms[i]].spelling;
        pack_string(call->result, NULL, spelling);
        g_string_append(i > 0 ? g_string_append_c(text, ' ') : text, spelling);
    }
    pack_end(call->result);
    pack_string(call->result, "text", text->str);
    pack_array(call->result, "matches");
    for (uint32_t i = 0; i < length; i++)
        if (is_match(counts, query, forms, length, i))
            pack_uint(call->result, NULL, i + 1);
    pack_end(call->result);
    pack_end(call->result);
    return is_cut;
}

static void handle_examples(Call *call)
{
    const Value *params = call->params;
    ExampleQuery query = {
        .shortest = field_uint(params, "min_words"),
        .longest = value_field(params, "max_words") ? field_uint(params, "max_words") : UINT32_MAX,
        .offset = field_uint(params, "offset"),
        .limit = field_uint(params, "limit"),
    };
    query.word = optional_word(call, "word");
    query.right = optional_word(call, "right");
    if (query.word == NO_ID && query.right != NO_ID)
        task_fail(call->task, ERROR_USAGE, "`right` needs a `word` before it");

    uint32_t total = 0;
    g_autoptr(GArray) sentences = examples_find(call->task, call->model->counts, &query, &total);
    call_page(call, total);
    pack_array(call->result, "examples");
    bool is_any_cut = false;
    for (guint i = 0; i < sentences->len && task_ok(call->task); i++)
        is_any_cut |= pack_example(call, &query, g_array_index(sentences, uint32_t, i));
    pack_end(call->result);
    g_autofree char *note = g_strdup_printf(
        "of a longer sentence, %d words around its first match are shown", MOST_EXAMPLE_WORDS);
    if (is_any_cut)
        call_note(call, note);
}

const Handler word_handlers[] = {
    {"vocab", handle_vocab, LANE_QUERY, HANDLER_GRAMMAR_ALONE},
    {"pairs", handle_pairs, LANE_QUERY, 0},
    {"examples", handle_examples, LANE_QUERY, HANDLER_READS_TEXT},
    {0},
};
