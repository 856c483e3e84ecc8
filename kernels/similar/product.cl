/* Tiled products of packed matrices, for any device. */
#include "kernels/similar/product_tiles.h"

#define BYTE_TILE 128

/* Unpacks this work-item's piece into tile[column][row]. Both sides shuffle the columns alike.
 * A row stands at row ^ (column % 4 * 8), so that a warp's stores fall in different banks. */
static inline void unpack_bytes(uint4 piece, __local float *tile)
{
    uint lane = get_local_id(0);
    uint upper = lane % 4 * BYTE_TILE + ((lane / 32 * STRIP_ROWS + lane / 4 % 8) ^ lane % 4 * 8);
    uint lower = upper ^ 8;
#pragma unroll
    for (uint byte = 0; byte < 4; byte++) {
        float4 values = convert_float4(piece >> 8 * byte & 255);
        tile[upper + byte * 4 * BYTE_TILE] = values.x;
        tile[upper + (byte + 4) * 4 * BYTE_TILE] = values.y;
        tile[lower + byte * 4 * BYTE_TILE] = values.z;
        tile[lower + (byte + 4) * 4 * BYTE_TILE] = values.w;
    }
}

static inline float8 eight_of(__local const float4 *tile, uint column, uint place)
{
    __local const float4 *first = tile + column * (BYTE_TILE / 4) + (place ^ column % 4 * 2);
    return (float8)(first[0], first[BYTE_TILE / 8]);
}

/* A work-item takes 8 x 8 dots. Floats are twice as fast as integers, and exact below 2^24. */
KERNEL(GROUP) bytes(PRODUCT_PARAMETERS)
{
    __local float4 left_tile[32 * BYTE_TILE / 4], right_tile[32 * BYTE_TILE / 4];
    uint lane = get_local_id(0), down = lane / 16, across = lane % 16;
    uint2 corner = tile_corner(first_group, rows, columns, BYTE_TILE, BYTE_TILE);
    left = strip_at(left, steps, first_row + corner.x + lane / 32 * STRIP_ROWS) + lane % 32;
    right = strip_at(right, steps, corner.y + lane / 32 * STRIP_ROWS) + lane % 32;
    uint4 left_piece = left[0], right_piece = right[0];
    float8 sums[8] = {0};

    for (uint step = 0; step < steps; step++) {
        unpack_bytes(left_piece, (__local float *)left_tile);
        unpack_bytes(right_piece, (__local float *)right_tile);
        barrier(CLK_LOCAL_MEM_FENCE);
        left_piece = left[min(step + 1, steps - 1) * 32];
        right_piece = right[min(step + 1, steps - 1) * 32];
#pragma unroll
        for (uint column = 0; column < 32; column++) {
            float8 a = eight_of(left_tile, column, down);
            float8 b = eight_of(right_tile, column, across);
            sums[0] += a.s0 * b, sums[1] += a.s1 * b, sums[2] += a.s2 * b, sums[3] += a.s3 * b;
            sums[4] += a.s4 * b, sums[5] += a.s5 * b, sums[6] += a.s6 * b, sums[7] += a.s7 * b;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
#pragma unroll
    for (uint i = 0; i < 8; i++) {
        size_t row = corner.x + i / 4 * (BYTE_TILE / 2) + down * 4 + i % 4;
        __global uint4 *line = (__global uint4 *)(dots + row * columns + corner.y) + across;
        uint8 sum = convert_uint8(sums[i]);
        if (accumulate)
            sum += (uint8)(line[0], line[BYTE_TILE / 8]);
        line[0] = sum.lo;
        line[BYTE_TILE / 8] = sum.hi;
    }
}

#define BIT_TILE 64
#define BIT_PITCH (BIT_TILE / 2 + 2)
#define BIT_LINES (PACKED_STEP_MULTIPLE * 4)

/* Counting bits is slower than logic, so two words go through a carry-save adder, and only their
 * carries are counted: a dot is 2 * carries + popcount(ones). */
static inline void add_two_words(uint2 row, uint4 first, uint4 second, uint4 *ones, uint4 *carries)
{
    uint4 between = *ones ^ (row.x & first), after = between ^ (row.y & second);
    *carries += popcount((*ones & ~between) | (between & ~after));
    *ones = after;
}

/* The row or column in a tile of a work-item's dot number `i`. */
static inline uint bit_tile_place(uint owner, uint i)
{
    return i / 2 * (BIT_TILE / 2) + owner / 8 * STRIP_ROWS + i % 2 * 8 + owner % 8;
}

/* A work-item takes 4 x 4 dots. Most words are in few documents, so it skips rows of zeros. */
KERNEL(GROUP) bits(PRODUCT_PARAMETERS)
{
    __local uint4 left_tile[BIT_LINES * BIT_PITCH], right_tile[BIT_LINES * BIT_PITCH];
    uint lane = get_local_id(0), down = lane / 16, across = lane % 16;
    uint2 corner = tile_corner(first_group, rows, columns, BIT_TILE, BIT_TILE);
    left = strip_at(left, steps, first_row + corner.x + lane / 64 * STRIP_ROWS) + lane % 64;
    right = strip_at(right, steps, corner.y + lane / 64 * STRIP_ROWS) + lane % 64;
    uint slot = (lane / 32 % 2 * 4 + lane % 4) * BIT_PITCH + lane / 64 * 8 + lane / 4 % 8;
    uint4 ones[4] = {0}, carries[4] = {0};

    for (uint step = 0; step < steps; step += PACKED_STEP_MULTIPLE) {
        for (uint part = 0; part < 2; part++) {
            left_tile[slot + part * 8 * BIT_PITCH] = left[(step + part * 2) * 32];
            right_tile[slot + part * 8 * BIT_PITCH] = right[(step + part * 2) * 32];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
        for (uint line = 0; line < BIT_LINES * BIT_PITCH; line += BIT_PITCH) {
            uint8 a = (uint8)(left_tile[line + down], left_tile[line + down + 16]);
            uint4 bits = a.lo | a.hi;
            if ((bits.x | bits.y | bits.z | bits.w) == 0)
                continue;
            uint8 b = (uint8)(right_tile[line + across], right_tile[line + across + 16]);
            add_two_words(a.s01, b.even, b.odd, &ones[0], &carries[0]);
            add_two_words(a.s23, b.even, b.odd, &ones[1], &carries[1]);
            add_two_words(a.s45, b.even, b.odd, &ones[2], &carries[2]);
            add_two_words(a.s67, b.even, b.odd, &ones[3], &carries[3]);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
#pragma unroll
    for (uint i = 0; i < 4; i++) {
        uint4 sum = 2 * carries[i] + popcount(ones[i]);
        uint four[4] = {sum.x, sum.y, sum.z, sum.w};
        size_t row = corner.x + bit_tile_place(down, i);
#pragma unroll
        for (uint j = 0; j < 4; j++) {
            __global uint *dot = dots + row * columns + corner.y + bit_tile_place(across, j);
            *dot = four[j] + (accumulate ? *dot : 0);
        }
    }
}
