/* What the kernels for products of float matrices share. Matrices are stored by rows, and a stride
 * is the distance between two rows. A file defines TILE_DEPTH before it includes this.
 *
 * A product may be cut along its depth into parts, so that a small result with a great depth still
 * fills a GPU. `depth` is then one part's, and the parts' results follow each other. */
#pragma once

#include "kernels/base/common.h"
#include "kernels/context/product_abi.h"

#define INLINE static inline __attribute__((always_inline))

#ifdef RACE_CHECKER
#define restrict /* Oclgrind cannot run it in an inlined function */
#endif

#define PRODUCT_PARAMETERS                                                                       \
    __global const float *restrict left, uint left_stride, __global const float *restrict right, \
        uint right_stride, uint rows, uint columns, uint depth, uint finish,                     \
        __global const float *restrict gate, __global float *restrict result, uint result_stride
#define PRODUCT_ARGUMENTS                                                               \
    left, left_stride, right, right_stride, rows, columns, depth, finish, gate, result, \
        result_stride

/* The first row and column of the tile with this number, and its part. */
INLINE uint3 tile_place(uint number, uint side, uint rows, uint columns)
{
    uint across = (columns + side - 1) / side, down = (rows + side - 1) / side;
    return (uint3)(number / across % down * side, number % across * side, number / across / down);
}

/* Stores a vector of sums at the cell `at`. */
#define STORE_SUMS(Vector, sums, at)                                                     \
    *(__global Vector *)(result + (at)) =                                                \
        finish == FINISH_RECTIFY ? max(sums, 0.0f)                                       \
        : finish == FINISH_GATE                                                          \
            ? select((Vector)0.0f, sums, *(__global const Vector *)(gate + (at)) > 0.0f) \
            : (sums)

/* A group fetches GROUP_TILE x TILE_DEPTH cells of an operand at a time, in fours. The operand's
 * rows either run along the depth, or across it. */
#define FETCHES (GROUP_TILE * TILE_DEPTH / 4 / GROUP)

/* The row and column, within the fetched cells, of the work-item's four. */
INLINE uint2 fetch_place(uint fetch, bool is_across)
{
    uint at = 4 * (fetch * GROUP + get_local_id(0)), width = is_across ? GROUP_TILE : TILE_DEPTH;
    return (uint2)(at / width, at % width);
}

/* Past the operand's `side` it repeats cells, whose sums are never stored. */
INLINE void fetch_tile(float4 *fours, __global const float *restrict matrix, uint stride,
                       bool is_across, uint corner, uint side, uint deep)
{
#pragma unroll
    for (uint fetch = 0; fetch < FETCHES; fetch++) {
        uint2 place = fetch_place(fetch, is_across);
        uint at = is_across ? (deep + place.x) * stride + min(corner + place.y, side - 4)
                            : min(corner + place.x, side - 1) * stride + deep + place.y;
        fours[fetch] = *(__global const float4 *)(matrix + at);
    }
}
