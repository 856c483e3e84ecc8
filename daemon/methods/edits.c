/* The methods `name`, `move`, `edits` and `unedit`. */
#include "daemon/methods/edits.h"

#include "daemon/learn/edits/class_names.h"
#include "daemon/learn/edits/editor.h"
#include "daemon/methods/common.h"
#include "daemon/text/text.h"

enum { LONGEST_NAME = 200, UNKNOWN_SHOWN = 20, EDITS_SHOWN = 20 };

static void pack_edit(Call *call, const Edit *edit)
{
    Packer *result = call->result;
    pack_map(result, NULL);
    pack_uint(result, "edit", edit->number);
    pack_string(result, "kind", edit_is_move(edit) ? "move" : "name");
    pack_string(result, "word", edit->word);
    pack_string(result, "from", edit->before);
    pack_string(result, "to", edit_is_move(edit) ? edit->class_name : edit->given_name);
    pack_string(result, "class", edit->class_name);
    pack_end(result);
}

static void pack_edits(Call *call, const Edits *edits, Page page)
{
    pack_array(call->result, "edits");
    for (uint32_t i = 0; i < page.count; i++)
        pack_edit(call, edits_at(edits, page.first + i));
    pack_end(call->result);
}

static void handle_edits(Call *call)
{
    const Edits *edits = call->model->grammar->edits;
    pack_edits(call, edits, call_page(call, edits_count(edits)));
}

/* A proposal has the classes' earlier names, and would undo the edits. */
static void commit(Call *call, Grammar *draft)
{
    call_note(call,
              draft->proposal ? "the proposed classes are dropped: run `cluster` again" : NULL);
    grammar_set_proposal(draft, NULL);
    call_commit_grammar(call, grammar_ref(draft), GRAMMAR_PUSH | GRAMMAR_FINAL);
}

static void commit_new_edits(Call *call, Editor *editor, Grammar *draft)
{
    guint earlier = edits_count(draft->edits);
    if (!editor_finish(editor))
        return;
    guint made = edits_count(draft->edits) - earlier;
    call_note_awkward_names(call, call->model->grammar->classes, draft->classes);
    pack_uint(call->result, "made", made);
    pack_edits(call, draft->edits, (Page){earlier, MIN(made, EDITS_SHOWN)});
    commit(call, draft);
}

/* How many items the two lists have; 0 after a failure. */
static size_t paired_length(Call *call, const char *first, const char *second)
{
    size_t count = value_length(value_field(call->params, first));
    size_t other = value_length(value_field(call->params, second));
    if (count == 0 || count != other)
        task_fail(call->task, ERROR_USAGE,
                  "`%s` and `%s` must have the same number of items, at least one", first, second);
    return model_needs_classes(call->task, call->model) ? count : 0;
}

static const char *item(const Call *call, const char *list, size_t index)
{
    return value_string(value_item(value_field(call->params, list), index));
}

static char *normal_name(const char *typed)
{
    return g_utf8_normalize(typed, -1, G_NORMALIZE_NFC);
}

static bool check_name(Call *call, const char *name)
{
    if (!is_class_name(name) || g_utf8_strlen(name, -1) > LONGEST_NAME)
        task_fail(call->task, ERROR_BAD_INPUT,
                  "a class's name has 1 to %d characters, without white space or control codes: "
                  "\"%s\" will not do",
                  LONGEST_NAME, name);
    if (g_str_equal(name, "_"))
        task_fail(call->task, ERROR_BAD_INPUT, "a class cannot be called _: %s",
                  class_name_drawback(name));
    return task_ok(call->task);
}

static uint32_t find_word(const Call *call, const char *spelling)
{
    g_autofree char *folded = text_fold(call->model->rules, spelling);
    return vocabulary_find(call->model->counts->vocabulary, folded);
}

/* The class of that name, or else of that word, which then goes to `word`. NO_ID for neither. */
static uint32_t find_class(Call *call, const Editor *editor, const char *name, uint32_t *word)
{
    uint32_t id = editor_find_class(editor, name);
    *word = id == NO_ID ? find_word(call, name) : NO_ID;
    return *word == NO_ID ? id : commonest_class(model_classes(call->task, call->model), *word);
}

