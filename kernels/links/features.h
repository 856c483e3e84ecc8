/* Which weights of the score table add up to a chart cell's score. Stored models depend on this
 * layout: a change needs a new format in daemon/learn/links/link_model.c. */
#pragma once

#include "kernels/base/common.h"
#include "kernels/links/abi.h"

#define LINK_FEATURES 9
#define ROOT_FEATURES 4

/* The first plane of each kind. */
#define PLANE_PAIR_BY_DISTANCE 0 /* 8 */
#define PLANE_PAIR_BY_GAP 8      /* 3 x 6: breaks, and content words, between the two */
#define PLANE_NEIGHBOURS 26      /* 4 x 7: a word with a neighbour, by reach */
#define PLANE_LEFT_WORD 54       /* 3, by breaks */
#define PLANE_RIGHT_WORD 57      /* 3 */
#define PLANE_SHAPE 60           /* 3 */
#define PLANE_ROOT 63            /* 3 + 3 */

static inline uint distance_bucket(uint distance)
{
    return min(distance, 5u) - 1 + (distance > 6) + (distance > 10) + (distance > 16);
}

static inline uint count_bucket(uint count)
{
    return min(count, 4u) + (count > 6);
}

static inline uint table_entry(uint side, uint plane, uint row, uint column)
{
    return (plane * side + row) * side + column;
}

static inline void link_features(LinkToken left, LinkToken right, uint side, uint *entries)
{
    uint distance = distance_bucket(right.place - left.place);
    uint breaks = min((uint)(right.phrase - left.phrase), 2u);
    uint between =
        count_bucket(right.content_before - left.content_before - (left.role & ROLE_CONTENT));
    uint reach = distance == 0 ? 0 : between + 1;

    entries[0] = table_entry(side, PLANE_PAIR_BY_DISTANCE + distance, left.tag, right.tag);
    entries[1] = table_entry(side, PLANE_PAIR_BY_GAP + breaks * 6 + between, left.tag, right.tag);
    entries[2] = table_entry(side, PLANE_NEIGHBOURS + reach, left.tag, left.before);
    entries[3] = table_entry(side, PLANE_NEIGHBOURS + 7 + reach, left.tag, left.after);
    entries[4] = table_entry(side, PLANE_NEIGHBOURS + 14 + reach, right.tag, right.before);
    entries[5] = table_entry(side, PLANE_NEIGHBOURS + 21 + reach, right.tag, right.after);
    entries[6] = table_entry(side, PLANE_LEFT_WORD + breaks, left.tag, reach);
    entries[7] = table_entry(side, PLANE_RIGHT_WORD + breaks, right.tag, reach);
    entries[8] = table_entry(side, PLANE_SHAPE + breaks, distance, between);
}

static inline void root_features(LinkToken word, uint side, uint *entries)
{
    uint phrase = min((uint)word.phrase, 2u);
    entries[0] =
        table_entry(side, PLANE_ROOT + phrase, word.tag, count_bucket(word.content_before));
    entries[1] = table_entry(side, PLANE_ROOT + 3, word.tag, count_bucket(word.content_after));
    entries[2] = table_entry(side, PLANE_ROOT + 4, word.tag, word.before);
    entries[3] = table_entry(side, PLANE_ROOT + 5, word.tag, word.after);
}

/* The log odds, in WEIGHT_ONE, that two words link or, if they are one, that it is the root.
 * `entries` has room for LINK_FEATURES, and receives the weights' places. */
static inline int cell_odds(LinkToken left, LinkToken right, __global const short *table, uint side,
                            uint *entries)
{
    int odds = 0;
    if (left.place == right.place) {
        root_features(left, side, entries);
        for (uint i = 0; i < ROOT_FEATURES; i++)
            odds += table[entries[i]];
        return odds - 3 * WEIGHT_ONE;
    }
    link_features(left, right, side, entries);
    for (uint i = 0; i < LINK_FEATURES; i++)
        odds += table[entries[i]];
    /* Before any weight is learned, the odds fall with the distance to the power 1.5. */
    return odds - log2_fixed(right.place - left.place) * 3 / (2 * LOG2_ONE / WEIGHT_ONE);
}

/* Moves along a chart of `length` words by `cells`. The walk is over when the width is `length`. */
static inline void advance_cell(uint length, uint cells, uint *width, uint *left)
{
    for (*left += cells; *width < length && *left >= length - *width; ++*width)
        *left -= length - *width;
}
