/* NVIDIA's matrix instruction, from Ampere on: a warp adds the product of its operands, a uint4 and
 * a uint2 a lane, to 16 x 8 sums, four a lane. */
#pragma once

#define MMA(shape_and_types, sum, a, b)                                                 \
    __asm__ volatile("mma.sync.aligned." shape_and_types                                \
                     " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};" \
                     : "+r"(sum[0]), "+r"(sum[1]), "+r"(sum[2]), "+r"(sum[3])           \
                     : "r"(a.x), "r"(a.z), "r"(a.y), "r"(a.w), "r"(b.x), "r"(b.y))
#define MMA_BYTES(sum, a, b) MMA("m16n8k32.row.col.s32.u8.u8.s32", sum, a, b)
#define MMA_BITS(sum, a, b) MMA("m16n8k256.row.col.s32.b1.b1.s32.and.popc", sum, a, b)
