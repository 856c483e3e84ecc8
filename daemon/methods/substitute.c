/* The `substitute` method: applies the proposed classes, or a user's. */
#include <string.h>

#include "daemon/learn/edits/class_names.h"
#include "daemon/learn/edits/editor.h"
#include "daemon/learn/substitution.h"
#include "daemon/methods/common.h"
#include "daemon/methods/edits.h"
#include "daemon/methods/learning.h"
#include "daemon/methods/teach.h"
#include "daemon/text/text.h"
#include "proto/wire/counted.h"

enum { UNKNOWN_SHOWN = 20 };

/* A user's classes, as they are read. */
typedef struct {
    uint32_t *word_classes; /* at first, the line that gives each word its class */
    GPtrArray *names, *unknown;
    GHashTable *numbers; /* name -> class */
    uint32_t listed, conflicts, namesakes;
    const TextRules *rules;
} GivenClasses;

static uint32_t class_named(GivenClasses *given, const char *name)
{
    if (!g_hash_table_contains(given->numbers, name)) {
        g_hash_table_insert(given->numbers, (char *)name, GUINT_TO_POINTER(given->names->len));
        g_ptr_array_add(given->names, (char *)name);
    }
    return GPOINTER_TO_UINT(g_hash_table_lookup(given->numbers, name));
}

/* Tools that keep case list "The" and "the" apart. The usual spelling's class then counts. */
static void choose_line(GivenClasses *given, const Vocabulary *vocabulary, const Value *words,
                        const Value *names, uint32_t line)
{
    const char *spelling = value_string(value_item(words, line));
    g_autofree char *folded = text_fold(given->rules, spelling);
    uint32_t word = vocabulary_find(vocabulary, folded);
    if (word == NO_ID) {
        g_ptr_array_add(given->unknown, (char *)spelling);
        return;
    }
    uint32_t earlier = given->word_classes[word];
    given->listed += earlier == NO_ID;
    given->conflicts += earlier != NO_ID && strcmp(value_string(value_item(names, earlier)),
                                                   value_string(value_item(names, line))) != 0;
    if (earlier == NO_ID || strcmp(spelling, vocabulary_usual_spelling(vocabulary, word)) == 0)
        given->word_classes[word] = line;
}

/* A word that stays itself would share its symbol's name with a class, as in a map of lemmas. */
static void join_namesakes(GivenClasses *given, const Vocabulary *vocabulary, const Value *words,
                           const Value *names)
{
    for (uint32_t line = 0; line < value_length(words); line++) {
        uint32_t namesake = vocabulary_find(vocabulary, value_string(value_item(names, line)));
        if (namesake == NO_ID || given->word_classes[namesake] != NO_ID)
            continue;
        g_autofree char *folded = text_fold(given->rules, value_string(value_item(words, line)));
        if (vocabulary_find(vocabulary, folded) == NO_ID)
            continue;
        given->word_classes[namesake] = line;
        given->namesakes++;
    }
}

static void report_given(Call *call, const GivenClasses *given)
{
    pack_uint(call->result, "unknown_words", given->unknown->len);
    pack_array(call->result, "unknown");
    for (guint i = 0; i < MIN(given->unknown->len, UNKNOWN_SHOWN); i++)
        pack_string(call->result, NULL, given->unknown->pdata[i]);
    pack_end(call->result);
    g_autofree char *conflicts = g_strdup_printf(
        "a word has a second class in %s; the class of its usual spelling was taken",
        counted(given->conflicts, "place"));
    g_autofree char *namesakes = g_strdup_printf(
        "words that are not listed, but have a class's name, and joined it: %u", given->namesakes);
    call_note(call, given->conflicts ? conflicts : NULL);
    call_note(call, given->namesakes ? namesakes : NULL);
}

/* A file that lists under half of the classed words is more likely meant as a correction. */
static void note_replacement(Call *call, const Classes *standing, uint32_t listed)
{
    uint32_t classed = 0;
    for (uint32_t word = 0; standing && word < standing->word_count; word++)
        classed += standing->word_classes[word] != NO_ID;
    if (!standing || 2 * (uint64_t)listed >= classed)
        return;
    g_autofree char *note = g_strdup_printf(
        "the file covers only %u of the %u words that have a class, yet it replaces all the "
        "classes (%u). To correct some words and keep the rest, run `substitute --undo`, and then "
        "`move --file FILE`",
        listed, classed, standing->class_count);
    call_note(call, note);
}

