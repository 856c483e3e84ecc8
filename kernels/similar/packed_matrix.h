/* The layout of a matrix of bytes or bits that is to be multiplied; shared with the host.
 *
 * A row is cut into steps of 32 bytes, and 16 rows make a strip. One step of one strip is 32
 * uint4s: number 4 * r + q holds words 2q and 2q + 1 of row r, then the same two of row r + 8. That
 * is what lane 4 * r + q of a warp gives a tensor unit, so each warp loads it in one piece. */
#pragma once

#include "kernels/base/abi.h"

#define STEP_WORDS 8u
#define STRIP_ROWS 16u
#define PACKED_STEP_MULTIPLE 4u
#define PACKED_ROW_MULTIPLE 128u

/* Where a row's 32-bit word stands, in words. */
static inline size_t packed_word(uint steps, uint row, uint word)
{
    size_t piece = (size_t)(row / STRIP_ROWS) * steps + word / STEP_WORDS;
    uint inside = row % 8 * 16 + word % STEP_WORDS / 2 * 4 + row / 8 % 2 * 2 + word % 2;
    return piece * 128 + inside;
}

static inline size_t packed_byte(uint steps, uint row, uint column)
{
    return packed_word(steps, row, column / 4) * 4 + column % 4;
}
