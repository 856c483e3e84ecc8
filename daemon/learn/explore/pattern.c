/* A pattern is items with white space between. An item is WORDS[CLASSES]{LEAST,MOST}, of which any
 * part may be missing, and it takes MOST places, of which the first LEAST must be filled. */
#include "daemon/learn/explore/pattern.h"

#include <string.h>

#include "daemon/learn/edits/class_names.h"
#include "daemon/text/text.h"

enum {
    DOTS_WORDS = 10,      /* the most that `...` spans */
    MOST_WILD_WORDS = 16, /* each is tried on the whole vocabulary */
};

/* The syntax's characters are replaced by bytes that UTF-8 never has. So an escaped one is plain
 * text from then on, and the string functions can do the rest. */
#define SYNTAX "*?|[]{}"
#define CODES "\xf9\xfa\xfb\xfc\xfd\xfe\xff"
#define ANY_RUN "\xf9"
#define ANY_ONE "\xfa"
#define OR "\xfb"
#define CLASSES_OPEN "\xfc"
#define CLASSES_CLOSE "\xfd"
#define COUNT_OPEN "\xfe"
#define COUNT_CLOSE "\xff"
#define WILDCARDS ANY_RUN ANY_ONE

typedef struct {
    char *words, *classes; /* alternatives with OR between; empty for any */
    uint32_t least, most;
} Item;

typedef struct {
    char *spelling; /* folded, with wildcards */
    uint64_t places;
} WildWord;

typedef struct {
    Task *task;
    const Model *model;
    Pattern *pattern;
    GArray *wild_words;
    uint64_t any_word, any_class; /* the places that every word, and every class, can fill */
} Compiler;

/* ---- Reading the items. */

static bool ends_item(const char *at)
{
    return !*at || g_unichar_isspace(g_utf8_get_char(at));
}

/* Appends the item that starts at `at`, in codes, and returns its end. */
static const char *encode_item(Task *task, const char *at, GString *item)
{
    if (g_ascii_ispunct(*at) && *at != '*' && ends_item(at + 1)) {
        g_string_append_c(item, *at);
        return at + 1;
    }
    if (g_str_has_prefix(at, "...") && ends_item(at + 3)) {
        g_string_append_printf(item, COUNT_OPEN "0,%d" COUNT_CLOSE, DOTS_WORDS);
        return at + 3;
    }
    for (bool is_in_classes = false; *at && (is_in_classes || !ends_item(at));
         at = g_utf8_next_char(at)) {
        const char *syntax = strchr(is_in_classes ? "|]" : SYNTAX, *at);
        is_in_classes = *at == '[' || (is_in_classes && *at != ']');
        if (*at == '\\' && !*++at) {
            task_fail(task, ERROR_USAGE, "the pattern ends in a backslash: write \\\\ for one");
            break;
        }
        if (syntax)
            g_string_append_c(item, CODES[strchr(SYNTAX, *syntax) - SYNTAX]);
        else
            g_string_append_len(item, at, g_utf8_next_char(at) - at);
    }
    return at;
}

/* If the text ends in a bracketed part, cuts that off and returns its inside; else NULL. */
static char *cut_brackets(char *text, const char *open, const char *close)
{
    char *opening = strrchr(text, *open);
    if (!opening || !g_str_has_suffix(text, close))
        return NULL;
    text[strlen(text) - 1] = '\0';
    *opening = '\0';
    return opening + 1;
}

static bool read_count(const char *text, Item *item)
{
    g_auto(GStrv) bounds = g_strsplit(text, ",", 2);
    guint64 least = 0, most = 0;
    bool is_read = bounds[0] &&
                   g_ascii_string_to_unsigned(bounds[0], 10, 0, G_MAXUINT16, &least, NULL) &&
                   g_ascii_string_to_unsigned(bounds[1] ? bounds[1] : bounds[0], 10, MAX(least, 1),
                                              G_MAXUINT16, &most, NULL);
    item->least = least;
    item->most = most;
    return is_read;
}

static bool has_empty_choice(const char *choices)
{
    return g_str_has_prefix(choices, OR) || g_str_has_suffix(choices, OR) || strstr(choices, OR OR);
}

/* A class needs no brackets, unless its name is a word of the model letter for letter. */
static bool is_bare_class(const Model *model, const char *text)
{
    return classes_find_typed(model->grammar->classes, text) != NO_ID &&
           vocabulary_find(model->counts->vocabulary, text) == NO_ID;
}

