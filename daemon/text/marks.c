/* Marks are told by their Unicode properties. Unicode has none for word separators, and leaves the
 * full stops of a few scripts out of Sentence_Terminal, so those are told by their names. */
#include "daemon/text/marks.h"

#include <unicode/uchar.h>

enum { ZERO_WIDTH_JOINER = 0x200d, ELLIPSIS = 0x2026, LONGEST_NAME = 128 };
enum { LONGEST_EMPHASIS = 2, LONGEST_NOTE = 5 /* tokens between the brackets: [1,2,3] */ };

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

const char *character_end(const char *at)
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

typedef enum { NAMED_OTHERWISE, NAMED_SEPARATOR, NAMED_STOP } NamedRole;

static NamedRole role_in_name(UChar32 mark)
{
    UErrorCode status = U_ZERO_ERROR;
    char name[LONGEST_NAME + 1] = "";
    u_charName(mark, U_UNICODE_CHAR_NAME, name, LONGEST_NAME, &status);
    if (g_regex_match_simple("WORD ?(SPACE|SEPARATOR|DIVIDER)|(SYLLABIC|DELIMITER|MARK) TSHEG"
                             "($| BSTAR)",
                             name, 0, 0))
        return NAMED_SEPARATOR;
    return g_regex_match_simple(" (SHAD|FULL STOP|KHAN|BARIYOOSAN|ANGKHANKHU|KHOMUT)$", name, 0, 0)
               ? NAMED_STOP
               : NAMED_OTHERWISE;
}

static UBool index_range(const void *roles, UChar32 start, UChar32 limit, UCharCategory category)
{
    for (UChar32 mark = start; category == U_OTHER_PUNCTUATION && mark < limit; mark++)
        g_hash_table_insert((GHashTable *)roles, GINT_TO_POINTER(mark),
                            GINT_TO_POINTER(role_in_name(mark)));
    return true;
}

static gpointer index_named_roles(gpointer unused)
{
    (void)unused;
    GHashTable *roles = g_hash_table_new(NULL, NULL);
    u_enumCharTypes(index_range, roles);
    return roles;
}

static NamedRole named_role(gunichar character)
{
    static GOnce once = G_ONCE_INIT;
    if (character < 0x80 || u_charType((UChar32)character) != U_OTHER_PUNCTUATION)
        return NAMED_OTHERWISE;
    GHashTable *roles = g_once(&once, index_named_roles, NULL);
    return GPOINTER_TO_INT(g_hash_table_lookup(roles, GUINT_TO_POINTER(character)));
}

bool mark_is_separator(gunichar character)
{
    return named_role(character) == NAMED_SEPARATOR;
}

bool mark_is_direction(gunichar character)
{
    return character >= 0x80 && u_hasBinaryProperty((UChar32)character, UCHAR_BIDI_CONTROL);
}

bool mark_is_superscript(gunichar character)
{
    return character >= 0x80 && g_unichar_type(character) == G_UNICODE_OTHER_NUMBER &&
           u_getIntPropertyValue((UChar32)character, UCHAR_DECOMPOSITION_TYPE) == U_DT_SUPER;
}

bool mark_is_pause(const char *spelling)
{
    return u_hasBinaryProperty((UChar32)peek(spelling), UCHAR_TERMINAL_PUNCTUATION) &&
           !*character_end(spelling);
}

static TokenKind first_kind(gunichar mark)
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

static TokenKind current_kind(gunichar mark)
{
    if (mark == '!' || mark == '?')
        return TOKEN_EXCLAMATION;
    TokenKind kind = first_kind(mark);
    if (kind != TOKEN_OTHER)
        return kind;
    if (named_role(mark) == NAMED_STOP)
        return TOKEN_STOP;
    return u_hasBinaryProperty((UChar32)mark, UCHAR_TERMINAL_PUNCTUATION) ? TOKEN_PAUSE : kind;
}

/* How people type a script's full stop on a keyboard that lacks it: its length at `at`, or 0. */
static size_t stand_in_stop(const Token *before, const char *at)
{
    if (g_str_has_prefix(at, "፡፡"))
        return strlen("፡፡");
    if (!before || before->kind != TOKEN_WORD)
        return 0;
    switch (g_unichar_get_script(peek(g_utf8_prev_char(at)))) {
    case G_UNICODE_SCRIPT_ARMENIAN:
        return *at == ':';
    case G_UNICODE_SCRIPT_ETHIOPIC:
        return g_str_has_prefix(at, "::") ? 2 : 0;
    case G_UNICODE_SCRIPT_DEVANAGARI:
    case G_UNICODE_SCRIPT_BENGALI:
    case G_UNICODE_SCRIPT_GURMUKHI:
    case G_UNICODE_SCRIPT_ORIYA:
        return strspn(at, "|");
    default:
        return 0;
    }
}

