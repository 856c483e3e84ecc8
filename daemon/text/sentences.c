/* The sentence rules for raw prose. */
#include "daemon/text/sentences.h"

enum { LONGEST_ACRONYM_PART = 2, LONGEST_UNLISTED_ABBREVIATION = 6 };

typedef struct {
    Ending ending;
    bool joined, in_doubt;
} PeriodRole;

static bool is_spelled(const Token *token, const char *spelling)
{
    size_t length = token->end - token->start;
    return strlen(spelling) == length && memcmp(token->start, spelling, length) == 0;
}

static bool is_single_cased_letter(const Token *token)
{
    gunichar letter = g_utf8_get_char(token->start);
    return g_utf8_next_char(token->start) == token->end &&
           (g_unichar_isupper(letter) || g_unichar_islower(letter));
}

/* U.S.A, Ph.D */
static bool is_dotted_acronym(const Token *token)
{
    unsigned periods = 0, letters = 0;
    for (const char *at = token->start; at < token->end; at = g_utf8_next_char(at)) {
        if (*at == '.') {
            periods++;
            letters = 0;
        } else if (!g_unichar_isalpha(g_utf8_get_char(at)) || ++letters > LONGEST_ACRONYM_PART) {
            return false;
        }
    }
    return periods > 0;
}

/* What a full stop directly after the word is. */
static PeriodRole period_role(const TextRules *rules, const Token *word)
{
    size_t length = word->end - word->start;
    Abbreviation kind = prose_abbreviation(&rules->prose, word->start, length);
    bool is_own = prose_find_word(rules->prose.abbreviations, word->start, length);
    if (!is_own && is_single_cased_letter(word) && !is_spelled(word, "I") &&
        !is_spelled(word, "v")) {
        bool is_initial = g_unichar_isupper(g_utf8_get_char(word->start));
        return (PeriodRole){is_initial ? ENDING_ABBREVIATION : ENDING_SOFT, true, true};
    }
    if (kind == ABBREVIATION_TITLE)
        return (PeriodRole){ENDING_NONE, true, false};
    if (kind == ABBREVIATION_FINAL)
        return (PeriodRole){ENDING_SOFT, true, false};
    if (kind == ABBREVIATION_NUMBERED)
        return (PeriodRole){ENDING_NUMBERED, true, true};
    if (kind == ABBREVIATION_GENERAL || is_dotted_acronym(word))
        return (PeriodRole){ENDING_ABBREVIATION, true, false};
    if (length <= 2 && g_ascii_isdigit(word->start[0]) && g_ascii_isdigit(word->end[-1]))
        return (PeriodRole){ENDING_ORDINAL, true, true};
    if (rules->prose.has_language && g_unichar_isalpha(peek(word->start)) &&
        g_utf8_strlen(word->start, (gssize)length) <= LONGEST_UNLISTED_ABBREVIATION)
        return (PeriodRole){ENDING_SHORT_WORD, true, true};
    return (PeriodRole){ENDING_STOP, false, false};
}

static bool is_among(const Token *word, const char *const *spellings)
{
    for (; *spellings; spellings++)
        if (*word->start == **spellings && is_spelled(word, *spellings))
            return true;
    return false;
}

static Opening capital_opening(const Token *word)
{
    static const char *const starters[] = {"The", "This", "That", "These",   "There", "They", "It",
                                           "He",  "She",  "We",   "You",     "But",   "Then", "In",
                                           "If",  "When", "What", "However", NULL};
    static const char *const months[] = {"Januar",   "Jänner",      "Februar",      "März",
                                         "April",    "Mai",         "Juni",         "Juli",
                                         "August",   "September",   "Oktober",      "November",
                                         "Dezember", "Jahrhundert", "Jahrhunderts", NULL};
    if (is_among(word, starters))
        return OPENING_STARTER;
    return is_among(word, months) ? OPENING_MONTH : OPENING_CAPITAL;
}

