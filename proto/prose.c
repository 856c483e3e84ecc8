/* White space, scripts without spaces, abbreviations, and the sentence starts that are certain. */
#include "proto/prose.h"

#include <string.h>

enum { SOFT_HYPHEN = 0xad, ZERO_WIDTH_SPACE = 0x200b, WORD_JOINER = 0x2060 };

/* English, German, French, Spanish, Portuguese, Italian, Dutch and Russian. An entry has a capital
 * if in lower case it is an ordinary word. Stored models were counted by this very list. */
static const char *const abbreviations[] = {
    [ABBREVIATION_TITLE] = "mr mrs Ms messrs dr prof Rev Hon Gen Col capt lt sgt Maj Adm Gov Sen "
                           "Rep Pres supt St Ste mt vs v cf viz e.g i.e approx mme mlle MM mgr Sr "
                           "sra srta dra Sig dott Hr Fr frl bzw vgl ggf evtl inkl sog z.b d.h "
                           "dhr mevr bijv p.ex ул проф акад тов напр св",
    [ABBREVIATION_GENERAL] = "inc ltd Co corp bros jr esq dept univ assn Ave blvd rd ft lb lbs oz "
                             "govt Ph.D jan feb apr aug sept oct nov dec гг стр тыс руб",
    [ABBREVIATION_FINAL] = "etc usw ecc enz a.m p.m др пр т.д т.п",
    [ABBREVIATION_NUMBERED] = "no nos nr vol vols pp fig figs eq art ch chap sec para op tel ca "
                              "al mar jun jul sep abs bd pág pag núm рис",
};

bool prose_is_space(gunichar character)
{
    if (character < 0x80)
        return character == ' ' || (character >= '\t' && character <= '\r');
    return character == 0x85 || g_unichar_isspace(character);
}

bool prose_parts_words(gunichar character, bool tokenized)
{
    return prose_is_space(character) || (!tokenized && character == ZERO_WIDTH_SPACE);
}

bool prose_is_ignored(gunichar character, bool tokenized)
{
    return character == BYTE_ORDER_MARK ||
           (!tokenized && (character == SOFT_HYPHEN || character == WORD_JOINER));
}

bool prose_is_han_or_kana(gunichar character)
{
    if (character < 0x2e80 || !g_unichar_isalpha(character))
        return false;
    GUnicodeScript script = g_unichar_get_script(character);
    bool is_length_or_voicing_mark =
        character == 0x30fc || character == 0xff70 || character == 0xff9e || character == 0xff9f;
    return script == G_UNICODE_SCRIPT_HAN || script == G_UNICODE_SCRIPT_HIRAGANA ||
           script == G_UNICODE_SCRIPT_KATAKANA || is_length_or_voicing_mark;
}

bool prose_is_unspaced(gunichar character)
{
    if (character < 0xe00 || !g_unichar_isalpha(character))
        return false;
    GUnicodeScript script = g_unichar_get_script(character);
    return script == G_UNICODE_SCRIPT_THAI || script == G_UNICODE_SCRIPT_LAO ||
           script == G_UNICODE_SCRIPT_KHMER || script == G_UNICODE_SCRIPT_MYANMAR ||
           prose_is_han_or_kana(character);
}

void prose_add_words(GHashTable *table, const char *words, unsigned value)
{
    g_autofree char **list = g_strsplit(words ? words : "", " ", -1);
    for (char **word = list; *word; word++)
        g_hash_table_insert(table, *word, GUINT_TO_POINTER(value));
}

unsigned prose_find_word(GHashTable *table, const char *word, size_t length)
{
    if (length > LONGEST_LISTED_WORD || g_hash_table_size(table) == 0)
        return 0;
    char exact[LONGEST_LISTED_WORD + 1] = {0}, lower[4 * LONGEST_LISTED_WORD + 1] = {0};
    memcpy(exact, word, length);
    char *end = lower;
    for (const char *at = exact; *at; at = g_utf8_next_char(at))
        end += g_unichar_to_utf8(g_unichar_tolower(g_utf8_get_char(at)), end);
    gpointer value = g_hash_table_lookup(table, exact);
    return GPOINTER_TO_UINT(value ? value : g_hash_table_lookup(table, lower));
}

