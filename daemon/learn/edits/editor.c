/* An editor works on a copy of the map and the names. Classes keep their numbers, and new ones come
 * last, so the link model, the senses and what was taught all stay valid. While it works, the edits
 * call each class by its label: the name that it had at the start. So classes can swap names. */
#include "daemon/learn/edits/editor.h"

#include <string.h>

struct Editor {
    Task *task;
    const Vocabulary *vocabulary;
    Grammar *draft;
    Classes *classes;
    Edits *edits;
    uint32_t *map;
    GPtrArray *labels, *names; /* for each class */
    GArray *origins;           /* uint32_t for each class: itself, or the one that it came out of */
    GHashTable *ids;           /* label -> 1 + class */
};

static uint32_t add_class(Editor *editor, const char *name, uint32_t origin)
{
    char *label = g_strdup(name);
    g_ptr_array_add(editor->labels, label);
    g_ptr_array_add(editor->names, g_strdup(name));
    g_array_append_val(editor->origins, origin);
    g_hash_table_insert(editor->ids, label, GUINT_TO_POINTER(editor->labels->len));
    return editor->labels->len - 1;
}

Editor *editor_new(Task *task, const Vocabulary *vocabulary, Grammar *draft, Classes *classes)
{
    const Edits *earlier = draft->edits;
    Editor *editor = g_new(Editor, 1);
    *editor = (Editor){
        .task = task,
        .vocabulary = vocabulary,
        .draft = draft,
        .classes = classes_ref(classes),
        .edits = edits_new(earlier ? earlier->last_number : 0,
                           edits_count(earlier) ? earlier->first_opened : classes->class_count),
        .map = g_memdup2(classes->word_classes, classes->word_count * sizeof(uint32_t)),
        .labels = g_ptr_array_new_with_free_func(g_free),
        .names = g_ptr_array_new_with_free_func(g_free),
        .origins = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
        .ids = g_hash_table_new(g_str_hash, g_str_equal),
    };
    for (uint32_t id = 0; id < classes->class_count; id++)
        add_class(editor, classes->names[id], id);
    for (guint i = 0; i < edits_count(earlier); i++)
        edits_add(editor->edits, *edits_at(earlier, i));
    return editor;
}

void editor_free(Editor *editor)
{
    classes_unref(editor->classes);
    edits_unref(editor->edits);
    g_free(editor->map);
    g_hash_table_unref(editor->ids);
    g_ptr_array_unref(editor->labels);
    g_ptr_array_unref(editor->names);
    g_array_unref(editor->origins);
    g_free(editor);
}

uint32_t editor_find_class(const Editor *editor, const char *name)
{
    return name ? GPOINTER_TO_UINT(g_hash_table_lookup(editor->ids, name)) - 1 : NO_ID;
}

uint32_t editor_open_class(Editor *editor, const char *name, uint32_t word)
{
    uint32_t origin = commonest_class(editor->classes, word);
    return add_class(editor, name, origin == NO_ID ? 0 : origin);
}

static void set_text(char **place, const char *text)
{
    g_autofree char *earlier = *place;
    *place = g_strdup(text);
}

static void record(Editor *editor, uint32_t word, Edit edit)
{
    edit.number = ++editor->edits->last_number;
    edit.word = word == NO_ID ? NULL : (char *)editor->vocabulary->words[word].spelling;
    edits_add(editor->edits, edit);
}

void editor_name(Editor *editor, uint32_t class_id, const char *name, uint32_t word)
{
    char **current = (char **)&editor->names->pdata[class_id];
    record(editor, word,
           (Edit){.class_name = editor->labels->pdata[class_id],
                  .given_name = (char *)name,
                  .before = *current});
    set_text(current, name);
}

void editor_move(Editor *editor, uint32_t word, uint32_t class_id)
{
    uint32_t before = editor->map[word];
    record(editor, word,
           (Edit){.class_name = editor->labels->pdata[class_id],
                  .before = before == NO_ID ? NULL : editor->labels->pdata[before]});
    editor->map[word] = class_id;
}

/* NO_ID unless the classes cover it. Takes NULL. */
static uint32_t classed_word(const Vocabulary *vocabulary, const Classes *classes,
                             const char *folded)
{
    uint32_t word = folded ? vocabulary_find(vocabulary, folded) : NO_ID;
    return word < classes->word_count ? word : NO_ID;
}

/* A word with senses returns to its commonest. One whose earlier class has gone stays where it is,
 * for learning to place. */
