/* The tokens of raw prose that are not words, and what each means to a sentence. */
#pragma once

#include <string.h>

#include "daemon/text/rules.h"

/* What people draw lines with. */
#define RULE_CHARACTERS "%*=_~#-"

typedef enum {
    TOKEN_WORD,
    TOKEN_PERIOD,      /* always a token of its own here, even after an abbreviation */
    TOKEN_STOP,        /* other scripts' sentence marks, and by the first rules ! and ? */
    TOKEN_EXCLAMATION, /* ! ?, after which a sentence may go on */
    TOKEN_WIDE_STOP,   /* 。！？, which no space follows */
    TOKEN_ELLIPSIS,
    TOKEN_PAUSE,   /* , ; : */
    TOKEN_CLOSER,  /* ) ” » */
    TOKEN_QUOTE,   /* may open or close: " ' “ _ * */
    TOKEN_TRAILER, /* belongs to the sentence before it: a footnote's sign, an emoticon */
    TOKEN_OTHER,
} TokenKind;

typedef struct {
    const char *start, *end;
    TokenKind kind;
} Token;

static inline gunichar peek(const char *at)
{
    return (guchar)*at < 0x80 ? (guchar)*at : g_utf8_get_char(at);
}

static inline bool is_one_of(gunichar character, const char *set)
{
    if (character < 0x80)
        return character && strchr(set, (int)character);
    return g_utf8_strchr(set, -1, character);
}

/* The end of the character as a reader sees it: with its accents, or a whole emoji sequence. */
const char *character_end(const char *at);

/* The mark at `at`, or the run of marks that reads as one: ... -- ?! :-) `before` is the token that
 * it touches, or NULL. */
Token mark_at(const TextRules *rules, const Token *before, const char *at);

/* Whether it stands between words or syllables where other scripts have a space: ፡ ་ */
bool mark_is_separator(gunichar character);
/* Whether it only steers the direction of writing. */
bool mark_is_direction(gunichar character);
bool mark_is_superscript(gunichar character);
/* Whether the word, a token by itself, is a mark after which a reader pauses. */
bool mark_is_pause(const char *spelling);

/* Takes the marks of emphasis out of a chunk's tokens, and makes trailers of footnotes' signs. */
void marks_revise(GArray *tokens);