static void name_class(Call *call, Editor *editor, size_t index, GHashTable *given)
{
    g_autofree char *typed = normal_name(item(call, "classes", index));
    g_autofree char *name = normal_name(item(call, "names", index));
    uint32_t word = NO_ID, id = find_class(call, editor, typed, &word);
    const char *earlier = g_hash_table_lookup(given, GUINT_TO_POINTER(id));
    if (id == NO_ID)
        task_fail(call->task, ERROR_UNKNOWN_NAME,
                  "unknown class \"%s\": give a name that `classes` lists, or one of its words",
                  typed);
    if (earlier && !g_str_equal(earlier, name))
        task_fail(call->task, ERROR_BAD_INPUT, "the class of \"%s\" is given two names: %s and %s",
                  typed, earlier, name);
    if (!check_name(call, name) || earlier)
        return;
    editor_name(editor, id, name, word);
    g_hash_table_insert(given, GUINT_TO_POINTER(id), g_steal_pointer(&name));
}

static void handle_name(Call *call)
{
    size_t count = paired_length(call, "classes", "names");
    if (count == 0)
        return;
    g_autoptr(Grammar) draft = grammar_copy(call->model->grammar);
    g_autoptr(Editor) editor =
        editor_new(call->task, call->model->counts->vocabulary, draft, draft->classes);
    g_autoptr(GHashTable) given = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (size_t i = 0; i < count && task_ok(call->task); i++)
        name_class(call, editor, i, given);
    commit_new_edits(call, editor, draft);
}

/* Each listed word's id, or NO_ID. A list may hold words of other corpora, but not only those. */
static uint32_t *words_to_move(Call *call, size_t count)
{
    uint32_t *words = g_new(uint32_t, count);
    size_t unknown = 0;
    pack_array(call->result, "unknown");
    for (size_t i = 0; i < count; i++) {
        words[i] = find_word(call, item(call, "words", i));
        if (words[i] == NO_ID && unknown++ < UNKNOWN_SHOWN)
            pack_string(call->result, NULL, item(call, "words", i));
    }
    pack_end(call->result);
    pack_uint(call->result, "unknown_words", unknown);
    if (unknown == count)
        call_word(call, item(call, "words", 0));
    return words;
}

/* A word that came after the grammar can be moved once the classes cover it. */
static Classes *classes_covering(Call *call, const uint32_t *words, size_t count)
{
    Classes *classes = call->model->grammar->classes;
    for (size_t i = 0; i < count; i++)
        if (words[i] != NO_ID && words[i] >= classes->word_count)
            return (Classes *)model_classes(call->task, call->model);
    return classes;
}

static uint32_t destination(Call *call, Editor *editor, const char *typed, uint32_t word)
{
    g_autofree char *name = normal_name(typed);
    bool may_open = field_bool(call->params, "new");
    uint32_t member = NO_ID;
    uint32_t id =
        may_open ? editor_find_class(editor, name) : find_class(call, editor, name, &member);
    if (id != NO_ID)
        return id;
    if (!may_open)
        task_fail(call->task, ERROR_UNKNOWN_NAME,
                  "unknown class \"%s\": --new opens a class of that name", name);
    return check_name(call, name) ? editor_open_class(editor, name, word) : NO_ID;
}

static void move_word(Call *call, Editor *editor, size_t index, uint32_t word, GHashTable *moved)
{
    uint32_t id = destination(call, editor, item(call, "classes", index), word);
    uint32_t earlier = GPOINTER_TO_UINT(g_hash_table_lookup(moved, GUINT_TO_POINTER(word))) - 1;
    if (earlier != NO_ID && earlier != id)
        task_fail(call->task, ERROR_BAD_INPUT,
                  "\"%s\" is given two classes; capitals do not make another word",
                  item(call, "words", index));
    if (!task_ok(call->task) || earlier != NO_ID)
        return;
    editor_move(editor, word, id);
    g_hash_table_insert(moved, GUINT_TO_POINTER(word), GUINT_TO_POINTER(id + 1));
}

