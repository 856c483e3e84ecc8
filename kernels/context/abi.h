/* The context model's layouts, shared by the host and the kernels. All logarithms are to base 2. */
#pragma once

#include "kernels/context/senses_abi.h"

/* The network tells this many groups of classes apart. */
#define CONTEXT_GROUPS 64u

/* A word's vector is the sum of this many rows of the network's table. */
#define WORD_FEATURES 5u

/* A symbol is an index into a list of these. */
typedef struct {
    ushort rows[WORD_FEATURES];
    ushort group; /* CONTEXT_GROUPS if it has none */
    float log_count;
} Symbol;

#define BOUNDARY_SYMBOL 0u

/* A stream is text as cells, with a boundary before, between and after the sentences. A place is an
 * index into it. */
#define CELL_LOWER_CASE 0u
#define CELL_CAPITALISED 1u
#define CELL_FIRST 2u /* it opens a sentence, so its capital says nothing */
#define CELL_CASES 3u
#define CELL(symbol, letter_case) ((uint)(symbol) << 2 | (letter_case))
#define CELL_SYMBOL(cell) ((cell) >> 2)
#define CELL_CASE(cell) ((cell)&3u)
#define BOUNDARY_CELL CELL(BOUNDARY_SYMBOL, CELL_LOWER_CASE)

/* Each row of the network's matrices predicts the cell at one place, or is idle (NO_ID). */
#define PLACE_HIDES_RIGHT 0x80000000u /* it sees only what comes before */
#define PLACE_OF(row_place) ((row_place) & ~PLACE_HIDES_RIGHT)
#define ALWAYS 0x10000u /* chances are out of this */

/* A word's chance to be among the candidates is out of this. */
#define CANDIDATE_UNIT (1u << 19)

/* A work-item takes this many numbers of a vector, and a team of work-items one row. */
#define CHUNK 8u
#define TEAM 8u

/* The table's gradients are integers, so that their sums do not depend on the order. */
#define GRADIENT_UNIT 131072.0f

/* Adam's rates of forgetting, and the gradient under which a step shrinks. */
#define MEAN_DECAY 0.9f
#define SQUARE_DECAY 0.99f
#define LEAST_GRADIENT 1e-4f

/* The weights at which a further sense is tried. */
#define TRIAL_WEIGHTS                   \
    {                                   \
        0.04f, 0.12f, 0.3f, 0.55f, 0.8f \
    }
#define TRIAL_COUNT 5u

/* A word's tokens in which another group has more than some part of its own group's share. */
typedef struct {
    uint count;
    float roots[CONTEXT_GROUPS]; /* of the groups' shares, summed */
} Parting;

/* How often each group, and last the boundary, stands on the left and on the right. */
typedef struct {
    uint sides[2][CONTEXT_GROUPS + 1];
} Neighbours;

/* No group is taken to be less likely than this, so that one token cannot prove a sense. */
#define LEAST_SHARE 1e-5f

/* The square roots of shares are summed as integers, in this unit. */
#define ROOT_UNIT 65536.0f

/* `generate` draws the best of this many words in one work-item. */
#define DRAW_SLICE 256u