/* Eyes, perhaps a tear and a nose, and a mouth. Against a word only a plain smile or frown is one,
 * since C:\ and Note:D are not. */
static const char *face_end(const char *at, bool touches_word)
{
    at += *at == '>' && !touches_word;
    if (!is_one_of((guchar)*at, touches_word ? ":;" : ":;="))
        return NULL;
    at += 1 + (at[1] == '\'');
    at += *at == '-' || *at == '^';
    char mouth = *at;
    if (mouth < 0 || !is_one_of(mouth, touches_word ? "()" : "()[]DPpOoSs3/\\|*"))
        return NULL;
    while (*at == mouth)
        at++;
    return at;
}

static const char *emoticon_end(const Token *before, const char *at)
{
    static const char *const whole[] = {"<3", "</3", "^_^", "^^", "^.^", "-_-", ">_<", ">.<"};
    bool touches_word = before && (before->kind == TOKEN_WORD || before->kind == TOKEN_CLOSER);
    if (touches_word && *at == ';' && g_ascii_isdigit(at[-1])) /* (&#39;) */
        return NULL;
    bool compares = touches_word && before->end - before->start == 1; /* x<3 */
    const char *end = (guchar)*at < 0x80 ? face_end(at, touches_word) : NULL;
    for (size_t i = 0; !end && !compares && i < G_N_ELEMENTS(whole); i++)
        if (g_str_has_prefix(at, whole[i]))
            end = at + strlen(whole[i]);
    if (!end || g_unichar_isalnum(peek(end)) || *end == '%' || character_end(end - 1) != end)
        return NULL;
    return is_one_of(peek(end), ".,") && g_ascii_isdigit(end[1]) ? NULL : end;
}

Token mark_at(const TextRules *rules, const Token *before, const char *at)
{
    gunichar mark = peek(at);
    Token token = {at, character_end(at), first_kind(mark)};
    if (rules->version != FIRST_RULES) {
        const char *emoticon = emoticon_end(before, at);
        if (emoticon)
            return (Token){at, emoticon, TOKEN_TRAILER};
        size_t stop = stand_in_stop(before, at);
        if (stop > 0)
            return (Token){at, character_end(g_utf8_prev_char(at + stop)), TOKEN_STOP};
        token.kind = current_kind(mark);
    }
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

static bool is_emphasis(const Token *token, char mark)
{
    return token->kind == TOKEN_QUOTE && *token->start == mark &&
           token->end - token->start <= LONGEST_EMPHASIS;
}

/* An underscore goes if it touches anything but a mark that people draw lines with. A star has
 * other uses, so it goes only as one of a pair around a whole word, and stays in 5*3*2. */
static void drop_emphasis(GArray *list)
{
    Token *tokens = (Token *)list->data, last = {0};
    guint kept = 0;
    for (guint i = 0; i < list->len; i++) {
        Token token = tokens[i];
        if (i + 2 < list->len && is_emphasis(&token, '*') && tokens[i + 1].kind == TOKEN_WORD &&
            is_emphasis(&tokens[i + 2], '*') && !(last.start && last.kind == TOKEN_WORD) &&
            !g_unichar_isalnum(peek(tokens[i + 2].end))) {
            last = tokens[kept++] = tokens[i + 1];
            i += 2;
            continue;
        }
        bool touches = (last.start && !strchr(RULE_CHARACTERS, *last.start)) ||
                       !strchr(RULE_CHARACTERS, *token.end);
        if (!touches || !is_emphasis(&token, '_'))
            tokens[kept++] = token;
        last = token;
    }
    g_array_set_size(list, kept);
}

/* How many of the tokens are a footnote's sign: [1], [a], (2), ¹, †. */
static guint note_length(const Token *tokens, guint count)
{
    gunichar first = peek(tokens->start);
    if (mark_is_superscript(first) || is_one_of(first, "†‡"))
        return 1;
    if (count < 3 || !(first == '[' || (first == '(' && g_ascii_isdigit(*tokens[1].start))))
        return 0;
    for (guint i = 2; i < count && i <= LONGEST_NOTE + 1; i++)
        if (*tokens[i].start == (first == '[' ? ']' : ')'))
            return i + 1;
    return 0;
}

static void find_notes(Token *tokens, guint count)
{
    for (guint i = 1; i < count; i++) {
        TokenKind before = tokens[i - 1].kind;
        if (before == TOKEN_WORD || before == TOKEN_OTHER || before == TOKEN_PAUSE ||
            (before == TOKEN_QUOTE && i == 1))
            continue;
        for (guint left = note_length(tokens + i, count - i); left > 0; left--)
            tokens[i + left - 1].kind = TOKEN_TRAILER;
    }
}

void marks_revise(GArray *tokens)
{
    drop_emphasis(tokens);
    find_notes((Token *)tokens->data, tokens->len);
}
