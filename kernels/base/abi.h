/* Constants and layouts shared by the host and the kernels. */
#pragma once

#ifndef __OPENCL_VERSION__
#include <stdint.h>
#include <sys/types.h> /* uint, ulong: 32 and 64 bits, as in OpenCL C */
_Static_assert(sizeof(ulong) == 8, "lgd needs a 64-bit host");
#endif

#define NO_ID 0xffffffffu /* no word, class or symbol */

/* Longer sentences are counted, but not parsed. */
#define MAX_PARSE_WORDS 256u
#define MAX_WINDOW 32u

/* A token's marks: one byte beside its word. */
#define MARK_FIRST 1u        /* it opens a sentence */
#define MARK_CAPITALISED 2u  /* its first letter is a capital */
#define MARK_ALL_CAPITALS 4u /* it has two or more letters, all capitals */
#define MARK_PUNCTUATION 8u  /* it is all punctuation */
#define MARK_BREAK 16u       /* punctuation that parts phrases: not a hyphen, slash or quote */
#define MARK_OPENING 32u     /* punctuation that belongs to what follows, as "(" does */

/* A symbol is a word's id or, after substitution, a class's. A pair's key is two symbols. */
#define PAIR_KEY(left, right) ((ulong)(left) << 32 | (right))
#define PAIR_LEFT(key) ((uint)((key) >> 32))
#define PAIR_RIGHT(key) ((uint)(key))
#define EMPTY_KEY 0xfffffffffffffffful

typedef struct {
    ulong key;
    ulong count;
} PairSlot;

/* A link joins two places in a sentence, counted from 0; left < right. */
#define LINK(left, right) ((uint)(left) << 16 | (uint)(right))
#define LINK_LEFT(link) ((link) >> 16)
#define LINK_RIGHT(link) ((link)&0xffffu)

/* A connector is the symbol at a link's other end, and the side it is on. */
#define CONNECTOR(symbol, is_right) ((uint)(symbol) << 1 | (uint)(is_right))
#define CONNECTOR_SYMBOL(connector) ((connector) >> 1)
#define CONNECTOR_IS_RIGHT(connector) ((connector)&1u)

/* Link scores are integers, so that every device finds the same parse. Within +-MAX_SCORE, the
 * sum over a tree fits an int. */
#define SCORE_ONE 4096 /* one bit */
#define MAX_SCORE (1 << 21)

/* A sentence's chart is a triangle, stored by width: cell (0, i) scores word i as the root, and
 * cell (width, i) the link between i and i + width. */
#define CHART_CELLS(length) ((length) * ((length) + 1) / 2)
#define CHART_CELL(length, width, left) ((width) * (2 * (length) + 1 - (width)) / 2 + (left))

/* The finaliser of SplitMix64. Digests and stored samples depend on it. */
static inline ulong mix64(ulong value)
{
    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9ul;
    value = (value ^ value >> 27) * 0x94d049bb133111ebul;
    return value ^ value >> 31;
}
