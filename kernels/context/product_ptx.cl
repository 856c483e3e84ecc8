/* Products of float matrices on NVIDIA's tensor units, from Ampere on.
 *
 * The operands are rounded to bfloat16 on their way into local memory, and the sums are floats. A
 * group fills one of two stages while it multiplies the other, so a step needs one barrier. Each of
 * its eight warps takes 64 x 32 sums. */
#define TILE_DEPTH 32
#include "kernels/context/product_tiles.h"

/* A line has eight spare numbers, so that the eight lines of a block lie in different banks. */
#define LINE(is_across) (((is_across) ? GROUP_TILE : TILE_DEPTH) + 8)
#define TILE_CELLS (GROUP_TILE * LINE(false))
#define STAGE_CELLS (2 * TILE_CELLS)

/* A warp's sums are blocks of 16 x 8. Lane 4r + q has columns 2q and 2q + 1 of rows r and r + 8. */
#define BLOCKS_DOWN 4
#define BLOCKS_ACROSS 4
typedef struct {
    float blocks[BLOCKS_DOWN][BLOCKS_ACROSS][4];
} Sums;

INLINE uint round_pair(float low, float high)
{
    uint pair;
    __asm__("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
    return pair;
}

INLINE void share_tile(__local ushort *tile, const float4 *fours, bool is_across)
{
#pragma unroll
    for (uint fetch = 0; fetch < FETCHES; fetch++) {
        uint2 place = fetch_place(fetch, is_across);
        float4 four = fours[fetch];
        *(__local uint2 *)(tile + place.x * LINE(is_across) + place.y) =
            (uint2)(round_pair(four.x, four.y), round_pair(four.z, four.w));
    }
}

/* Loads four blocks of 8 x 8. Each lane names one of their 32 lines. */
#define LOAD_BLOCKS(manner, blocks, line)                                                         \
    __asm__ volatile("ldmatrix.sync.aligned.m8n8.x4" manner ".shared.b16 {%0, %1, %2, %3}, [%4];" \
                     : "=r"(blocks[0]), "=r"(blocks[1]), "=r"(blocks[2]), "=r"(blocks[3])         \
                     : "r"((uint)(size_t)(line))                                                  \
                     : "memory")

INLINE void add_product(float *sums, const uint *left, const uint *right)
{
    __asm__("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32"
            " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
            : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
            : "r"(left[0]), "r"(left[1]), "r"(left[2]), "r"(left[3]), "r"(right[0]), "r"(right[1]));
}

/* Adds 16 steps of depth, from `deep` on, to the sums of the warp at `corner`. */
INLINE void multiply_shared(Sums *sums, __local const ushort *stage, bool is_transposed,
                            uint2 corner, uint deep)
{
    uint lane = get_local_id(0) % 32, lefts[4], rights[BLOCKS_ACROSS / 2][4];
#pragma unroll
    for (uint j = 0; j < BLOCKS_ACROSS / 2; j++)
        LOAD_BLOCKS(".trans", rights[j],
                    stage + TILE_CELLS + (deep + lane % 16) * LINE(true) + corner.y + 16 * j +
                        lane / 16 * 8);
#pragma unroll
    for (uint i = 0; i < BLOCKS_DOWN; i++) {
        uint row = corner.x + 16 * i;
        if (is_transposed)
            LOAD_BLOCKS(".trans", lefts,
                        stage + (deep + lane / 16 * 8 + lane % 8) * LINE(true) + row + (lane & 8));
        else
            LOAD_BLOCKS("", lefts, stage + (row + lane % 16) * LINE(false) + deep + lane / 16 * 8);
#pragma unroll
        for (uint j = 0; j < BLOCKS_ACROSS; j++)
            add_product(sums->blocks[i][j], lefts, rights[j / 2] + j % 2 * 2);
    }
}

INLINE void store_sums(PRODUCT_PARAMETERS, const Sums *sums, uint3 place)
{
    uint lane = get_local_id(0) % 32;
#pragma unroll
    for (uint eighth = 0; eighth < 2 * BLOCKS_DOWN; eighth++) {
        uint row = place.x + 8 * eighth + lane / 4;
        uint at = (place.z * rows + row) * result_stride + place.y + lane % 4 * 2;
#pragma unroll
        for (uint j = 0; j < BLOCKS_ACROSS; j++) {
            const float *pair = sums->blocks[eighth / 2][j] + eighth % 2 * 2;
            if (row < rows && place.y < columns)
                STORE_SUMS(float2, (float2)(pair[0], pair[1]), at + 8 * j);
        }
    }
}

INLINE void multiply(PRODUCT_PARAMETERS, bool is_transposed, __local ushort *stages)
{
    uint3 place = tile_place(get_group_id(0), GROUP_TILE, rows, columns);
    uint warp = get_local_id(0) / 32, deep = place.z * depth, end = deep + depth;
    uint2 corner = (uint2)(warp / 4 * 16 * BLOCKS_DOWN, warp % 4 * 8 * BLOCKS_ACROSS);
    Sums sums = {0};
    float4 next_left[FETCHES], next_right[FETCHES];
    fetch_tile(next_left, left, left_stride, is_transposed, place.x, rows, deep);
    fetch_tile(next_right, right, right_stride, true, place.y, columns, deep);
    for (; deep < end; deep += TILE_DEPTH) {
        __local ushort *stage = stages + deep / TILE_DEPTH % 2 * STAGE_CELLS;
        share_tile(stage, next_left, is_transposed);
        share_tile(stage + TILE_CELLS, next_right, true);
        uint ahead = min(deep + TILE_DEPTH, end - TILE_DEPTH);
        fetch_tile(next_left, left, left_stride, is_transposed, place.x, rows, ahead);
        fetch_tile(next_right, right, right_stride, true, place.y, columns, ahead);
        barrier(CLK_LOCAL_MEM_FENCE);
        multiply_shared(&sums, stage, is_transposed, corner, 0);
        multiply_shared(&sums, stage, is_transposed, corner, 16);
    }
    store_sums(PRODUCT_ARGUMENTS, &sums, place + (uint3)(corner, 0));
}

KERNEL(GROUP) by_tensor_units(PRODUCT_PARAMETERS)
{
    __local uint4 stages[2 * STAGE_CELLS / 8];
    multiply(PRODUCT_ARGUMENTS, false, (__local ushort *)stages);
}

KERNEL(GROUP) transposed_by_tensor_units(PRODUCT_PARAMETERS)
{
    __local uint4 stages[2 * STAGE_CELLS / 8];
    multiply(PRODUCT_ARGUMENTS, true, (__local ushort *)stages);
}
