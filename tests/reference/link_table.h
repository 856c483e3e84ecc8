/* The link model's view of a sentence, and its score table, worked out cell by cell. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int length;
    const uint8_t *marks;      /* MARK_* a token */
    const uint32_t *tags;      /* a token */
    const uint8_t *is_content; /* a tag */
    int edge;                  /* the number of tags */
} TaggedSentence;

enum { REFERENCE_FEATURES = 9 };

bool reference_is_word(const TaggedSentence *sentence, int token);
/* How many words, and how many gaps between words with a break in them, lie from one token up to,
 * but not including, another. */
int reference_words_within(const TaggedSentence *sentence, int from, int to);
int reference_breaks_within(const TaggedSentence *sentence, int from, int to);
/* The tag of the word next to this one in its phrase, `step` being 1 or -1; or the edge. */
int reference_neighbour(const TaggedSentence *sentence, int token, int step);
/* The token that a punctuation mark attaches to; -1 for the first of a sentence without words. */
int reference_mark_head(const TaggedSentence *sentence, int token);

/* The table entries for a link between two words, or for one as the root. Returns how many. */
int reference_entries(const TaggedSentence *sentence, int left, int right, int *entries);
/* That cell's log odds, in bits. */
double reference_odds(const TaggedSentence *sentence, int left, int right, const int16_t *table);