static void handle_move(Call *call)
{
    size_t count = paired_length(call, "words", "classes");
    if (count == 0)
        return;
    g_autofree uint32_t *words = words_to_move(call, count);
    Classes *classes = classes_covering(call, words, count);
    if (!task_ok(call->task))
        return;
    g_autoptr(Grammar) draft = grammar_copy(call->model->grammar);
    g_autoptr(Editor) editor =
        editor_new(call->task, call->model->counts->vocabulary, draft, classes);
    g_autoptr(GHashTable) moved = g_hash_table_new(NULL, NULL); /* word -> 1 + class */
    for (size_t i = 0; i < count && task_ok(call->task); i++)
        if (words[i] != NO_ID)
            move_word(call, editor, i, words[i], moved);
    commit_new_edits(call, editor, draft);
}

static bool *edits_to_undo(Call *call, const Edits *edits)
{
    const Value *numbers = value_field(call->params, "edits");
    guint count = edits_count(edits);
    bool *is_undone = g_new(bool, count);
    g_autoptr(GHashTable) by_number = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < count; i++) {
        is_undone[i] = field_bool(call->params, "all") || (!numbers && i + 1 == count);
        g_hash_table_insert(by_number, g_strdup_printf("%lu", edits_at(edits, i)->number),
                            &is_undone[i]);
    }
    for (size_t i = 0; i < value_length(numbers); i++) {
        bool *wanted = g_hash_table_lookup(by_number, item(call, "edits", i));
        if (wanted)
            *wanted = true;
        else
            task_fail(call->task, ERROR_UNKNOWN_NAME,
                      "there is no edit \"%s\": `edits` lists their numbers",
                      item(call, "edits", i));
    }
    return is_undone;
}

static void handle_unedit(Call *call)
{
    const Edits *edits = call->model->grammar->edits;
    if (!edits_count(edits)) {
        task_fail(call->task, ERROR_NOT_READY, "this grammar has no edits");
        return;
    }
    g_autofree bool *is_undone = edits_to_undo(call, edits);
    g_autoptr(Grammar) draft = grammar_copy(call->model->grammar);
    g_autoptr(Editor) editor =
        editor_new(call->task, call->model->counts->vocabulary, draft, draft->classes);
    editor_undo(editor, is_undone);
    if (!editor_finish(editor))
        return;
    pack_uint(call->result, "undone", edits_count(edits) - edits_count(draft->edits));
    pack_uint(call->result, "left", edits_count(draft->edits));
    commit(call, draft);
}

void call_note_awkward_names(Call *call, const Classes *before, const Classes *after)
{
    g_autoptr(GHashTable) noted = g_hash_table_new(NULL, NULL);
    for (char **name = after->names; *name; name++) {
        const char *drawback = class_name_drawback(*name);
        if (!drawback || g_hash_table_contains(noted, drawback) ||
            classes_find(before, *name) != NO_ID)
            continue;
        g_hash_table_add(noted, (char *)drawback);
        g_autofree char *note = g_strdup_printf("a class is called %s, but %s", *name, drawback);
        call_note(call, note);
    }
}

void call_note_lost_edits(Call *call, const Grammar *before, const Grammar *after)
{
    guint lost = edits_count(before->edits) - edits_count(after->edits);
    g_autofree char *note = g_strdup_printf(
        "edits that are dropped with the classes that they were for: %u; `undo` brings them back",
        lost);
    call_note(call, lost > 0 ? note : NULL);
}

void call_note_kept_classes(Call *call, const Grammar *grammar, uint32_t asked)
{
    uint32_t count = grammar->classes->class_count;
    g_autofree char *note = g_strdup_printf(
        "there are %u classes, not %u: those that you named or moved words to are kept", count,
        asked);
    call_note(call, count > asked && edits_count(grammar->edits) ? note : NULL);
}

const Handler edits_handlers[] = {
    {"name", handle_name, LANE_JOB, HANDLER_GRAMMAR_ALONE},
    {"move", handle_move, LANE_JOB, HANDLER_GRAMMAR_ALONE},
    {"edits", handle_edits, LANE_QUERY, HANDLER_GRAMMAR_ALONE},
    {"unedit", handle_unedit, LANE_JOB, HANDLER_GRAMMAR_ALONE},
    {0},
};
