/* Layouts that the class kernels share with the host. Words stand by rank in all of them. */
#pragma once

#include "kernels/base/abi.h"

/* Every table has a column for each class, then one for the sentence boundary and one for words
 * without a class. A work-item scores CLASS_LANES columns at once, so rows are padded to that. */
#define CLASS_LANES 16u
#define BOUNDARY_CLASS(class_count) (class_count)
#define UNPLACED_CLASS(class_count) ((class_count) + 1)
#define CLASS_STRIDE(class_count) (((class_count) + 1 + CLASS_LANES) / CLASS_LANES * CLASS_LANES)

/* A word beside another, or beside the boundary, whose rank is the number of words. */
typedef struct {
    uint word;
    uint connector; /* CONNECTOR(neighbour, is_right) */
    uint weight;    /* the damped count, in fixed point */
} ClassEdge;

#define COUNT_EXPONENT 0.55f
#define WEIGHT_UNIT 16.0f /* the weight of a pair seen once, in all but huge corpora */

/* The context table: how much weight each class has beside each class, and on each side in all. */
#define CONTEXT_ROW(stride, is_right, neighbour) ((is_right) * (stride) + (neighbour))
#define TOTAL_ROW(stride, is_right) (2 * (stride) + (is_right))
#define CONTEXT_ROWS(stride) (2 * (stride) + 2)

enum { SUFFIX_COUNT = 4 };

/* The words that a word seems to be made from. */
enum {
    RELATIVE_SIBLING, /* two with the same stem and another ending */
    RELATIVE_SECOND_SIBLING,
    RELATIVE_TAIL, /* the longest that it ends in */
    RELATIVE_HEAD, /* the longest that it begins with */
    RELATIVE_COUNT,
};

/* The feature table has a row for each value of a feature: how many words of each class have it
 * and, in the boundary's column, how many in all. A word has a row, or NO_ID, for each of these. */
enum {
    FEATURE_ANY, /* row 0, which every word has */
    FEATURE_SHAPE,
    FEATURE_SCRIPTS,
    FEATURE_PREFIX,
    FEATURE_LENGTH,
    FEATURE_FREQUENCY,
    FEATURE_SYLLABLE, /* the last, in scripts that write a syllable as one wide character */
    FEATURE_SUFFIX,   /* the last character; then the last two, three and four */
    FEATURE_ENDINGS = FEATURE_SUFFIX + SUFFIX_COUNT,   /* where it and its first sibling differ */
    FEATURE_RELATIVE,                                  /* the class of each relative */
    FEATURE_GUIDE = FEATURE_RELATIVE + RELATIVE_COUNT, /* its class in a coarser clustering */
    FEATURE_COUNT,
};

enum {
    SHAPE_PUNCTUATION,
    SHAPE_DIGITS,
    SHAPE_LOWER_CASE,
    SHAPE_CAPITALISED, /* mostly, inside sentences */
    SHAPE_ONLY_FIRST,  /* seen only where a capital says nothing */
    SHAPE_HYPHENATED,  /* added to any of the four before it */
};

/* For merging, a class is a row: its contexts on both sides, its weight by shape, its totals. */
#define PROFILE_SHAPES(stride) (2 * (stride))
#define PROFILE_TOTALS(stride) (2 * (stride) + CLASS_LANES - 2)
#define PROFILE_WIDTH(stride) (2 * (stride) + CLASS_LANES)
