/* NFC, and folding a spelling into the word that it counts as. */
#include "daemon/text/normalize.h"

#include <string.h>
#include <unicode/unorm2.h>
#include <unicode/ustring.h>

#include "daemon/text/marks.h"
#include "daemon/text/text.h"

/* Unicode promises that neither NFC nor case folding makes UTF-16 more than three times longer. */
enum { MOST_GROWTH = 3, ARABIC_TATWEEL = 0x640, HEBREW_GERESH = 0x5f3, HEBREW_GERSHAYIM = 0x5f4 };

typedef struct {
    UChar *units;
    int32_t length;
} Utf16;

static void check(UErrorCode status)
{
    if (U_FAILURE(status)) /* with room for the worst case, only memory can run out */
        g_error("ICU cannot normalise a word: %s", u_errorName(status));
}

static const UNormalizer2 *composer(void)
{
    UErrorCode status = U_ZERO_ERROR;
    const UNormalizer2 *nfc = unorm2_getNFCInstance(&status);
    check(status);
    return nfc;
}

static void compose(Utf16 *word)
{
    UErrorCode status = U_ZERO_ERROR;
    if (unorm2_spanQuickCheckYes(composer(), word->units, word->length, &status) == word->length)
        return;
    g_autofree UChar *source = word->units;
    int32_t room = MOST_GROWTH * word->length;
    word->units = g_new(UChar, room);
    word->length = unorm2_normalize(composer(), source, word->length, word->units, room, &status);
    check(status);
}

static Utf16 composed_from(const char *text)
{
    UErrorCode status = U_ZERO_ERROR;
    int32_t size = (int32_t)strlen(text);
    Utf16 word = {g_new(UChar, size + 1), 0};
    u_strFromUTF8WithSub(word.units, size + 1, &word.length, text, size, 0xfffd, NULL, &status);
    check(status);
    compose(&word);
    return word;
}

static char *finish(Utf16 word)
{
    g_autofree UChar *units = word.units;
    return g_utf16_to_utf8(units, word.length, NULL, NULL, NULL);
}

char *text_compose(const char *word)
{
    return g_str_is_ascii(word) ? g_strdup(word) : finish(composed_from(word));
}

unsigned text_decomposed_length(gunichar character)
{
    UErrorCode status = U_ZERO_ERROR;
    UChar parts[2 * G_UNICHAR_MAX_DECOMPOSITION_LENGTH];
    int32_t length = unorm2_getDecomposition(composer(), (UChar32)character, parts,
                                             G_N_ELEMENTS(parts), &status);
    return length > 0 ? u_countChar32(parts, length) : 1;
}

static char *fold_case(const char *spelling, bool has_dotless_i)
{
    if (g_str_is_ascii(spelling) && !(has_dotless_i && strchr(spelling, 'I')))
        return g_ascii_strdown(spelling, -1);
    Utf16 source = composed_from(spelling);
    UErrorCode status = U_ZERO_ERROR;
    int32_t room = MOST_GROWTH * source.length;
    Utf16 word = {g_new(UChar, room), 0};
    word.length =
        u_strFoldCase(word.units, room, source.units, source.length,
                      has_dotless_i ? U_FOLD_CASE_EXCLUDE_SPECIAL_I : U_FOLD_CASE_DEFAULT, &status);
    check(status);
    g_free(source.units);
    compose(&word);
    return finish(word);
}

/* What a character of a word counts as, or 0 if it is there only for the word's looks. */
static gunichar usual_character(const TextRules *rules, gunichar before, gunichar character)
{
    if (character == ARABIC_TATWEEL || mark_is_direction(character))
        return 0;
    bool is_hebrew = g_unichar_get_script(before) == G_UNICODE_SCRIPT_HEBREW;
    if (is_one_of(character, APOSTROPHES))
        return is_hebrew ? HEBREW_GERESH : '\'';
    if (character == '"' && is_hebrew)
        return HEBREW_GERSHAYIM;
    if (is_one_of(character, "‐‑"))
        return '-';
    for (guint i = 0; i < rules->letter_variants->len; i++)
        if (g_array_index(rules->letter_variants, LetterVariant, i).variant == character)
            return g_array_index(rules->letter_variants, LetterVariant, i).usual;
    return character;
}

/* A quick test, which spares most words the full one. */
static bool is_all_usual(const TextRules *rules, const char *word)
{
    for (const char *at = word; *at; at = g_utf8_next_char(at)) {
        GUnicodeType type = g_unichar_type(peek(at));
        if (type != G_UNICODE_LOWERCASE_LETTER && type != G_UNICODE_OTHER_LETTER)
            return false;
    }
    return rules->letter_variants->len == 0;
}

/* NULL if nothing changes. A token without letters stays, so that ‘ and ’ remain two quotes. */
static char *with_usual_characters(const TextRules *rules, const char *word)
{
    g_autoptr(GString) usual = g_string_new(NULL);
    bool has_letter = false;
    gunichar before = 0;
    for (const char *at = word; *at; at = g_utf8_next_char(at)) {
        gunichar character = usual_character(rules, before, g_utf8_get_char(at));
        if (character)
            g_string_append_unichar(usual, before = character);
        has_letter = has_letter || g_unichar_isalnum(character);
    }
    return has_letter && strcmp(usual->str, word) != 0 ? text_compose(usual->str) : NULL;
}

char *text_fold(const TextRules *rules, const char *spelling)
{
    /* Only a query can hold a space. Treebanks' words of several parts are counted with _. */
    g_autofree char *folded = g_strdelimit(fold_case(spelling, rules->has_dotless_i), " ", '_');
    char *usual =
        rules->version == FIRST_RULES || g_str_is_ascii(folded) || is_all_usual(rules, folded)
            ? NULL
            : with_usual_characters(rules, folded);
    return usual ? usual : g_steal_pointer(&folded);
}
