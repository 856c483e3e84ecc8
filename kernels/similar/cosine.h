/* What the host and the cosine kernels agree on. */
#pragma once

#include "kernels/base/abi.h"

/* Cosines are whole millionths, so parallel vectors reach exactly 1. */
#define COSINE_ONE 1000000u
#define COSINE_BITS 20u
#define COSINE_MASK ((1u << COSINE_BITS) - 1)

/* No vector is longer, so a dot product fits a float exactly. */
#define LONGEST_VECTOR 4095u
#define HEAVIEST_WEIGHT 255u

/* A group scores one word against a tile of candidates, in 32 KiB of local memory. */
#define COSINE_TILE 7168u
#define PLACE_BITS 24u /* of a candidate's place in its list */

#ifdef __OPENCL_VERSION__
/* Multiplications alone, which every device rounds alike. */
static inline uint cosine_of(uint dot, float inverse_norm, float other_inverse_norm)
{
    float cosine = (float)dot * (inverse_norm * other_inverse_norm);
    return min(convert_uint_rte(cosine * (float)COSINE_ONE), COSINE_ONE);
}

/* The square root, rounded down, of a number below 2^20: exact however sqrt rounds. */
static inline uint small_root(uint value)
{
    return (uint)sqrt((float)value + 0.5f);
}
#endif
