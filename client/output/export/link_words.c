/* The limits here are those of link-parser 5.12's dictionary reader and tokeniser. */
#include "client/output/export/link_words.h"

#include <math.h>
#include <string.h>

enum { MOST_WORD_BYTES = 240, FEWEST_WORDS_A_GUESS = 30, MOST_GUESSES = 60, ENDING_LENGTH = 2 };
#define MARKS_PATTERN "^[[:punct:]]+$"

static bool is_invisible_break(gunichar character)
{
    return (character >= 0x200b && character <= 0x200d) || character == 0x2060;
}

char *link_word_idiom(const char *spelling)
{
    if (g_str_is_ascii(spelling) || link_word_needs_pattern(spelling) || strchr(spelling, '.'))
        return NULL;
    g_autoptr(GString) idiom = g_string_new(NULL);
    for (const char *at = spelling; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (!is_invisible_break(character))
            g_string_append_unichar(idiom, character);
        else if (idiom->len > 0 && idiom->str[idiom->len - 1] != '_')
            g_string_append_c(idiom, '_');
    }
    if (g_str_has_suffix(idiom->str, "_"))
        g_string_truncate(idiom, idiom->len - 1);
    return strchr(idiom->str, '_') ? g_string_free(g_steal_pointer(&idiom), FALSE) : NULL;
}

const char *link_word_obstacle(const char *spelling)
{
    if (strlen(spelling) > MOST_WORD_BYTES)
        return "it is too long for link-parser";
    if (g_str_has_prefix(spelling, RULE_PREFIX) || strcmp(spelling, "<UNKNOWN-WORD>") == 0)
        return "it could be the name of one of the dictionary's rules";
    g_autofree char *idiom = link_word_idiom(spelling);
    for (const char *at = spelling; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (g_unichar_iscntrl(character))
            return "it holds a control character";
        if (g_unichar_isspace(character) || (is_invisible_break(character) && !idiom))
            return "link-parser splits it at an invisible character";
    }
    return NULL;
}

bool link_word_needs_pattern(const char *spelling)
{
    /* LEFT-WALL is in the dictionary, so no pattern is tried: it needs an entry beside the wall's.
     */
    static const char *const reserved[] = {"RIGHT-WALL", "UNKNOWN-WORD", "EMPTY-WORD",
                                           "UNLIMITED-CONNECTORS", NULL};
    bool names_a_file = spelling[0] == '/';
    bool ends_the_quotes = strstr(spelling, "\":") || strstr(spelling, "\";");
    bool is_an_idiom = strchr(spelling, '_');
    bool is_a_macro = spelling[0] == '<' && g_str_has_suffix(spelling, ">");
    return names_a_file || ends_the_quotes || is_an_idiom || is_a_macro ||
           g_strv_contains(reserved, spelling) || g_str_has_prefix(spelling, "LENGTH-LIMIT-");
}

void link_word_append_pattern(GString *pattern, const char *text)
{
    for (; *text; text++) {
        /* A bare - after a wide character would be expanded as a range. */
        if (strchr("\\^$.|?*+()[]{}/-", *text))
            g_string_append_c(pattern, '\\');
        g_string_append_c(pattern, *text);
    }
}

typedef struct {
    const char *rule, *before, *after; /* the last two anchor a pattern */
    const char *marks[16];
} Affixes;

static void write_affixes(FILE *file, const Affixes *affixes, const GArray *entries,
                          GString *pattern)
{
    size_t start = pattern->len;
    for (guint i = 0; i < entries->len; i++) {
        const char *spelling = g_array_index(entries, Entry, i).spelling;
        if (!g_strv_contains(affixes->marks, spelling))
            continue;
        fprintf(file, "\"%s\" ", spelling);
        g_string_append_printf(pattern, "%s%s", pattern->len ? "|" : "", affixes->before);
        link_word_append_pattern(pattern, spelling);
        g_string_append(pattern, affixes->after);
    }
    if (pattern->len > start)
        fprintf(file, ": %s+;\n", affixes->rule);
}

char *link_word_write_affixes(FILE *file, const GArray *entries)
{
    static const Affixes sides[] = {
        {"LPUNC", "^", "", {"(", "[", "\"", "“", "„", "«", "¿", "¡"}},
        {"RPUNC", "", "$", {")", "]", "\"", "”", "»", ".", ",", ";", ":", "?", "!", "।"}},
    };
    GString *pattern = g_string_new(NULL);
    for (size_t side = 0; side < G_N_ELEMENTS(sides); side++)
        write_affixes(file, &sides[side], entries, pattern);
    return g_string_free(pattern, FALSE);
}