static Opening opening_of(const Token *tokens, unsigned count)
{
    unsigned first = 0;
    while (first < count && tokens[first].kind != TOKEN_WORD)
        first++;
    if (first == count)
        return tokens->kind == TOKEN_QUOTE || tokens->kind == TOKEN_OTHER ? OPENING_MARK
                                                                          : OPENING_CONTINUES;
    const Token *word = &tokens[first];
    gunichar letter = g_utf8_get_char(word->start);
    if (!g_unichar_isalpha(letter))
        return OPENING_DIGIT;
    if (g_unichar_islower(letter))
        return OPENING_LOWER;
    if (first + 1 < count && word[1].kind == TOKEN_PERIOD && is_single_cased_letter(word))
        return OPENING_INITIAL;
    return capital_opening(word);
}

/* Whether a sentence may end at the mark although no space follows it. */
static bool is_glued_stop(const TextRules *rules, const Token *token)
{
    gunichar next = peek(token->end);
    if (token->kind == TOKEN_WIDE_STOP)
        return true;
    if (rules->version == FIRST_RULES)
        return token->kind == TOKEN_STOP && prose_is_unspaced(next);
    return token->kind == TOKEN_STOP ? !g_unichar_isdigit(next)
                                     : token->kind == TOKEN_EXCLAMATION && prose_is_unspaced(next);
}

/* After a stop that a space should follow, only a word that is not in lower case starts anew. */
static bool starts_after_lost_space(const Token *tokens, unsigned index)
{
    gunichar first = peek(tokens[index].start);
    if (tokens[index].kind != TOKEN_WORD || !g_unichar_isalpha(first) || g_unichar_islower(first))
        return false;
    while (index > 0 &&
           (tokens[index - 1].kind == TOKEN_CLOSER || tokens[index - 1].kind == TOKEN_QUOTE ||
            tokens[index - 1].kind == TOKEN_TRAILER))
        index--;
    /* A stop that opens the chunk is part of what follows: .NET */
    return index > 1 && (tokens[index - 1].kind == TOKEN_EXCLAMATION ||
                         (tokens[index - 1].kind == TOKEN_PERIOD && !prose_is_unspaced(first)));
}

/* Chinese and Japanese put no space after a stop, and other writers forget it, so a phrase ends at
 * the next word or opening mark. A quotation that a particle follows, as in 「…。」と, goes on. */
static unsigned phrase_length(const TextRules *rules, const Token *tokens, unsigned count)
{
    bool stopped = false;
    for (unsigned index = 0; index < count; index++) {
        TokenKind kind = tokens[index].kind;
        gunichar first = g_utf8_get_char(tokens[index].start);
        bool opens = kind == TOKEN_WORD || kind == TOKEN_OTHER ||
                     (kind == TOKEN_QUOTE && first >= 0x80 /* “ opens in Chinese */);
        bool is_particle = index > 0 && tokens[index - 1].kind == TOKEN_CLOSER &&
                           g_unichar_get_script(first) == G_UNICODE_SCRIPT_HIRAGANA;
        if (opens && !is_particle &&
            (stopped || (rules->version != FIRST_RULES && starts_after_lost_space(tokens, index))))
            return index;
        if (is_glued_stop(rules, &tokens[index]))
            stopped = true;
        else if (opens || kind == TOKEN_PAUSE)
            stopped = false;
    }
    return count;
}

static bool is_stop(Ending ending)
{
    return ending == ENDING_STOP || ending_is_weak(ending);
}

static Ending ending_with(Ending before, TokenKind kind)
{
    switch (kind) {
    case TOKEN_PERIOD:
    case TOKEN_STOP:
    case TOKEN_WIDE_STOP:
        return ENDING_STOP;
    case TOKEN_EXCLAMATION:
        return ENDING_EXCLAIMED;
    case TOKEN_ELLIPSIS:
        return ENDING_SOFT;
    case TOKEN_CLOSER:
    case TOKEN_QUOTE:
    case TOKEN_TRAILER:
        return is_stop(before) ? ENDING_QUOTED : before;
    default:
        return ENDING_NONE;
    }
}

/* NFC turns the Greek question mark into a semicolon. */
static bool is_greek_question_mark(const Token *token)
{
    gunichar before = g_utf8_get_char(g_utf8_prev_char(token->start));
    return *token->start == ';' && g_unichar_get_script(before) == G_UNICODE_SCRIPT_GREEK;
}

