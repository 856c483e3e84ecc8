/* Word splitting. Our own rules serve scripts with spaces, since Unicode's default ones take
 * addresses and hyphenated words apart; ICU's dictionaries serve the scripts without. */
#include "daemon/text/words.h"

#include <string.h>
#include <unicode/ubrk.h>
#include <unicode/uchar.h>
#include <unicode/utext.h>

#include "daemon/text/normalize.h"

enum { LONGEST_LOOK_AHEAD = 64 };

struct WordSplitter {
    const TextRules *rules;
    GArray *tokens;
    UBreakIterator *dictionary; /* opened when first needed */
};

WordSplitter *word_splitter_new(const TextRules *rules)
{
    WordSplitter *splitter = g_new0(WordSplitter, 1);
    splitter->rules = rules;
    splitter->tokens = g_array_new(FALSE, FALSE, sizeof(Token));
    return splitter;
}

void word_splitter_free(WordSplitter *splitter)
{
    if (!splitter)
        return;
    if (splitter->dictionary)
        ubrk_close(splitter->dictionary);
    g_array_unref(splitter->tokens);
    g_free(splitter);
}

/* Unicode counts some marks as letters, such as the Armenian ՞ and the Hebrew ׳. */
static bool is_letter_by_unicode(gunichar character)
{
    int32_t kind = u_getIntPropertyValue((UChar32)character, UCHAR_WORD_BREAK);
    return kind == U_WB_ALETTER && g_unichar_ispunct(character) &&
           g_unichar_type(character) != G_UNICODE_OTHER_SYMBOL;
}

/* Whoever names one apostrophe as a letter means the typeset one too. */
static bool is_named_letter(const TextRules *rules, gunichar character)
{
    return *rules->letters && (is_one_of(character, rules->letters) ||
                               (is_one_of(character, "'’") &&
                                (is_one_of('\'', rules->letters) || strstr(rules->letters, "’"))));
}

static bool is_word_character(const TextRules *rules, gunichar character)
{
    if (character < 0x80)
        return g_ascii_isalnum(character) || is_named_letter(rules, character);
    if (g_unichar_isalnum(character))
        return !prose_is_unspaced(character);
    return rules->version != FIRST_RULES &&
           (is_letter_by_unicode(character) || is_named_letter(rules, character));
}

static bool is_in_email_name(const char *at)
{
    for (int ahead = 0; ahead < LONGEST_LOOK_AHEAD; ahead++, at++)
        if (!g_ascii_isalnum(*at) && !is_one_of((guchar)*at & 0x7f, "+.-_%"))
            return *at == '@';
    return false;
}

/* Marks that Unicode puts inside words, but for the colons, which more often end a clause. */
static bool joins_by_unicode(gunichar mark)
{
    int32_t kind = u_getIntPropertyValue((UChar32)mark, UCHAR_WORD_BREAK);
    return (kind == U_WB_MIDLETTER || kind == U_WB_MIDNUMLET || kind == U_WB_EXTENDNUMLET ||
            is_one_of(mark, APOSTROPHES)) &&
           !u_hasBinaryProperty((UChar32)mark, UCHAR_TERMINAL_PUNCTUATION) && mark != '.';
}

/* Whether the mark at `at` holds the word characters on its two sides together. */
static bool joins(const TextRules *rules, gunichar before, const char *at, gunichar after)
{
    gunichar mark = peek(at);
    if (is_one_of(mark, "-'._@&\\’‐‑·׳״"))
        return true;
    if (is_one_of(mark, ",:/．٫٬"))
        return g_unichar_isdigit(before) && g_unichar_isdigit(after);
    if (mark == '"') /* Hebrew acronyms */
        return g_unichar_get_script(before) == G_UNICODE_SCRIPT_HEBREW &&
               g_unichar_get_script(after) == G_UNICODE_SCRIPT_HEBREW;
    if (mark == '+' || mark == '%')
        return is_in_email_name(at);
    return rules->version != FIRST_RULES && joins_by_unicode(mark);
}