static gpointer index_abbreviations(gpointer unused)
{
    (void)unused;
    GHashTable *index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned kind = ABBREVIATION_TITLE; kind < G_N_ELEMENTS(abbreviations); kind++)
        prose_add_words(index, abbreviations[kind], kind);
    return index;
}

Abbreviation prose_abbreviation(const ProseSettings *settings, const char *word, size_t length)
{
    static GOnce once = G_ONCE_INIT;
    Abbreviation own = settings ? prose_find_word(settings->abbreviations, word, length) : 0;
    return own ? own : prose_find_word(g_once(&once, index_abbreviations, NULL), word, length);
}

/* Steps back over one character and returns it. The start of the text reads as a space. */
static gunichar step_back(const char *text, const char **at)
{
    if (*at == text)
        return ' ';
    *at = g_utf8_prev_char(*at);
    return g_utf8_get_char(*at);
}

/* Whether the text up to `end` closes with a word of letters and digits that no full stop can be
 * part of: no abbreviation, initial or ordinal. */
static bool closes_with_plain_word(const ProseSettings *settings, const char *text, const char *end)
{
    const char *start = end;
    for (const char *at = end;; start = at) {
        gunichar character = step_back(text, &at);
        if (prose_is_space(character))
            break;
        if (prose_is_unspaced(character) ||
            !(g_unichar_isalnum(character) || g_unichar_ismark(character)))
            return false;
    }
    if (start == end || g_unichar_ismark(g_utf8_get_char(start)))
        return false;
    g_autofree char *word = g_utf8_normalize(start, end - start, G_NORMALIZE_NFC);
    size_t letters = 0;
    for (const char *at = word; *at; at = g_utf8_next_char(at))
        letters += !g_unichar_ismark(g_utf8_get_char(at));
    return letters >= (g_unichar_isdigit(g_utf8_get_char(word)) ? 3 : 2) &&
           prose_abbreviation(settings, word, strlen(word)) == ABBREVIATION_NONE;
}

static bool is_spaced_stop(gunichar character)
{
    return character && g_utf8_strchr(".!?।॥؟۔։።။។", -1, character);
}

static bool may_go_on(const ProseSettings *settings, gunichar stop, gunichar next)
{
    if (settings && g_utf8_strchr(settings->letters, -1, stop))
        return true;
    bool is_weak =
        stop == '!' || stop == '?' || (stop == '.' && settings && settings->has_language);
    return is_weak && g_unichar_islower(next);
}

bool prose_sentence_starts(const ProseSettings *settings, const char *text, size_t size,
                           size_t position)
{
    const char *at = text + position;
    if (position == 0 || position >= size || (*at & 0xc0) == 0x80)
        return false;
    gunichar next = g_utf8_get_char(at);
    if (!g_unichar_isalpha(next) && !g_unichar_isdigit(next))
        return false;

    gunichar stop = step_back(text, &at);
    bool spaced = prose_is_space(stop);
    while (prose_is_space(stop) && at > text)
        stop = step_back(text, &at);
    const char *word_end = at;
    if (may_go_on(settings, stop, next))
        return false;
    if (stop == 0x3002 || stop == 0xff01 || stop == 0xff1f) /* 。！？ */
        return g_unichar_isalpha(step_back(text, &at));
    if (!spaced || !is_spaced_stop(stop))
        return false;

    gunichar before = step_back(text, &at);
    if (stop == '.' && !prose_is_space(before))
        return closes_with_plain_word(settings, text, word_end);
    while (prose_is_space(before) && at > text)
        before = step_back(text, &at);
    return g_unichar_isalnum(before) || (stop != '.' && g_unichar_ismark(before));
}
