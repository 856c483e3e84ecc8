/* Products of float matrices, on any device. Each sum runs through the depth in order, so a row's
 * result does not depend on the rows beside it. The kernels named `transposed_*` read the left
 * operand by columns. */
#define TILE_DEPTH 16
#include "kernels/context/product_tiles.h"

/* ---- For a CPU: a work-item keeps a strip of its tile in vector registers. */

#ifdef __AVX512F__
#define STRIP_ROWS 8
#else
#define STRIP_ROWS 2
#endif

INLINE void multiply_strip(PRODUCT_PARAMETERS, bool is_transposed, uint3 place)
{
    size_t row_step = is_transposed ? 1 : left_stride, deep_step = is_transposed ? left_stride : 1;
    left += place.x * row_step + place.z * depth * deep_step;
    right += (size_t)place.z * depth * right_stride + place.y;
    float16 sums[STRIP_ROWS][2];
#pragma unroll
    for (uint row = 0; row < STRIP_ROWS; row++)
        sums[row][0] = sums[row][1] = 0.0f;
    for (uint deep = 0; deep < depth; deep++, left += deep_step, right += right_stride) {
        float16 low = ((__global const float16 *)right)[0];
        float16 high = ((__global const float16 *)right)[1];
#pragma unroll
        for (uint row = 0; row < STRIP_ROWS; row++) {
            sums[row][0] += left[row * row_step] * low;
            sums[row][1] += left[row * row_step] * high;
        }
    }
#pragma unroll
    for (uint row = 0; row < STRIP_ROWS; row++) {
        uint at = (place.z * rows + place.x + row) * result_stride + place.y;
        STORE_SUMS(float16, sums[row][0], at);
        STORE_SUMS(float16, sums[row][1], at + 16);
    }
}

INLINE void multiply_by_vectors(PRODUCT_PARAMETERS, bool is_transposed)
{
    uint3 place = tile_place(get_global_id(0), VECTOR_TILE, rows, columns);
    for (uint row = 0; row < VECTOR_TILE; row += STRIP_ROWS)
        multiply_strip(PRODUCT_ARGUMENTS, is_transposed, place + (uint3)(row, 0, 0));
}

KERNEL(1) by_vectors(PRODUCT_PARAMETERS)
{
    multiply_by_vectors(PRODUCT_ARGUMENTS, false);
}

KERNEL(1) transposed_by_vectors(PRODUCT_PARAMETERS)
{
    multiply_by_vectors(PRODUCT_ARGUMENTS, true);
}

/* ---- For a GPU: a group shares its operands in local memory, and fetches the next ones while it
 * multiplies. A work-item takes four blocks of 4 x 4 sums, half a tile apart. */

#define LINE (GROUP_TILE + 4) /* the spare cells spread a column over the memory's banks */
#define HALF (GROUP_TILE / 2)

/* Leaves a line for each step in depth. */
INLINE void share_tile(__local float *tile, const float4 *fours, bool is_across)
{
#pragma unroll
    for (uint fetch = 0; fetch < FETCHES; fetch++) {
        uint2 place = fetch_place(fetch, is_across);
        if (is_across) {
            *(__local float4 *)(tile + place.x * LINE + place.y) = fours[fetch];
            continue;
        }
        __local float *first = tile + place.y * LINE + place.x;
        first[0] = fours[fetch].x;
        first[LINE] = fours[fetch].y;
        first[2 * LINE] = fours[fetch].z;
        first[3 * LINE] = fours[fetch].w;
    }
}

INLINE void multiply_shared(float8 *sums, __local const float *lefts, __local const float *rights)
{
#pragma unroll
    for (uint deep = 0; deep < TILE_DEPTH; deep++, lefts += LINE, rights += LINE) {
        float8 line =
            (float8)(*(__local const float4 *)rights, *(__local const float4 *)(rights + HALF));
#pragma unroll
        for (uint block = 0; block < 2; block++) {
            float4 column = *(__local const float4 *)(lefts + block * HALF);
            sums[4 * block] += column.x * line;
            sums[4 * block + 1] += column.y * line;
            sums[4 * block + 2] += column.z * line;
            sums[4 * block + 3] += column.w * line;
        }
    }
}

INLINE void multiply_by_groups(PRODUCT_PARAMETERS, bool is_transposed, __local float *lefts,
                               __local float *rights)
{
    uint3 place = tile_place(get_group_id(0), GROUP_TILE, rows, columns);
    uint down = get_local_id(0) / 16 * 4, across = get_local_id(0) % 16 * 4;
    uint deep = place.z * depth, end = deep + depth;
    float8 sums[8] = {0};
    float4 next_left[FETCHES], next_right[FETCHES];
    fetch_tile(next_left, left, left_stride, is_transposed, place.x, rows, deep);
    fetch_tile(next_right, right, right_stride, true, place.y, columns, deep);
    for (; deep < end; deep += TILE_DEPTH) {
        share_tile(lefts, next_left, is_transposed);
        share_tile(rights, next_right, true);
        barrier(CLK_LOCAL_MEM_FENCE);
        uint ahead = min(deep + TILE_DEPTH, end - TILE_DEPTH);
        fetch_tile(next_left, left, left_stride, is_transposed, place.x, rows, ahead);
        fetch_tile(next_right, right, right_stride, true, place.y, columns, ahead);
        multiply_shared(sums, lefts + down, rights + across);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
#pragma unroll
    for (uint i = 0; i < 8; i++) {
        uint row = place.x + i / 4 * HALF + down + i % 4, column = place.y + across;
        uint at = (place.z * rows + row) * result_stride + column;
        if (row < rows && column < columns)
            STORE_SUMS(float4, sums[i].lo, at);
        if (row < rows && column + HALF < columns)
            STORE_SUMS(float4, sums[i].hi, at + HALF);
    }
}

KERNEL(GROUP) by_groups(PRODUCT_PARAMETERS)
{
    __local float4 lefts[TILE_DEPTH * LINE / 4], rights[TILE_DEPTH * LINE / 4];
    multiply_by_groups(PRODUCT_ARGUMENTS, false, (__local float *)lefts, (__local float *)rights);
}

KERNEL(GROUP) transposed_by_groups(PRODUCT_PARAMETERS)
{
    __local float4 lefts[TILE_DEPTH * LINE / 4], rights[TILE_DEPTH * LINE / 4];
    multiply_by_groups(PRODUCT_ARGUMENTS, true, (__local float *)lefts, (__local float *)rights);
}