static Classes *given_classes(Call *call, const Counts *counts, const Value *words,
                              const Value *names)
{
    const Vocabulary *vocabulary = counts->vocabulary;
    if (value_length(words) != value_length(names))
        task_fail(call->task, ERROR_USAGE, "the request has %s but %s",
                  counted(value_length(words), "word"), counted(value_length(names), "name"));
    for (size_t i = 0; i < value_length(names); i++)
        if (!is_class_name(value_string(value_item(names, i))))
            task_fail(call->task, ERROR_BAD_INPUT,
                      "the class name \"%s\" is empty, or has white space or control codes",
                      value_string(value_item(names, i)));
    if (!task_ok(call->task))
        return NULL;

    g_autofree uint32_t *word_classes = g_new(uint32_t, vocabulary->word_count);
    g_autoptr(GPtrArray) class_names = g_ptr_array_new(), unknown = g_ptr_array_new();
    g_autoptr(GHashTable) numbers = g_hash_table_new(g_str_hash, g_str_equal);
    GivenClasses given = {word_classes, class_names, unknown, numbers, 0, 0, 0, call->model->rules};
    memset(word_classes, 0xff, vocabulary->word_count * sizeof *word_classes);
    for (uint32_t line = 0; line < value_length(words); line++)
        choose_line(&given, vocabulary, words, names, line);
    bool complete = field_bool(call->params, "complete");
    if (!complete)
        join_namesakes(&given, vocabulary, words, names);
    if (given.listed == 0)
        task_fail(call->task, ERROR_UNKNOWN_NAME, "none of the %zu words given is in this model",
                  value_length(words));

    /* Numbered by their commonest words, the classes do not depend on the order of the lines. */
    const Ranking *ranking = counts_ranking(call->task, counts);
    if (!ranking)
        return NULL;
    for (uint32_t rank = 0; rank < vocabulary->word_count; rank++) {
        uint32_t *entry = &word_classes[ranking->words[rank]];
        if (*entry != NO_ID)
            *entry = class_named(&given, value_string(value_item(names, *entry)));
    }
    report_given(call, &given);
    note_replacement(call, call->model->grammar->classes, given.listed);
    complete |= given.listed + given.namesakes == vocabulary->word_count;
    return classes_from_map(call->task, counts, word_classes, class_names->len,
                            (const char *const *)class_names->pdata, complete);
}

static Classes *classes_to_substitute(Call *call, const Model *snapshot)
{
    const Value *words = value_field(call->params, "words");
    const Value *names = value_field(call->params, "names");
    Classes *proposal = snapshot->grammar->proposal;
    if (words || names)
        return given_classes(call, snapshot->counts, words, names);
    if (proposal)
        return classes_extend(call->task, snapshot->counts, proposal);
    task_fail(call->task, ERROR_NOT_READY,
              "no classes are proposed: run `cluster` first, or give a file of classes");
    return NULL;
}

/* The parses stay as they are. */
void handle_substitute(Call *call)
{
    Task *task = call->task;
    g_autoptr(Model) before = model_snapshot(call->model, NULL, true);
    g_autoptr(Classes) classes = call_needs_text(call) ? classes_to_substitute(call, before) : NULL;
    const SectionPool *of_words = model_sections(task, before);
    if (!classes || !of_words)
        return;
    g_autoptr(Grammar) grammar = grammar_copy(before->grammar);
    grammar_set_classes(grammar, classes);
    grammar_set_proposal(grammar, NULL);
    if (value_field(call->params, "words"))
        grammar_set_edits(grammar, NULL);
    grammar_keep_edits(task, before->counts->vocabulary, before->grammar, grammar);
    call_note_lost_edits(call, before->grammar, grammar);
    call_note_awkward_names(call, before->grammar->classes, classes);
    grammar->has_given_classes = true;
    grammar->section_count = of_words->count;
    call_teach_again(call, grammar);
    g_autoptr(Model) after = model_snapshot(before, grammar, true);
    const SectionPool *sections = model_class_sections(task, after);
    const PairPool *pairs = model_class_pairs(task, after);
    if (!sections || !pairs)
        return;

    uint32_t word_pairs = before->counts->pairs->table.distinct;
    uint64_t word_sections = of_words->count;
    pack_uint(call->result, "classes", grammar->classes->class_count);
    pack_uint(call->result, "words_changed",
              classes_words_moved(before->grammar->classes, grammar->classes));
    pack_uint(call->result, "pairs_before", word_pairs);
    pack_uint(call->result, "pairs_after", pairs->table.distinct);
    pack_uint(call->result, "pairs_merged", word_pairs - pairs->table.distinct);
    pack_uint(call->result, "pair_total", pairs->total);
    pack_uint(call->result, "sections_before", word_sections);
    pack_uint(call->result, "sections_after", sections->count);
    pack_uint(call->result, "sections_merged", word_sections - sections->count);
    pack_uint(call->result, "section_total", sections->total);
    call_commit_grammar(call, grammar_copy(grammar), GRAMMAR_PUSH | GRAMMAR_FINAL);
}
