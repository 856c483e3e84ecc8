/* Products of packed matrices on NVIDIA's tensor units, from Ampere on.
 *
 * A warp takes 64 x 64 dots and loads its operands straight into registers, a step ahead. The eight
 * warps of a group share them through the first-level cache, so nothing waits at a barrier. */
#include "kernels/similar/mma.h"
#include "kernels/similar/product_tiles.h"

#define WARP_TILE 64
#define STRIPS (WARP_TILE / STRIP_ROWS)
#define PREFETCH_STEPS 8

#define INLINE static inline __attribute__((always_inline))

typedef struct {
    uint4 left[STRIPS], right[STRIPS];
} Operands;

/* For each 16 x 8 block: columns 2q and 2q + 1 of row r, then of row r + 8, in lane 4 * r + q. */
typedef struct {
    uint blocks[STRIPS][2 * STRIPS][4];
} Sums;

INLINE void load_step(Operands *operands, __global const uint4 *restrict left,
                      __global const uint4 *restrict right, uint steps, uint step)
{
#pragma unroll
    for (uint strip = 0; strip < STRIPS; strip++) {
        operands->left[strip] = left[(strip * steps + step) * 32];
        operands->right[strip] = right[(strip * steps + step) * 32];
    }
}

INLINE void multiply_step(Sums *sums, const Operands *operands, bool of_bits)
{
#pragma unroll
    for (uint i = 0; i < STRIPS; i++) {
#pragma unroll
        for (uint j = 0; j < 2 * STRIPS; j++) {
            uint4 a = operands->left[i];
            uint2 b = j % 2 ? operands->right[j / 2].hi : operands->right[j / 2].lo;
            if (of_bits)
                MMA_BITS(sums->blocks[i][j], a, b);
            else
                MMA_BYTES(sums->blocks[i][j], a, b);
        }
    }
}

INLINE void store_sums(const Sums *sums, __global uint *first, uint columns, uint accumulate)
{
#pragma unroll
    for (uint eighth = 0; eighth < 2 * STRIPS; eighth++) {
        __global uint2 *line = (__global uint2 *)(first + (size_t)eighth * 8 * columns);
#pragma unroll
        for (uint j = 0; j < 2 * STRIPS; j++) {
            uint2 sum = (uint2)(sums->blocks[eighth / 2][j][eighth % 2 * 2],
                                sums->blocks[eighth / 2][j][eighth % 2 * 2 + 1]);
            if (accumulate)
                sum += line[j * 4];
            line[j * 4] = sum;
        }
    }
}

INLINE void multiply(PRODUCT_PARAMETERS, bool of_bits)
{
    uint lane = get_local_id(0) % 32, warp = get_local_id(0) / 32;
    uint2 corner = tile_corner(first_group, rows, columns, 4 * WARP_TILE, 2 * WARP_TILE) +
                   (uint2)(warp / 2, warp % 2) * WARP_TILE;
    if (corner.x >= rows)
        return;
    left = strip_at(left, steps, first_row + corner.x);
    right = strip_at(right, steps, corner.y);
    /* One step of a warp is 32 cache lines: each lane fetches one. */
    __global const uint4 *line =
        (lane < 16 ? left : right) + lane / 4 % 4 * steps * 32 + lane % 4 * 8;
    Sums sums = {0};
    Operands even, odd;

    load_step(&even, left + lane, right + lane, steps, 0);
    for (uint step = 0; step < steps; step += 2) {
        if (step + PREFETCH_STEPS < steps)
            __asm__ volatile("prefetch.global.L2 [%0];" ::"l"(
                line + (step + PREFETCH_STEPS + (warp ^ warp / 2) % 2) * 32));
        load_step(&odd, left + lane, right + lane, steps, step + 1);
        multiply_step(&sums, &even, of_bits);
        load_step(&even, left + lane, right + lane, steps, min(step + 2, steps - 1));
        multiply_step(&sums, &odd, of_bits);
    }
    store_sums(&sums, dots + (size_t)(corner.x + lane / 4) * columns + corner.y + lane % 4 * 2,
               columns, accumulate);
}

KERNEL(GROUP) bytes(PRODUCT_PARAMETERS)
{
    multiply(left, right, steps, first_row, rows, columns, first_group, accumulate, dots, false);
}

KERNEL(GROUP) bits(PRODUCT_PARAMETERS)
{
    multiply(left, right, steps, first_row, rows, columns, first_group, accumulate, dots, true);
}
