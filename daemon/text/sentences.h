/* Where sentences of raw prose end. The choice is made at each gap, from how the text before it
 * ends and how the text after it opens. prose_sentence_starts must stay true to these rules. */
#pragma once

#include "daemon/text/words.h"

typedef enum {
    OPENING_CONTINUES, /* marks that cannot start a sentence: , ) . */
    OPENING_MARK,      /* other marks, and no word */
    OPENING_LOWER,
    OPENING_DIGIT,
    OPENING_INITIAL,
    OPENING_CAPITAL, /* or a letter of a script without case */
    OPENING_STARTER, /* a capitalised word that is seldom part of a name: The */
    OPENING_MONTH,   /* in German, where a day's number takes a full stop */
} Opening;

typedef enum {
    ENDING_NONE,
    ENDING_STOP,
    ENDING_EXCLAIMED,  /* ! or ? */
    ENDING_SHORT_WORD, /* with a full stop: an unlisted abbreviation if the sentence goes on */
    ENDING_QUOTED,     /* a stop, then closing quotes or brackets */
    ENDING_SOFT,       /* an ellipsis, or etc. */
    ENDING_ABBREVIATION,
    ENDING_NUMBERED,
    ENDING_ORDINAL, /* one or two digits and a full stop */
    ENDING_CLOSERS, /* nothing but closing quotes or brackets; see ending_after */
    ENDING_PERIOD,  /* nothing but a full stop; likewise */
    ENDING_DASH, /* nothing but a dash, which may set off a speaker: Да? — сказал он */
    ENDING_OPEN_NOTE, /* a stop and half a footnote's sign: .[citation */
    ENDING_NOTE_END,  /* the other half: needed] */
} Ending;

/* Tokens with no gap between them at which a sentence could end. */
typedef struct {
    Opening opening;
    Ending ending;
    /* The last token is a word with a full stop, which comes off if the sentence ends here. */
    bool period_in_doubt;
    unsigned token_count;
} Phrase;

/* Reads the phrase that starts the `count` tokens. It joins abbreviations to their full stops in
 * place, and sets *used to the number of tokens that it read. */
Phrase phrase_read(const TextRules *rules, Token *tokens, unsigned count, unsigned *used);

/* The ending of the text so far, once a phrase has been added to it. */
Ending ending_after(Ending before, Ending phrase);

/* Whether the ending holds before lower case only in text that has no capitals to go by. */
static inline bool ending_is_weak(Ending ending)
{
    return ending == ENDING_EXCLAIMED || ending == ENDING_SHORT_WORD;
}

/* `tokens_so_far` is the length of the sentence up to the gap. */
bool sentence_ends(Ending ending, Opening opening, unsigned tokens_so_far);
