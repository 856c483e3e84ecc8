/* Reads tokeniser settings into their canonical form, so that equal rules are equal strings. */
#include "daemon/text/rules.h"

#include <string.h>

#include "daemon/text/language.h"
#include "daemon/text/normalize.h"
#include "proto/methods/methods.h"
#include "proto/methods/validate.h"

enum { MOST_PACKED_ITEMS = 32 };
#define LIST_SEPARATORS " \t\r\n,;"

static void clear_rules(void *data)
{
    TextRules *rules = data;
    g_free(rules->language);
    g_free(rules->letters);
    g_free(rules->abbreviations);
    g_free(rules->elision);
    g_clear_pointer(&rules->prose.abbreviations, g_hash_table_unref);
    g_clear_pointer(&rules->elided, g_hash_table_unref);
    g_clear_pointer(&rules->letter_variants, g_array_unref);
}

const TextRules *text_rules_ref(const TextRules *rules)
{
    return g_atomic_rc_box_acquire((TextRules *)rules);
}

void text_rules_unref(const TextRules *rules)
{
    if (rules)
        g_atomic_rc_box_release_full((TextRules *)rules, clear_rules);
}

/* The user's words go in last, and so outrank the language's. */
static void derive(TextRules *rules)
{
    rules->prose = (ProseSettings){
        .has_language = *rules->language != '\0',
        .letters = rules->letters,
        .abbreviations = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    rules->elided = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    rules->letter_variants = g_array_new(FALSE, FALSE, sizeof(LetterVariant));
    if (rules->prose.has_language)
        language_add_rules(rules);
    prose_add_words(rules->prose.abbreviations, rules->abbreviations, ABBREVIATION_TITLE);
    prose_add_words(rules->elided, rules->elision, true);
}

static gpointer new_plain_rules(gpointer version)
{
    TextRules *rules = g_atomic_rc_box_new0(TextRules);
    *rules = (TextRules){.version = GPOINTER_TO_UINT(version),
                         .language = g_strdup(""),
                         .letters = g_strdup(""),
                         .abbreviations = g_strdup(""),
                         .elision = g_strdup("")};
    derive(rules);
    return rules;
}

const TextRules *text_rules_plain(unsigned version)
{
    static GOnce once[CURRENT_RULES + 1] = {G_ONCE_INIT, G_ONCE_INIT, G_ONCE_INIT};
    return g_once(&once[version], new_plain_rules, GUINT_TO_POINTER(version));
}

static int compare_strings(const void *one, const void *other)
{
    return strcmp(*(char *const *)one, *(char *const *)other);
}

static char *join_distinct(GPtrArray *items, const char *between)
{
    GString *joined = g_string_new(NULL);
    g_ptr_array_sort(items, compare_strings);
    for (guint i = 0; i < items->len; i++)
        if (i == 0 || strcmp(items->pdata[i], items->pdata[i - 1]) != 0)
            g_string_append_printf(joined, "%s%s", i > 0 ? between : "", (char *)items->pdata[i]);
    return g_string_free(joined, FALSE);
}

static char *read_letters(const char *given, Error *error)
{
    g_autofree char *letters = text_compose(given);
    if (strchr(letters, '.'))
        error_set(error, ERROR_USAGE, "a full stop cannot be a letter: name abbreviations instead");
    const char *comma = strchr(letters, ',');
    if (comma && comma > letters && comma[1])
        error_set(error, ERROR_USAGE,
                  "give letters with no commas between them; a comma that is a letter goes last");
    g_autoptr(GPtrArray) items = g_ptr_array_new_with_free_func(g_free);
    for (const char *at = letters; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        bool is_one_already = g_unichar_isalnum(character) || g_unichar_ismark(character);
        if (!is_one_already && !prose_is_space(character))
            g_ptr_array_add(items, g_utf8_substring(at, 0, 1));
    }
    /* The canonical form must read back too, so its comma goes last. */
    g_autofree char *sorted = join_distinct(items, "");
    GString *result = g_string_new(sorted);
    if (g_string_replace(result, ",", "", 0) > 0)
        g_string_append_c(result, ',');
    return g_string_free(result, FALSE);
}

/* A word may come with the marks that follow it in a text: np. or l' */
static char *read_words(const char *given, const char *marks, Error *error)
{
    g_autofree char *composed = text_compose(given);
    g_auto(GStrv) words = g_strsplit_set(composed, LIST_SEPARATORS, -1);
    g_autoptr(GPtrArray) items = g_ptr_array_new();
    for (char **word = words; *word; word++) {
        char *end = *word + strlen(*word);
        while (end > *word && g_utf8_strchr(marks, -1, g_utf8_get_char(g_utf8_prev_char(end))))
            *(end = g_utf8_prev_char(end)) = '\0';
        if (end - *word > LONGEST_LISTED_WORD)
            error_set(error, ERROR_USAGE, "\"%s\" is longer than a listed word may be (%d bytes)",
                      *word, LONGEST_LISTED_WORD);
        if (**word)
            g_ptr_array_add(items, *word);
    }
    return join_distinct(items, " ");
}

static const char *given_or(const Value *fields, const char *name, const char *standing)
{
    return value_field(fields, name) ? field_string(fields, name) : standing;
}

const TextRules *text_rules_with(const TextRules *base, const Value *fields, Error *error)
{
    TextRules *rules = g_atomic_rc_box_new0(TextRules);
    g_autoptr(HeldTextRules) held = rules;
    g_autofree char *elision = g_utf8_strdown(given_or(fields, "elision", base->elision), -1);
    uint64_t version = field_uint(fields, "rules_version");
    *rules =
        (TextRules){.version = version ? version : base->version,
                    .language = language_code(given_or(fields, "language", base->language), error),
                    .letters = read_letters(given_or(fields, "letters", base->letters), error),
                    .abbreviations = read_words(
                        given_or(fields, "abbreviations", base->abbreviations), ".", error),
                    .elision = read_words(elision, APOSTROPHES, error)};
    if (error->code != ERROR_NONE)
        return NULL;
    derive(rules);
    if (rules->version == FIRST_RULES && !text_rules_equal(rules, text_rules_plain(FIRST_RULES))) {
        error_set(error, base->version == FIRST_RULES ? ERROR_CONFLICT : ERROR_USAGE,
                  "version 1 of the text rules, which release 1.0.0 counted by, has no language or "
                  "tokeniser settings: use a new model, with --model NAME");
        return NULL;
    }
    return g_steal_pointer(&held);
}

bool text_rules_equal(const TextRules *one, const TextRules *other)
{
    return one->version == other->version && strcmp(one->language, other->language) == 0 &&
           strcmp(one->letters, other->letters) == 0 &&
           strcmp(one->abbreviations, other->abbreviations) == 0 &&
           strcmp(one->elision, other->elision) == 0;
}

static void append_flag(GString *flags, const char *name, const char *value)
{
    g_autofree char *quoted = g_shell_quote(value);
    if (*value)
        g_string_append_printf(flags, " --%s %s", name, quoted);
}

char *text_rules_as_flags(const TextRules *rules)
{
    GString *flags = g_string_new(NULL);
    g_string_printf(flags, "--rules-version %u", rules->version);
    append_flag(flags, "language", rules->language);
    append_flag(flags, "letters", rules->letters);
    append_flag(flags, "abbreviations", rules->abbreviations);
    append_flag(flags, "elision", rules->elision);
    return g_string_free(flags, FALSE);
}

void text_rules_describe(const TextRules *rules, Packer *packer)
{
    pack_uint(packer, "rules_version", rules->version);
    pack_string(packer, "language", *rules->language ? rules->language : NULL);
    pack_string(packer, "letters", *rules->letters ? rules->letters : NULL);
    pack_string(packer, "abbreviations", *rules->abbreviations ? rules->abbreviations : NULL);
    pack_string(packer, "elision", *rules->elision ? rules->elision : NULL);
}

GBytes *text_rules_pack(const TextRules *rules)
{
    g_autoptr(Packer) packer = packer_new();
    text_rules_describe(rules, packer);
    return packer_finish(packer);
}

const TextRules *text_rules_unpack(GBytes *packed, Error *error)
{
    static const Field fields[] = {TEXT_RULES_FIELDS, {0}};
    Error cause = {0};
    g_autoptr(Message) message = message_decode(packed, MOST_PACKED_ITEMS, &cause);
    const Value *root = message ? message_root(message) : NULL;
    uint64_t version = field_uint(root, "rules_version");
    if (version > CURRENT_RULES) {
        error_set(error, ERROR_VERSION, "the text rules have version %lu, and this lgd knows %d",
                  version, CURRENT_RULES);
        return NULL;
    }
    g_autoptr(Message) checked = version ? params_validate(fields, root, &cause) : NULL;
    const TextRules *rules =
        checked ? text_rules_with(text_rules_plain(version), root, &cause) : NULL;
    if (!rules)
        error_set(error, ERROR_STORE, "the stored text rules are damaged");
    return rules;
}
