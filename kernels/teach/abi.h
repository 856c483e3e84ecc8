/* What the kernels of a taught model share with the host. Scores are in bits, times SCORE_ONE. */
#pragma once

#include "kernels/base/abi.h"

#ifndef __OPENCL_VERSION__
typedef unsigned char uchar;
#endif

/* UD's parts of speech, in the order of their names. */
enum {
    UPOS_ADJ,
    UPOS_ADP,
    UPOS_ADV,
    UPOS_AUX,
    UPOS_CCONJ,
    UPOS_DET,
    UPOS_INTJ,
    UPOS_NOUN,
    UPOS_NUM,
    UPOS_PART,
    UPOS_PRON,
    UPOS_PROPN,
    UPOS_PUNCT,
    UPOS_SCONJ,
    UPOS_SYM,
    UPOS_VERB,
    UPOS_X,
    UPOS_COUNT,
    UPOS_NONE = UPOS_COUNT, /* beyond the sentence, or not known */
};

/* A label is a tag or a relation. A head counts from 1 in its sentence, with 0 for the root. */
#define NO_LABEL 255u
#define NO_HEAD 0xffffu

/* The scores of a token's labels lie side by side, and are loaded LABEL_LANES at a time. */
#define LABEL_LANES 8u
#define LABEL_STRIDE(count) (((count) + LABEL_LANES - 1) / LABEL_LANES * LABEL_LANES)
#define TAG_STRIDE LABEL_STRIDE(UPOS_COUNT)

/* The chances of the parts of trees. In a long sentence, each is a sum of very many small ones. */
#define CHANCE_BITS 28
#define CERTAIN (1 << CHANCE_BITS)
/* Coarser chances, which fit a short: those of labels, and gradients. */
#define SHARE_BITS 10
#define WHOLE_SHARE (1 << SHARE_BITS)
/* A smaller gradient is not worth its atomic additions. */
#define LEAST_GRADIENT 4

#define TEACH_GROUP 32u
#define WIDE_TEACH_GROUP 256u

#define AFFIX_LENGTHS 4u
typedef struct {
    ulong hash;
    uint prefixes[AFFIX_LENGTHS], suffixes[AFFIX_LENGTHS]; /* of one character, of two, ... */
    uint entry;                                            /* in the dictionary, or NO_ID */
    uchar shape, length;
    uchar usual_tag, is_common; /* by the dictionary */
} TeachWord;

/* The class tree is cut three times, so that classes with few examples can lean on their kin. */
enum { CUT_FINE, CUT_MIDDLE, CUT_COARSE, CUT_COUNT };
#define FINE_GROUPS 50u
#define NO_GROUP FINE_GROUPS

typedef struct {
    uint word; /* among the passage's distinct ones */
    uint sentence, class_id;
    uchar groups[CUT_COUNT], marks;
} TeachToken;

/* A token's best label, and the next if that has a fair chance, else the best again. */
typedef struct {
    uchar best, second;
} Guess;

/* A row of a survey sums over one word's tokens: the shares of its tags, and of those beside it. */
enum {
    SURVEY_OWN = 0,
    SURVEY_LEFT = UPOS_COUNT,
    SURVEY_RIGHT = SURVEY_LEFT + UPOS_COUNT + 1,
    SURVEY_WIDTH = SURVEY_RIGHT + UPOS_COUNT + 1,
};

/* A word's profile is PROFILE_LENGTH chars, in which PROFILE_ONE stands for 1. */
#define PROFILE_LENGTH 256u
#define PROFILE_ONE 32

/* A tree's score is the sum of its parts'. Each part joins two words, `from` and `to`. */
enum {
    PART_ARC,     /* `from` heads `to`. On the diagonal: it is the root */
    PART_EDGE,    /* the phrase of `from` ends at `to`. On the diagonal: it does on the right */
    PART_SIBLING, /* `to` is the next dependent out from `from`, on one side of their head. The
                     diagonal goes on from the rows of PART_EDGE: the phrase ends on the left */
    PART_COUNT,
};

/* With the words in a ring, cells lie by distance, so neighbouring lanes read neighbouring ints. */
#define PART_CELL(length, part, from, to) \
    (((part) * (length) + (to) - (from) + ((to) < (from) ? (length) : 0)) * (length) + (from))
#define PART_CELLS(length) (PART_COUNT * (length) * (length))
/* Within this, the sum over a tree of MAX_PARSE_WORDS fits an int. */
#define MAX_PART_SCORE (64 * SCORE_ONE)

/* How well UD's guidelines let a tag be headed by another, or by UPOS_NONE as the root: 0 to 3. */
#define FIT_LEVELS 4u
#define TAG_PAIR(dependent, head) ((dependent) * (UPOS_COUNT + 1) + (head))
#define TAG_PAIRS (UPOS_COUNT * (UPOS_COUNT + 1))