static void move_back(Editor *editor, const Edit *edit, const Senses *all_senses)
{
    uint32_t word = classed_word(editor->vocabulary, editor->classes, edit->word);
    if (word == NO_ID)
        return;
    const WordSenses *several = senses_of(all_senses, editor->vocabulary->words[word].hash);
    uint32_t home = editor_find_class(editor, edit->before);
    if (several)
        editor->map[word] = several->senses[0].class_id;
    else if (home != NO_ID || editor->classes->is_partial)
        editor->map[word] = home;
}

static void name_back(Editor *editor, const Edit *edit)
{
    uint32_t id = editor_find_class(editor, edit->class_name);
    if (id != NO_ID)
        set_text((char **)&editor->names->pdata[id], edit->before);
}

static void close_empty_classes(Editor *editor)
{
    uint32_t needed = MAX(editor->edits->first_opened, 1);
    for (uint32_t word = 0; word < editor->classes->word_count; word++)
        if (editor->map[word] != NO_ID)
            needed = MAX(needed, editor->map[word] + 1);
    for (guint i = 0; i < edits_count(editor->edits); i++)
        needed = MAX(needed, editor_find_class(editor, edits_at(editor->edits, i)->class_name) + 1);
    g_array_set_size(editor->origins, MIN(needed, editor->origins->len));
}

static void drop_edits(Editor *editor, const bool *is_dropped)
{
    g_autoptr(Edits) all = editor->edits;
    editor->edits = edits_new(all->last_number, all->first_opened);
    for (guint i = 0; i < edits_count(all); i++)
        if (!is_dropped[i])
            edits_add(editor->edits, *edits_at(all, i));
}

/* An edit that a later one has overruled changes nothing now: that one takes over its `before`. */
void editor_undo(Editor *editor, const bool *is_undone)
{
    g_autoptr(Senses) all_senses =
        senses_silencing(editor->task, grammar_senses(editor->draft), NULL);
    g_autoptr(GHashTable) later_moves = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) later_names = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = edits_count(editor->edits); i-- > 0;) {
        Edit *edit = edits_at(editor->edits, i);
        GHashTable *later_edits = edit_is_move(edit) ? later_moves : later_names;
        char *subject = edit_is_move(edit) ? edit->word : edit->class_name;
        Edit *later = g_hash_table_lookup(later_edits, subject);
        if (!is_undone[i])
            g_hash_table_insert(later_edits, subject, edit);
        else if (later)
            set_text(&later->before, edit->before);
        else if (edit_is_move(edit))
            move_back(editor, edit, all_senses);
        else
            name_back(editor, edit);
    }
    drop_edits(editor, is_undone);
    close_empty_classes(editor);
}

/* A word that a partial map leaves out is a symbol beside the classes. */
static bool is_unclassed_word(const Editor *editor, const char *name)
{
    uint32_t word = vocabulary_find(editor->vocabulary, name);
    return editor->classes->is_partial && word != NO_ID &&
           (word >= editor->classes->word_count || editor->map[word] == NO_ID);
}

static void check_names(const Editor *editor)
{
    g_autoptr(GHashTable) owners = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint id = 0; id < editor->origins->len; id++) {
        char *name = editor->names->pdata[id], *label = editor->labels->pdata[id];
        const char *owner = g_hash_table_lookup(owners, name);
        if (owner)
            task_fail(editor->task, ERROR_BAD_INPUT,
                      "the classes %s and %s cannot both be called %s: rename one, or `move` its "
                      "words to the other",
                      owner, label, name);
        if (is_unclassed_word(editor, name) && classes_find(editor->classes, name) == NO_ID)
            task_fail(editor->task, ERROR_BAD_INPUT,
                      "a class cannot be called %s: that is a word that stands for itself", name);
        g_hash_table_insert(owners, name, label);
    }
}

static void spell_as_now(const Editor *editor, char **label)
{
    uint32_t id = editor_find_class(editor, *label);
    if (id != NO_ID)
        set_text(label, editor->names->pdata[id]);
}

static bool has_same_classes(const Editor *editor)
{
    const Classes *classes = editor->classes;
    bool is_same =
        editor->origins->len == classes->class_count &&
        memcmp(editor->map, classes->word_classes, classes->word_count * sizeof(uint32_t)) == 0;
    for (uint32_t id = 0; is_same && id < classes->class_count; id++)
        is_same = g_str_equal(editor->names->pdata[id], classes->names[id]);
    return is_same;
}

/* After a `substitute` the linker has classes of its own, which edits leave alone. */
static void put_classes(const Editor *editor, Classes *classes)
{
    Grammar *draft = editor->draft;
    Linker linker = draft->linker;
    if (linker.classes == draft->classes) {
        g_autoptr(GArray) moved = edits_moved_hashes(editor->edits);
        g_autoptr(Senses) senses = senses_silencing(editor->task, linker.senses, moved);
        g_autoptr(LinkModel) model = link_model_with_classes(
            linker.model, (const uint32_t *)editor->origins->data, classes->class_count);
        if (!senses_fit(senses, classes))
            task_fail(editor->task, ERROR_STORE, "the stored edits do not fit the senses");
        grammar_set_linker(draft,
                           (Linker){linker.parser, linker.distance_weight, classes, model, senses});
    }
    grammar_set_classes(draft, classes);
}