static Item read_item(Task *task, const Model *model, char *codes, const char *typed)
{
    Item item = {.least = 1, .most = 1};
    const char *count = cut_brackets(codes, COUNT_OPEN, COUNT_CLOSE);
    const char *classes = cut_brackets(codes, CLASSES_OPEN, CLASSES_CLOSE);
    bool is_bare = !classes && *typed != '\\' && is_bare_class(model, codes);
    item.words = g_strdup(is_bare ? "" : codes);
    item.classes = g_strdup(is_bare ? codes : classes ? classes : "");
    if (count && !read_count(count, &item))
        task_fail(task, ERROR_USAGE, "in \"%s\", the braces need a count such as {2} or {0,3}",
                  typed);
    else if (strpbrk(item.words, CLASSES_OPEN CLASSES_CLOSE COUNT_OPEN COUNT_CLOSE) ||
             strpbrk(item.classes, CLASSES_CLOSE COUNT_OPEN COUNT_CLOSE WILDCARDS) ||
             has_empty_choice(item.words) || has_empty_choice(item.classes))
        task_fail(task, ERROR_USAGE,
                  "\"%s\" is not of the form word|word[CLASS]{1,3}: to search for one of * ? | [ ] "
                  "{ } itself, put a backslash before it",
                  typed);
    return item;
}

static void item_clear(void *data)
{
    g_free(((Item *)data)->words);
    g_free(((Item *)data)->classes);
}

static GArray *read_items(Task *task, const Model *model, const char *text)
{
    GArray *items = g_array_new(FALSE, FALSE, sizeof(Item));
    g_array_set_clear_func(items, item_clear);
    while (*text && task_ok(task)) {
        if (ends_item(text)) {
            text = g_utf8_next_char(text);
            continue;
        }
        g_autoptr(GString) codes = g_string_new(NULL);
        const char *end = encode_item(task, text, codes);
        g_autofree char *typed = g_strndup(text, end - text);
        Item item = read_item(task, model, codes->str, typed);
        g_array_append_val(items, item);
        text = end;
    }
    return items;
}

/* A hit is as short as it can be, so what is optional at either end is never part of it. */
static void trim_ends(GArray *items)
{
    while (items->len > 0 && g_array_index(items, Item, 0).least == 0)
        g_array_remove_index(items, 0);
    while (items->len > 0 && g_array_index(items, Item, items->len - 1).least == 0)
        g_array_remove_index(items, items->len - 1);
    if (items->len == 0)
        return;
    Item *first = &g_array_index(items, Item, 0), *last = first + items->len - 1;
    first->most = first->least;
    last->most = last->least;
}

/* ---- Filling the masks. */

/* After a mismatch only the last ANY_RUN takes more, so the time is at most the lengths' product.
 */
static bool fits_wildcards(const char *wild, const char *word)
{
    const char *after_run = NULL, *run_end = NULL;
    while (*word) {
        if (*wild == *ANY_RUN) {
            after_run = ++wild;
            run_end = word;
        } else if (*wild == *ANY_ONE || *wild == *word) {
            word = *wild++ == *ANY_ONE ? g_utf8_next_char(word) : word + 1;
        } else if (after_run) {
            wild = after_run;
            word = run_end = g_utf8_next_char(run_end);
        } else {
            return false;
        }
    }
    return wild[strspn(wild, ANY_RUN)] == '\0';
}

static char *fold_between_wildcards(const TextRules *rules, const char *spelling)
{
    GString *folded = g_string_new(NULL);
    while (*spelling) {
        size_t letters = strcspn(spelling, WILDCARDS);
        size_t wildcards = strspn(spelling + letters, WILDCARDS);
        g_autofree char *run = g_strndup(spelling, letters);
        g_autofree char *folded_run = text_fold(rules, run);
        g_string_append_len(g_string_append(folded, folded_run), spelling + letters,
                            (gssize)wildcards);
        spelling += letters + wildcards;
    }
    return g_string_free(folded, FALSE);
}

static void allow_word(Compiler *compiler, const char *spelling, uint64_t places)
{
    g_autofree char *folded = fold_between_wildcards(compiler->model->rules, spelling);
    uint32_t word = vocabulary_find(compiler->model->counts->vocabulary, folded);
    if (strcmp(folded, ANY_RUN) == 0)
        compiler->any_word |= places;
    else if (strpbrk(folded, WILDCARDS))
        g_array_append_vals(compiler->wild_words, &(WildWord){g_steal_pointer(&folded), places}, 1);
    else if (word != NO_ID)
        compiler->pattern->word_masks[word] |= places;
    else
        g_ptr_array_add(compiler->pattern->unknown_words, g_steal_pointer(&folded));
}