/* Whether the word at `at` looks like a sentence's first, and not like part of a name such as
 * java.util.List or Ann.Lee@a.example. `before` is the number of letters before the full stop. */
static bool opens_glued_sentence(const char *at, unsigned before)
{
    gunichar first = peek(at);
    if (!g_unichar_isalpha(first) || g_unichar_islower(first))
        return false;
    unsigned letters = 1;
    for (at = character_end(at); g_unichar_isalpha(peek(at)) && !prose_is_unspaced(peek(at));
         at = character_end(at), letters++)
        if (g_unichar_isupper(peek(at)))
            return false;
    if (g_ascii_isdigit(*at) || is_one_of(peek(at), "@_(") ||
        (*at == '.' && g_ascii_islower(at[1])))
        return false;
    /* Short parts are those of an abbreviation: Ph.D, or ई.पू in a script without case. */
    return g_unichar_isupper(first) ? before >= (letters > 1 ? 2 : 3) : before >= 3 && letters > 1;
}

/* Whether a word ends at a full stop that would join it to more. `letters` counts those before it,
 * and is 0 if the word has such a mark already. */
static bool ends_at_period(const TextRules *rules, const char *at, unsigned letters)
{
    return rules->version != FIRST_RULES && *at == '.' &&
           (mark_is_superscript(peek(at + 1)) || opens_glued_sentence(at + 1, letters));
}

/* The l' of l'eau */
static bool is_elided(const TextRules *rules, const char *start, const char *at)
{
    return g_hash_table_size(rules->elided) > 0 && is_one_of(peek(at), APOSTROPHES) &&
           prose_find_word(rules->elided, start, at - start);
}

static const char *word_end(const TextRules *rules, const char *start)
{
    const char *at = start;
    bool is_dotted = false;
    for (unsigned letters = 1;; letters++) {
        gunichar before = peek(at);
        at = character_end(at);
        if (is_elided(rules, start, at))
            return character_end(at);
        if (is_word_character(rules, peek(at)))
            continue;
        if (!*at)
            return at;
        const char *after = g_utf8_next_char(at);
        if (!is_word_character(rules, peek(after)) || !joins(rules, before, at, peek(after)) ||
            ends_at_period(rules, at, is_dotted ? 0 : letters))
            break;
        is_dotted = is_dotted || *at == '.' || *at == '@';
        at = after;
    }
    if (at == start + 1 && g_ascii_isupper(*start)) /* C++, F# */
        return g_str_has_prefix(at, "++") ? at + 2 : at + (*at == '#');
    return at;
}

static bool starts_address(const char *at)
{
    if (g_ascii_strncasecmp(at, "www.", 4) == 0)
        return g_ascii_isalnum(at[4]);
    if (g_ascii_strncasecmp(at, "mailto:", 7) == 0)
        return g_ascii_isalnum(at[7]);
    size_t scheme = 0;
    while (scheme < LONGEST_LOOK_AHEAD && g_ascii_isalpha(at[scheme]))
        scheme++;
    return scheme > 0 && strncmp(at + scheme, "://", 3) == 0;
}

/* An address takes the brackets that it opens, but not the sentence's marks after it. */
static const char *address_end(const TextRules *rules, const char *at)
{
    const char *end = at;
    for (int depth = 0; *at;) {
        gunichar character = peek(at);
        if (character >= 0x80 ? !is_word_character(rules, character) : is_one_of(character, "<>\""))
            break;
        depth += is_one_of(character, "([{") - is_one_of(character, ")]}");
        if (depth < 0)
            break;
        at = character_end(at);
        if (!is_one_of(character, ".,;:!?'*_([{"))
            end = at;
    }
    return end;
}

/* The end of a placeholder such as <unk> or </s>, or NULL. */
static const char *placeholder_end(const char *at)
{
    if (*at != '<')
        return NULL;
    const char *name = at + 1 + (at[1] == '/'), *end = name;
    while (end < name + LONGEST_LOOK_AHEAD && g_ascii_isalpha(*end))
        end++;
    return end > name && *end == '>' ? end + 1 : NULL;
}