/* The endings that only the gaps on both sides of a phrase can settle, or else `ending`. */
static Ending revised_ending(const Token *tokens, unsigned count, Ending ending)
{
    if (count == 1 && g_unichar_type(peek(tokens->start)) == G_UNICODE_DASH_PUNCTUATION &&
        tokens->kind == TOKEN_OTHER)
        return ENDING_DASH;
    if (count >= 3 && *tokens[count - 2].start == '[' && tokens[count - 1].kind == TOKEN_WORD &&
        (tokens[count - 3].kind == TOKEN_PERIOD || tokens[count - 3].kind == TOKEN_TRAILER))
        return ENDING_OPEN_NOTE;
    return count >= 2 && *tokens[1].start == ']' && ending == ENDING_NONE &&
                   *tokens[count - 1].start == ']'
               ? ENDING_NOTE_END
               : ending;
}

Phrase phrase_read(const TextRules *rules, Token *tokens, unsigned count, unsigned *used)
{
    count = *used = phrase_length(rules, tokens, count);
    bool only_closes = tokens->kind == TOKEN_CLOSER || tokens->kind == TOKEN_TRAILER;
    Phrase phrase = {.opening = opening_of(tokens, count),
                     .ending = only_closes ? ENDING_CLOSERS : ENDING_NONE};
    for (unsigned index = 0; index < count; index++) {
        Token token = tokens[index];
        phrase.ending = ending_with(phrase.ending, token.kind);
        if (token.kind == TOKEN_PAUSE && index > 0 && is_greek_question_mark(&token))
            phrase.ending = ENDING_QUOTED;
        if (token.kind == TOKEN_WORD && index + 1 < count &&
            tokens[index + 1].kind == TOKEN_PERIOD && tokens[index + 1].start == token.end) {
            PeriodRole role = period_role(rules, &token);
            bool is_last = index + 2 == count;
            if (role.joined &&
                (!role.in_doubt || is_last || tokens[index + 2].kind == TOKEN_PAUSE)) {
                token.end = tokens[++index].end;
                phrase.ending = role.ending;
                phrase.period_in_doubt = role.in_doubt && is_last && token.end[-1] == '.';
            }
        }
        tokens[phrase.token_count++] = token;
    }
    if (count == 1 && tokens->kind == TOKEN_PERIOD)
        phrase.ending = ENDING_PERIOD;
    if (rules->version != FIRST_RULES)
        phrase.ending = revised_ending(tokens, phrase.token_count, phrase.ending);
    return phrase;
}

Ending ending_after(Ending before, Ending phrase)
{
    if (phrase == ENDING_CLOSERS)
        return ending_with(before, TOKEN_CLOSER);
    if (phrase == ENDING_PERIOD) /* . . . is an ellipsis */
        return is_stop(before) || before == ENDING_SOFT ? ENDING_SOFT : ENDING_STOP;
    if (phrase == ENDING_NOTE_END)
        return before == ENDING_OPEN_NOTE ? ENDING_QUOTED : ENDING_NONE;
    return phrase;
}

bool sentence_ends(Ending ending, Opening opening, unsigned tokens_so_far)
{
    if (opening == OPENING_CONTINUES)
        return false;
    switch (ending) {
    case ENDING_STOP:
    case ENDING_EXCLAIMED:
    case ENDING_SHORT_WORD:
        return true;
    case ENDING_QUOTED:
        return opening != OPENING_LOWER;
    case ENDING_SOFT:
        return opening == OPENING_CAPITAL || opening == OPENING_STARTER || opening == OPENING_MONTH;
    case ENDING_ABBREVIATION:
        return opening == OPENING_STARTER;
    case ENDING_NUMBERED:
        return opening != OPENING_DIGIT && opening != OPENING_LOWER;
    case ENDING_ORDINAL: /* as a sentence's first word, it numbers an item of a list */
        return opening != OPENING_LOWER && opening != OPENING_MONTH && tokens_so_far > 1;
    default:
        return false;
    }
}