bool editor_finish(Editor *editor)
{
    check_names(editor);
    if (!task_ok(editor->task))
        return false;
    ClassChange change = {editor->origins->len, (const char *const *)editor->names->pdata,
                          (const uint32_t *)editor->origins->data, editor->map};
    g_autoptr(Classes) classes = has_same_classes(editor)
                                     ? classes_ref(editor->classes)
                                     : classes_edited(editor->task, editor->classes, &change);
    if (!classes)
        return false;
    for (guint i = 0; i < edits_count(editor->edits); i++) {
        Edit *edit = edits_at(editor->edits, i);
        spell_as_now(editor, &edit->class_name);
        if (edit_is_move(edit))
            spell_as_now(editor, &edit->before);
    }
    put_classes(editor, classes);
    grammar_set_edits(editor->draft, editor->edits);
    return task_ok(editor->task);
}

/* ---- Learning. */

static bool is_commoner(const Vocabulary *vocabulary, uint32_t word, uint32_t other)
{
    const Word *first = &vocabulary->words[word], *second = &vocabulary->words[other];
    return first->count != second->count ? first->count > second->count
                                         : first->hash < second->hash;
}

/* For each edit, the word that holds its class in place, or NO_ID. For a name that is the word by
 * which it was given, while that is in the class, and else the class's commonest. */
static uint32_t *find_anchors(const Grammar *grammar, const Vocabulary *vocabulary)
{
    const Classes *classes = grammar->classes;
    g_autoptr(GHashTable) commonest = g_hash_table_new(g_str_hash, g_str_equal); /* 1 + word */
    for (uint32_t word = 0; word < classes->word_count; word++) {
        if (classes->word_classes[word] == NO_ID)
            continue;
        char *name = classes->names[classes->word_classes[word]];
        uint32_t best = GPOINTER_TO_UINT(g_hash_table_lookup(commonest, name)) - 1;
        if (best == NO_ID || is_commoner(vocabulary, word, best))
            g_hash_table_insert(commonest, name, GUINT_TO_POINTER(word + 1));
    }
    uint32_t *anchors = g_new0(uint32_t, edits_count(grammar->edits));
    for (guint i = 0; i < edits_count(grammar->edits); i++) {
        const Edit *edit = edits_at(grammar->edits, i);
        uint32_t word = classed_word(vocabulary, classes, edit->word);
        uint32_t id = commonest_class(classes, word);
        bool is_inside = id != NO_ID && g_str_equal(classes->names[id], edit->class_name);
        anchors[i] = is_inside ? word
                     : edit_is_move(edit)
                         ? NO_ID
                         : GPOINTER_TO_UINT(g_hash_table_lookup(commonest, edit->class_name)) - 1;
    }
    return anchors;
}

bool *grammar_pins(const Grammar *grammar, const Vocabulary *vocabulary)
{
    if (!edits_count(grammar->edits))
        return NULL;
    g_autofree uint32_t *anchors = find_anchors(grammar, vocabulary);
    bool *is_pinned = g_new0(bool, vocabulary->word_count);
    for (guint i = 0; i < edits_count(grammar->edits); i++)
        if (anchors[i] != NO_ID)
            is_pinned[anchors[i]] = true;
    return is_pinned;
}

void grammar_keep_edits(Task *task, const Vocabulary *vocabulary, const Grammar *before,
                        Grammar *draft)
{
    guint count = edits_count(before->edits);
    if (!draft->edits || !count || !task_ok(task))
        return;
    g_autofree uint32_t *anchors = find_anchors(before, vocabulary);
    g_autofree bool *is_dropped = g_new0(bool, count);
    g_autoptr(Editor) editor = editor_new(task, vocabulary, draft, draft->classes);
    for (guint i = 0; i < count; i++) {
        const Edit *edit = edits_at(draft->edits, i);
        uint32_t word = anchors[i], id = editor_find_class(editor, edit->class_name);
        if (word >= draft->classes->word_count)
            is_dropped[i] = id == NO_ID && !edit_is_move(edit);
        else if (id == NO_ID)
            editor->map[word] = editor_open_class(editor, edit->class_name, word);
        else if (edit_is_move(edit))
            editor->map[word] = id;
    }
    drop_edits(editor, is_dropped);
    editor->edits->first_opened = editor->origins->len;
    editor_finish(editor);
}