/* -5, .5, '90s, #topic, @name */
static bool starts_with_sign(const TextRules *rules, const char *at)
{
    const char *next = g_utf8_next_char(at);
    if (is_one_of(peek(at), "'’"))
        return g_ascii_isdigit(*next) && g_str_has_prefix(next + 1, "0s");
    if (is_one_of(peek(at), "-+.−"))
        return g_ascii_isdigit(*next);
    return (*at == '#' || *at == '@') && is_word_character(rules, peek(next)) &&
           !g_ascii_isdigit(*next);
}

/* An apostrophe after a Hebrew letter is typed for ׳, unless it closes a quotation. */
static bool takes_geresh(const TextRules *rules, const Token *before, const char *end)
{
    return rules->version != FIRST_RULES && *end == '\'' && !(before && *before->start == '\'') &&
           g_unichar_get_script(peek(g_utf8_prev_char(end))) == G_UNICODE_SCRIPT_HEBREW;
}

/* `before` is the token that this one touches, or NULL. */
static Token token_at(const TextRules *rules, const Token *before, const char *at)
{
    const char *end = placeholder_end(at);
    if (!end && is_word_character(rules, peek(at))) {
        end = starts_address(at) ? address_end(rules, at) : word_end(rules, at);
        end = takes_geresh(rules, before, end) ? character_end(end) : end;
    }
    bool may_take_sign = !before || is_one_of(peek(before->start), "([{\"“‘«=");
    if (!end && may_take_sign && starts_with_sign(rules, at))
        end = word_end(rules, g_utf8_next_char(at));
    return end ? (Token){at, end, TOKEN_WORD} : mark_at(rules, before, at);
}

/* Adds the words of the run of unspaced letters at `start`. Returns its end, or NULL. */
static const char *split_by_dictionary(WordSplitter *splitter, const char *start, Error *error)
{
    const char *end = start;
    while (prose_is_unspaced(peek(end)))
        end = character_end(end);

    UErrorCode status = U_ZERO_ERROR;
    if (!splitter->dictionary)
        splitter->dictionary = ubrk_open(UBRK_WORD, "", NULL, 0, &status);
    UText text = UTEXT_INITIALIZER;
    utext_openUTF8(&text, start, end - start, &status);
    if (U_SUCCESS(status))
        ubrk_setUText(splitter->dictionary, &text, &status);
    for (const char *at = start; U_SUCCESS(status) && at < end;) {
        int32_t next = ubrk_next(splitter->dictionary);
        Token token = {at, next == UBRK_DONE ? end : start + next, TOKEN_WORD};
        g_array_append_val(splitter->tokens, token);
        at = token.end;
    }
    utext_close(&text);
    if (U_SUCCESS(status))
        return end;
    error_set(error, ERROR_INTERNAL, "ICU cannot split words: %s", u_errorName(status));
    return NULL;
}

GArray *word_splitter_split(WordSplitter *splitter, const char *text, Error *error)
{
    GArray *tokens = g_array_set_size(splitter->tokens, 0);
    bool is_revised = splitter->rules->version != FIRST_RULES;
    for (const char *at = text; *at;) {
        if (prose_is_unspaced(peek(at))) {
            at = split_by_dictionary(splitter, at, error);
            if (!at)
                return NULL;
            continue;
        }
        const Token *last = tokens->len ? &g_array_index(tokens, Token, tokens->len - 1) : NULL;
        Token token = token_at(splitter->rules, last && last->end == at ? last : NULL, at);
        bool separates = is_revised && token.kind != TOKEN_WORD && token.kind != TOKEN_STOP &&
                         mark_is_separator(peek(at));
        if (!separates)
            g_array_append_val(tokens, token);
        at = separates ? g_utf8_next_char(at) : token.end;
    }
    if (is_revised)
        marks_revise(tokens);
    return tokens;
}
