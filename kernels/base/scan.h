/* A prefix sum inside one group of GROUP work-items. */
#pragma once

#include "kernels/base/common.h"

#define SCAN_SCRATCH (GROUP + 17)

/* The sum of `value` over the work-items before this one. Afterwards scratch[SCAN_SCRATCH - 1]
 * holds the group's total. All work-items call it. */
static inline uint group_prefix_sum(uint value, __local uint *scratch)
{
    uint lane = get_local_id(0);
    __local uint *row_sums = scratch + GROUP;
    scratch[lane] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < 16) {
        uint sum = 0;
        for (uint i = lane * 16; i < lane * 16 + 16; i++) {
            uint item = scratch[i];
            scratch[i] = sum;
            sum += item;
        }
        row_sums[lane] = sum;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane == 0) {
        uint sum = 0;
        for (uint row = 0; row < 16; row++) {
            uint item = row_sums[row];
            row_sums[row] = sum;
            sum += item;
        }
        row_sums[16] = sum;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return row_sums[lane / 16] + scratch[lane];
}
