/* The class topic's handlers. */
#include "daemon/learn/explore/sense_examples.h"
#include "daemon/methods/class_list.h"
#include "daemon/methods/sentences.h"
#include "daemon/text/text.h"

static void handle_classes(Call *call)
{
    const Classes *classes = model_classes(call->task, call->model);
    if (!classes)
        return;
    uint32_t groups = field_uint(call->params, "groups");
    if (groups == 0 || groups > classes->class_count)
        groups = classes->class_count;
    pack_class_list(call, call->model->counts, "classes", classes, groups, call_page(call, groups),
                    field_uint(call->params, "words"));
}

/* The class that the word gets as a sentence by itself. */
static uint32_t guess_class(Call *call, const char *spelling, const char *folded)
{
    const Counts *counts = call->model->counts;
    Batch alone = {.form_count = 1,
                   .token_count = 1,
                   .sentence_count = 1,
                   .forms = &(BatchForm){spelling, folded, 1, 1},
                   .tokens = (uint32_t[]){0},
                   .sentence_starts = (uint32_t[]){0, 1}};
    g_autoptr(Passage) passage = passage_from_batch(call->task, counts, &alone, 0, 1);
    g_autoptr(Buffer) tags = passage ? model_tag(call->task, call->model, passage) : NULL;
    return buffer_uint(call->task, tags, 0);
}

static void pack_example(Call *call, const SenseExample *example)
{
    const Counts *counts = call->model->counts;
    Packer *result = call->result;
    uint32_t length = 0;
    const uint32_t *forms = corpus_sentence_forms(counts->corpus, example->sentence, &length);
    g_autoptr(GString) text = g_string_new(NULL);
    for (uint32_t i = 0; i < length; i++)
        g_string_append(i > 0 ? g_string_append_c(text, ' ') : text,
                        counts->vocabulary->forms[forms[i]].spelling);
    pack_map(result, NULL);
    pack_uint(result, "sentence", example->sentence + 1);
    pack_uint(result, "place", example->place + 1);
    call_pack_origin(call, example->sentence);
    pack_string(result, "text", text->str);
    pack_end(result);
}

static void pack_examples(Call *call, const GArray *examples, uint32_t sense)
{
    pack_array(call->result, "examples");
    for (guint i = 0; i < examples->len; i++)
        if (g_array_index(examples, SenseExample, i).sense == sense)
            pack_example(call, &g_array_index(examples, SenseExample, i));
    pack_end(call->result);
}

/* `examples` may be NULL. */
static void pack_senses(Call *call, const WordSenses *word, const GArray *examples)
{
    char **names = call->model->grammar->classes->names;
    pack_array(call->result, "senses");
    for (uint32_t i = 0; i < sense_count(word); i++) {
        pack_map(call->result, NULL);
        pack_string(call->result, "class", names[word->senses[i].class_id]);
        pack_double(call->result, "share", word->senses[i].share);
        if (examples)
            pack_examples(call, examples, i);
        pack_end(call->result);
    }
    pack_end(call->result);
}

/* A word that the grammar does not know has the one class that it was given, if any. */
static void pack_senses_and_examples(Call *call, uint32_t word, uint32_t class_id)
{
    Model *model = call->model;
    WordSenses senses = word < model->grammar->classes->word_count
                            ? word_senses(model->grammar, model->counts->vocabulary, word)
                            : only_sense(class_id);
    uint32_t wanted = word == NO_ID ? 0 : field_uint(call->params, "examples");
    g_autoptr(GArray) examples = sense_examples_find(call->task, model, word, &senses, wanted);
    pack_senses(call, &senses, examples);
}

static void handle_class(Call *call)
{
    const char *spelling = field_string(call->params, "word");
    const Classes *classes = model_classes(call->task, call->model);
    if (!classes)
        return;
    g_autofree char *folded = text_fold(call->model->rules, spelling);
    uint32_t word = vocabulary_find(call->model->counts->vocabulary, folded);
    if (word == NO_ID && (!field_bool(call->params, "guess") || !*folded)) {
        task_fail(
            call->task, ERROR_UNKNOWN_NAME,
            "unknown word \"%s\": it is not in this model; --guess classes it by its spelling",
            spelling);
        return;
    }
    uint32_t class_id =
        word == NO_ID ? guess_class(call, spelling, folded) : commonest_class(classes, word);
    g_autofree char *path = class_id == NO_ID ? NULL : classes_path(classes, class_id);
    pack_string(call->result, "word", spelling);
    pack_bool(call->result, "known", word != NO_ID);
    pack_string(call->result, "class", class_id == NO_ID ? NULL : classes->names[class_id]);
    pack_string(call->result, "path", path);
    pack_senses_and_examples(call, word, class_id);
}

/* The words that have several senses, as ids, the commonest first. */
static GArray *words_with_senses(Task *task, const Model *model)
{
    const Vocabulary *vocabulary = model->counts->vocabulary;
    const Senses *senses = grammar_senses(model->grammar);
    const Ranking *ranking = senses ? counts_ranking(task, model->counts) : NULL;
    GArray *words = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t rank = 0; ranking && rank < vocabulary->word_count; rank++)
        if (senses_of(senses, vocabulary->words[ranking->words[rank]].hash))
            g_array_append_val(words, ranking->words[rank]);
    return words;
}

static void handle_senses(Call *call)
{
    if (!model_needs_classes(call->task, call->model))
        return;
    const Vocabulary *vocabulary = call->model->counts->vocabulary;
    g_autoptr(GArray) words = words_with_senses(call->task, call->model);
    Page page = call_page(call, words->len);
    pack_array(call->result, "words");
    for (uint32_t i = page.first; i < page.first + page.count; i++) {
        uint32_t word = g_array_index(words, uint32_t, i);
        WordSenses senses = word_senses(call->model->grammar, vocabulary, word);
        pack_map(call->result, NULL);
        pack_string(call->result, "word", vocabulary_usual_spelling(vocabulary, word));
        pack_uint(call->result, "count", vocabulary->words[word].count);
        pack_senses(call, &senses, NULL);
        pack_end(call->result);
    }
    pack_end(call->result);
}

const Handler class_handlers[] = {
    {"classes", handle_classes, LANE_QUERY, HANDLER_GRAMMAR_ALONE},
    {"class", handle_class, LANE_QUERY, HANDLER_GRAMMAR_ALONE},
    {"senses", handle_senses, LANE_QUERY, HANDLER_GRAMMAR_ALONE},
    {"tag", handle_tag, LANE_QUERY, HANDLER_GRAMMAR_ALONE | HANDLER_SHARES_LOCK | HANDLER_GATHERS},
    {0},
};
