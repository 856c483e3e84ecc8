/* Word splitting. Our own rules serve scripts with spaces, since Unicode's default ones take
 * addresses and hyphenated words apart; ICU's dictionaries serve the scripts without. */
#include "daemon/text/words.h"

#include <string.h>
#include <unicode/ubrk.h>
#include <unicode/uchar.h>
#include <unicode/utext.h>

#include "proto/prose.h"

enum { ZERO_WIDTH_JOINER = 0x200d, ELLIPSIS = 0x2026, LONGEST_LOOK_AHEAD = 64 };

struct WordSplitter {
    GArray *tokens;
    UBreakIterator *dictionary; /* opened when first needed */
};

WordSplitter *word_splitter_new(void)
{
    WordSplitter *splitter = g_new0(WordSplitter, 1);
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

static gunichar peek(const char *at)
{
    return (guchar)*at < 0x80 ? (guchar)*at : g_utf8_get_char(at);
}

static bool is_one_of(gunichar character, const char *set)
{
    if (character < 0x80)
        return character && strchr(set, (int)character);
    return g_utf8_strchr(set, -1, character);
}

static bool is_word_character(gunichar character)
{
    if (character < 0x80)
        return g_ascii_isalnum(character);
    return g_unichar_isalnum(character) && !prose_is_unspaced(character);
}

static bool is_flag_half(gunichar character)
{
    return character >= 0x1f1e6 && character <= 0x1f1ff;
}

static bool extends_a_character(gunichar character)
{
    bool is_skin_tone = character >= 0x1f3fb && character <= 0x1f3ff;
    return character >= 0x80 && (g_unichar_ismark(character) || is_skin_tone ||
                                 g_unichar_type(character) == G_UNICODE_FORMAT);
}

/* The end of the character as a reader sees it: with its accents, or a whole emoji sequence. */
static const char *character_end(const char *at)
{
    gunichar last = peek(at);
    at = g_utf8_next_char(at);
    if (is_flag_half(last) && is_flag_half(peek(at)))
        at = g_utf8_next_char(at);
    for (gunichar next = peek(at); next >= 0x80; last = next, next = peek(at)) {
        bool joined = last == ZERO_WIDTH_JOINER && g_unichar_type(next) == G_UNICODE_OTHER_SYMBOL;
        if (!joined && !extends_a_character(next))
            break;
        at = g_utf8_next_char(at);
    }
    return at;
}

static bool is_in_email_name(const char *at)
{
    for (int ahead = 0; ahead < LONGEST_LOOK_AHEAD; ahead++, at++)
        if (!g_ascii_isalnum(*at) && !is_one_of((guchar)*at & 0x7f, "+.-_%"))
            return *at == '@';
    return false;
}

/* Whether the mark at `at` holds the word characters on its two sides together. */
static bool joins(gunichar before, const char *at, gunichar after)
{
    gunichar mark = peek(at);
    if (is_one_of(mark, "-'._@&\\’‐‑·׳״"))
        return true;
    if (is_one_of(mark, ",:/．٫٬"))
        return g_unichar_isdigit(before) && g_unichar_isdigit(after);
    if (mark == '"') /* Hebrew acronyms */
        return g_unichar_get_script(before) == G_UNICODE_SCRIPT_HEBREW &&
               g_unichar_get_script(after) == G_UNICODE_SCRIPT_HEBREW;
    return (mark == '+' || mark == '%') && is_in_email_name(at);
}

static const char *word_end(const char *start)
{
    const char *at = start;
    for (;;) {
        gunichar before = peek(at);
        at = character_end(at);
        if (is_word_character(peek(at)))
            continue;
        if (!*at)
            return at;
        const char *after = g_utf8_next_char(at);
        if (!is_word_character(peek(after)) || !joins(before, at, peek(after)))
            break;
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
static const char *address_end(const char *at)
{
    const char *end = at;
    for (int depth = 0; *at;) {
        gunichar character = peek(at);
        if (character >= 0x80 ? !is_word_character(character) : is_one_of(character, "<>\""))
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
static bool starts_with_sign(const char *at)
{
    const char *next = g_utf8_next_char(at);
    if (is_one_of(peek(at), "'’"))
        return g_ascii_isdigit(*next) && g_str_has_prefix(next + 1, "0s");
    if (is_one_of(peek(at), "-+.−"))
        return g_ascii_isdigit(*next);
    return (*at == '#' || *at == '@') && is_word_character(peek(next)) && !g_ascii_isdigit(*next);
}

static TokenKind mark_kind(gunichar mark)
{
    if (mark == '.')
        return TOKEN_PERIOD;
    if (mark == ELLIPSIS)
        return TOKEN_ELLIPSIS;
    if (is_one_of(mark, "。！？｡．"))
        return TOKEN_WIDE_STOP;
    if (u_hasBinaryProperty((UChar32)mark, UCHAR_S_TERM) || is_one_of(mark, "។།"))
        return TOKEN_STOP;
    if (is_one_of(mark, ",;:、，；：،؛"))
        return TOKEN_PAUSE;
    GUnicodeType type = g_unichar_type(mark);
    if (type == G_UNICODE_CLOSE_PUNCTUATION || type == G_UNICODE_FINAL_PUNCTUATION)
        return TOKEN_CLOSER;
    if (type == G_UNICODE_INITIAL_PUNCTUATION || is_one_of(mark, "\"'_*"))
        return TOKEN_QUOTE;
    return TOKEN_OTHER;
}

/* One mark, or a run that reads as one: ... -- ?! '' */
static Token mark_at(const char *at)
{
    gunichar mark = peek(at);
    Token token = {at, character_end(at), mark_kind(mark)};
    if (mark == '!' || mark == '?') {
        while (*token.end == '!' || *token.end == '?')
            token.end = character_end(token.end);
    } else if (is_one_of(mark, ".-*=_~#+'`…—")) {
        while (peek(token.end) == mark)
            token.end = character_end(token.end);
    }
    if (mark == '.' && at[1] == '.')
        token.kind = TOKEN_ELLIPSIS;
    return token;
}

static Token token_at(const char *at, bool may_take_sign)
{
    const char *end = placeholder_end(at);
    if (!end && is_word_character(peek(at)))
        end = starts_address(at) ? address_end(at) : word_end(at);
    if (!end && may_take_sign && starts_with_sign(at))
        end = word_end(g_utf8_next_char(at));
    return end ? (Token){at, end, TOKEN_WORD} : mark_at(at);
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
    g_array_set_size(splitter->tokens, 0);
    bool may_take_sign = true;
    for (const char *at = text; at && *at;) {
        if (prose_is_unspaced(peek(at))) {
            at = split_by_dictionary(splitter, at, error);
            if (!at)
                return NULL;
            may_take_sign = false;
            continue;
        }
        Token token = token_at(at, may_take_sign);
        g_array_append_val(splitter->tokens, token);
        may_take_sign = is_one_of(peek(at), "([{\"“‘«=");
        at = token.end;
    }
    return splitter->tokens;
}