static void allow_class(Compiler *compiler, const char *name, uint64_t places)
{
    Pattern *pattern = compiler->pattern;
    uint32_t class_id = classes_find_typed(compiler->model->grammar->classes, name);
    if (model_needs_classes(compiler->task, compiler->model) && class_id == NO_ID)
        task_fail(compiler->task, ERROR_UNKNOWN_NAME,
                  "unknown class \"%s\": `classes` lists them, and \\[ searches for a bracket",
                  name);
    if (!task_ok(compiler->task))
        return;
    if (!pattern->class_masks)
        pattern->class_masks = g_new0(uint64_t, compiler->model->grammar->classes->class_count + 1);
    pattern->class_masks[class_id + 1] |= places;
}

/* The mask of `count` places from `first` on. */
static uint64_t places_from(uint32_t first, uint32_t count)
{
    return count == 0 ? 0 : UINT64_MAX >> (MOST_PATTERN_PLACES - count) << first;
}

static void add_item(Compiler *compiler, const Item *item)
{
    Pattern *pattern = compiler->pattern;
    if (pattern->place_count + item->most > MOST_PATTERN_PLACES) {
        task_fail(compiler->task, ERROR_USAGE, "a pattern spans at most %u words, with its gaps",
                  MOST_PATTERN_PLACES);
        return;
    }
    uint64_t places = places_from(pattern->place_count, item->most);
    pattern->optional |= places & ~places_from(pattern->place_count, item->least);
    pattern->place_count += item->most;
    compiler->any_word |= *item->words ? 0 : places;
    compiler->any_class |= *item->classes ? 0 : places;
    g_auto(GStrv) words = g_strsplit(item->words, OR, -1);
    g_auto(GStrv) classes = g_strsplit(item->classes, OR, -1);
    for (char **word = words; *word; word++)
        allow_word(compiler, *word, places);
    for (char **name = classes; *name; name++)
        allow_class(compiler, *name, places);
}

static void finish_masks(void *data)
{
    const Compiler *compiler = data;
    const Vocabulary *vocabulary = compiler->model->counts->vocabulary;
    const WildWord *wild = (const WildWord *)compiler->wild_words->data;
    Pattern *pattern = compiler->pattern;
    for (uint32_t word = 0; word < vocabulary->word_count; word++) {
        pattern->word_masks[word] |= compiler->any_word;
        for (guint i = 0; i < compiler->wild_words->len; i++)
            if (fits_wildcards(wild[i].spelling, vocabulary->words[word].spelling))
                pattern->word_masks[word] |= wild[i].places;
    }
    const Classes *classes = compiler->model->grammar->classes;
    for (uint32_t i = 0; pattern->class_masks && i <= classes->class_count; i++)
        pattern->class_masks[i] |= compiler->any_class;
}

static void wild_word_clear(void *data)
{
    g_free(((WildWord *)data)->spelling);
}

Pattern *pattern_compile(Task *task, const Model *model, const char *text)
{
    g_autoptr(GArray) items = read_items(task, model, text);
    trim_ends(items);
    if (items->len == 0)
        task_fail(task, ERROR_USAGE,
                  "the pattern needs a word, a wildcard or a class; \\... searches for three dots");

    g_autoptr(Pattern) pattern = g_new0(Pattern, 1);
    pattern->word_masks = g_new0(uint64_t, model->counts->vocabulary->word_count);
    pattern->unknown_words = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) wild_words = g_array_new(FALSE, FALSE, sizeof(WildWord));
    g_array_set_clear_func(wild_words, wild_word_clear);
    Compiler compiler = {task, model, pattern, .wild_words = wild_words};
    for (guint i = 0; i < items->len && task_ok(task); i++)
        add_item(&compiler, &g_array_index(items, Item, i));
    if (wild_words->len > MOST_WILD_WORDS)
        task_fail(task, ERROR_USAGE, "a pattern has at most %d words with a wildcard inside",
                  MOST_WILD_WORDS);
    if (task_ok(task))
        task_aside(task, "matching words", finish_masks, &compiler);
    return task_ok(task) ? g_steal_pointer(&pattern) : NULL;
}

void pattern_free(Pattern *pattern)
{
    g_free(pattern->word_masks);
    g_free(pattern->class_masks);
    g_ptr_array_unref(pattern->unknown_words);
    g_free(pattern);
}
