#include "daemon/text/language.h"

#include <string.h>
#include <unicode/uloc.h>
#include <unicode/ulocdata.h>
#include <unicode/ures.h>
#include <unicode/ustring.h>

enum { DOTLESS_I = 0x131, LONGEST_CODE = 3, LONGEST_NAME = 64 };

typedef struct {
    const char *code;
    const char *titles;   /* abbreviations that stand before something */
    const char *everyday; /* those of ICU's abbreviations that are more often words */
    const char *elided;   /* words that lose a vowel to the next */
} LanguageLists;

static const LanguageLists lists[] = {
    {"bg", .titles = "напр гр ул бул проф доц д-р"},
    {"ca", .titles = "sr sra av", .elided = "d l m n s t"},
    {"cs", .titles = "např tzv tj resp mj popř ing mudr judr doc ul sv str"},
    {"da", .titles = "f.eks bl.a dvs jf hhv pga evt kl"},
    {"de", .everyday = "So am Test PIN Port Alt Max Ben App"},
    {"el", .titles = "κ π.χ δηλ βλ σελ"},
    {"en", .everyday = "Long Hat Link By Up Job Ok OK Or In To Do Joe Is On Go All As Jam Card Act "
                       "Cap Pro Ed PC"},
    {"es", .everyday = "Bien Sol Kit RAM"},
    {"et", .titles = "nt vt nn hr pr lk"},
    {"fi", .titles = "esim ks mm ns vrt"},
    {"fr", .everyday = "mer jeu quart aux",
     .elided = "c ç d j l m n s t qu jusqu lorsqu puisqu quoiqu"},
    {"ga", .elided = "b d m"},
    {"hr", .titles = "npr tj tzv ul sv"},
    {"hu", .titles = "pl ill kb ún ld özv ifj"},
    {"it", .elided = "c d l m n s t v un all coll dall dell nell sull quell quest nessun ciascun "
                     "senz anch com dov cos"},
    {"nb", .titles = "f.eks bl.a dvs jf hhv pga evt kl"},
    {"no", .titles = "f.eks bl.a dvs jf hhv pga evt kl"},
    {"oc", .elided = "d l m n s t qu"},
    {"pl", .titles = "np tzw tj tzn m.in ul św inż ks ds godz"},
    {"pt", .everyday = "dez com mar"},
    {"ro", .titles = "dl dna str ing"},
    {"sk", .titles = "napr tzv tj resp ing mudr doc ul sv str"},
    {"sl", .titles = "npr tj oz ul sv"},
    {"sv", .titles = "t.ex bl.a dvs jfr s.k p.g.a kl"},
    {"tr", .titles = "doç yrd Sn örn bkz"},
    {"uk", .titles = "напр вул ім див обл"},
};

/* Letters that keyboards and old code pages confuse: two yehs, two kafs, and s and t with a cedilla
 * or a comma. A language whose alphabet has just one of a pair means that one by both. */
static const gunichar look_alikes[][2] = {
    {0x64a, 0x6cc}, {0x649, 0x6cc}, {0x643, 0x6a9}, {0x15f, 0x219}, {0x163, 0x21b}};

static bool is_english_name(const char *code, const char *name)
{
    UErrorCode status = U_ZERO_ERROR;
    UChar known[LONGEST_NAME];
    int32_t length = uloc_getDisplayLanguage(code, "en", known, LONGEST_NAME, &status);
    g_autofree char *written =
        U_SUCCESS(status) ? g_utf16_to_utf8(known, length, NULL, NULL, NULL) : NULL;
    return written && g_ascii_strcasecmp(written, name) == 0;
}

char *language_code(const char *given, Error *error)
{
    if (!*given || g_ascii_strcasecmp(given, "none") == 0)
        return g_strdup("");
    UErrorCode status = U_ZERO_ERROR;
    char code[ULOC_LANG_CAPACITY + 1] = "";
    uloc_getLanguage(given, code, ULOC_LANG_CAPACITY, &status);
    /* ICU lists few of the small languages, so any code of three letters will do. */
    bool is_long_code = strlen(code) == LONGEST_CODE && g_ascii_isalpha(code[0]) &&
                        g_ascii_isalpha(code[1]) && g_ascii_isalpha(code[2]);
    if (is_long_code || g_strv_contains(uloc_getISOLanguages(), code))
        return g_strdup(code);
    for (const char *const *known = uloc_getISOLanguages(); *known; known++)
        if (is_english_name(*known, given))
            return g_strdup(*known);
    error_set(error, ERROR_USAGE,
              "unknown language \"%s\": give its ISO 639 code, such as fr or moh, or `none`",
              given);
    return NULL;
}

static LanguageLists lists_of(const char *code)
{
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        if (strcmp(lists[i].code, code) == 0)
            return lists[i];
    return (LanguageLists){0};
}

/* The words after which ICU suppresses a sentence break. Our own list knows better what kind each
 * of its words is, and single letters and entries of several words follow the rule for initials. */
static void add_suppressions(TextRules *rules, const char *everyday)
{
    g_auto(GStrv) passed_over = g_strsplit(everyday ? everyday : "", " ", -1);
    UErrorCode status = U_ZERO_ERROR;
    /* Opened in any other way, a language without a list gets the host locale's. */
    UResourceBundle *data = ures_openDirect(U_ICUDATA_NAME "-brkitr", rules->language, &status);
    UResourceBundle *exceptions = ures_getByKey(data, "exceptions", NULL, &status);
    UResourceBundle *words = ures_getByKey(exceptions, "SentenceBreak", NULL, &status);
    while (U_SUCCESS(status) && ures_hasNext(words)) {
        int32_t length = 0;
        const UChar *entry = ures_getNextString(words, &length, NULL, &status);
        if (length < 2 || entry[length - 1] != '.')
            continue;
        g_autofree char *word = g_utf16_to_utf8(entry, length - 1, NULL, NULL, NULL);
        if (g_utf8_strlen(word, -1) > 1 && !strchr(word, ' ') &&
            !g_strv_contains((const char *const *)passed_over, word) &&
            prose_abbreviation(NULL, word, strlen(word)) == ABBREVIATION_NONE)
            prose_add_words(rules->prose.abbreviations, word, ABBREVIATION_GENERAL);
    }
    ures_close(words);
    ures_close(exceptions);
    ures_close(data);
}

static void add_alphabet(TextRules *rules)
{
    UErrorCode status = U_ZERO_ERROR;
    ULocaleData *data = ulocdata_open(rules->language, &status);
    USet *alphabet = uset_openEmpty();
    if (status != U_USING_DEFAULT_WARNING) /* that would be the host locale's */
        ulocdata_getExemplarSet(data, alphabet, 0, ULOCDATA_ES_STANDARD, &status);
    rules->has_dotless_i = uset_contains(alphabet, DOTLESS_I);
    for (size_t i = 0; i < G_N_ELEMENTS(look_alikes); i++) {
        const gunichar *pair = look_alikes[i];
        bool has_second = uset_contains(alphabet, (UChar32)pair[1]);
        LetterVariant found = {.variant = pair[!has_second], .usual = pair[has_second]};
        if (has_second != (bool)uset_contains(alphabet, (UChar32)pair[0]))
            g_array_append_val(rules->letter_variants, found);
    }
    uset_close(alphabet);
    ulocdata_close(data);
}

void language_add_rules(TextRules *rules)
{
    LanguageLists own = lists_of(rules->language);
    add_suppressions(rules, own.everyday);
    add_alphabet(rules);
    prose_add_words(rules->prose.abbreviations, own.titles, ABBREVIATION_TITLE);
    prose_add_words(rules->elided, own.elided, true);
}
