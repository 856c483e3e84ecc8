/* Chances, chance events and gradients in integers, so that every device learns the same. */
#pragma once

#include "kernels/base/common.h"
#include "kernels/teach/abi.h"

#define ODDS_BITS 20
#define EVEN_ODDS (1 << ODDS_BITS)

/* The odds of what scores `gap` (at least 0) below another, times EVEN_ODDS, within 0.02%. */
static inline uint odds_below(int gap)
{
    /* A cubic for 2^-x on [0, 1), in units of 2^-16. */
    uint rest = (uint)gap % SCORE_ONE;
    uint sum = 15128 - 2592 * rest / SCORE_ONE;
    sum = 45306 - sum * rest / SCORE_ONE;
    sum = 65536 - sum * rest / SCORE_ONE;
    return sum << (ODDS_BITS - 16) >> min((uint)gap / SCORE_ONE, 31u);
}

/* The score of a sum of such odds. */
static inline int score_of_odds(uint odds)
{
    return (log2_fixed(odds) - (ODDS_BITS << 16)) / (65536 / SCORE_ONE);
}

/* The bits that stay when a quarter, at random, are dropped. A seed of 0 drops none. */
static inline ulong surviving_bits(uint seed, uint item)
{
    ulong bits = mix64((ulong)seed << 32 | item);
    return seed ? bits | mix64(bits) : ~0ul;
}

/* What makes up for the dropped features. */
#define RESTORE_DROPPED(sum, seed) ((seed) ? (sum)*4 / 3 : (sum))

/* A gradient is kept doubled, and its lowest bit says that its place is in the list `touched`,
 * whose first uint is its length. */
static inline void add_gradient(__global int *gradients, __global uint *touched, uint place,
                                int gradient)
{
    if (!(atomic_add(gradients + place, 2 * gradient) & 1) &&
        !(atomic_or(gradients + place, 1) & 1))
        touched[1 + atomic_inc(touched)] = place;
}