/* The words of one shape or ending. */
typedef struct {
    char *pattern;
    bool is_ending;
    GArray *classes; /* uint32_t a word */
} Kind;

static Kind *kind_new(const char *pattern, bool is_ending)
{
    Kind *kind = g_new(Kind, 1);
    *kind = (Kind){g_strdup(pattern), is_ending, g_array_new(false, false, sizeof(uint32_t))};
    return kind;
}

static void kind_free(void *data)
{
    Kind *kind = data;
    g_free(kind->pattern);
    g_array_unref(kind->classes);
    g_free(kind);
}

/* Sets the pattern of the word's shape or, if it has none of them, its ending: then true. */
static bool describe(const char *spelling, GString *pattern)
{
    g_string_truncate(pattern, 0);
    const char *other = spelling;
    while (g_ascii_ispunct(*other))
        other++;
    if (!*other)
        g_string_assign(pattern, MARKS_PATTERN);
    else if (strpbrk(spelling, "0123456789"))
        g_string_assign(pattern, "[0-9]");
    else if (g_unichar_isupper(g_utf8_get_char(spelling)))
        g_string_assign(pattern, "^[[:upper:]]");
    if (pattern->len > 0)
        return false;
    glong skipped = MAX(g_utf8_strlen(spelling, -1) - ENDING_LENGTH, 0);
    link_word_append_pattern(pattern, g_utf8_offset_to_pointer(spelling, skipped));
    g_string_append_c(pattern, '$');
    return true;
}

/* Shapes first, as in `describe`; then endings, by falling size. */
static int compare_kinds(const void *first, const void *second)
{
    const Kind *one = *(Kind *const *)first, *other = *(Kind *const *)second;
    if (one->is_ending != other->is_ending)
        return one->is_ending ? 1 : -1;
    if (one->is_ending && one->classes->len != other->classes->len)
        return one->classes->len > other->classes->len ? -1 : 1;
    return strcmp(one->pattern, other->pattern);
}

static void add_guess(GArray *guesses, const Kind *kind, uint32_t class_count)
{
    Guess guess = {.pattern = g_strdup(kind->pattern),
                   .is_of_marks = g_strcmp0(kind->pattern, MARKS_PATTERN) == 0};
    g_autofree uint32_t *sizes = g_new0(uint32_t, class_count + 1);
    for (guint i = 0; i < kind->classes->len; i++)
        sizes[g_array_index(kind->classes, uint32_t, i)]++;
    for (; guess.class_count < MOST_GUESSED_CLASSES; guess.class_count++) {
        uint32_t best = 0;
        for (uint32_t id = 1; id < class_count; id++)
            best = sizes[id] > sizes[best] ? id : best;
        if (sizes[best] == 0)
            break;
        guess.classes[guess.class_count] = best;
        guess.costs[guess.class_count] = log2((double)kind->classes->len / sizes[best]);
        sizes[best] = 0;
    }
    g_array_append_val(guesses, guess);
}

static void clear_guess(void *guess)
{
    g_free(((Guess *)guess)->pattern);
}

GArray *link_word_guesses(const GArray *entries, uint32_t class_count)
{
    g_autoptr(GPtrArray) kinds = g_ptr_array_new_with_free_func(kind_free);
    g_autoptr(GHashTable) by_pattern = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GString) pattern = g_string_new(NULL);
    Kind *any = kind_new(NULL, false);
    /* Entries stand by rank, and the rarer half is most like the words that were never seen. */
    uint64_t median = entries->len ? g_array_index(entries, Entry, entries->len / 2).count : 0;
    for (guint i = 0; i < entries->len; i++) {
        const Entry *entry = &g_array_index(entries, Entry, i);
        if (entry->count == 0 || entry->count > MAX(median, 1))
            continue;
        bool is_ending = describe(entry->spelling, pattern);
        Kind *kind = g_hash_table_lookup(by_pattern, pattern->str);
        if (!kind) {
            kind = kind_new(pattern->str, is_ending);
            g_ptr_array_add(kinds, kind);
            g_hash_table_insert(by_pattern, kind->pattern, kind);
        }
        g_array_append_val(kind->classes, entry->class_id);
        g_array_append_val(any->classes, entry->class_id);
    }

    GArray *guesses = g_array_new(false, false, sizeof(Guess));
    g_array_set_clear_func(guesses, clear_guess);
    g_ptr_array_sort(kinds, compare_kinds);
    for (guint i = 0; i < kinds->len && guesses->len < MOST_GUESSES; i++)
        if (((Kind *)kinds->pdata[i])->classes->len >= FEWEST_WORDS_A_GUESS)
            add_guess(guesses, kinds->pdata[i], class_count);
    add_guess(guesses, any, class_count);
    kind_free(any);
    return guesses;
}
