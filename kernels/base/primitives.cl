/* Filling, gathering and prefix sums. */
#include "kernels/base/scan.h"

#define PER_ITEM 8
#define TILE (GROUP * PER_ITEM)

KERNEL(GROUP) fill(__global uint *values, ulong first, ulong count, uint value)
{
    size_t i = get_global_id(0);
    if (i < count)
        values[first + i] = value;
}

KERNEL(GROUP) sequence(__global uint *values, uint count)
{
    size_t i = get_global_id(0);
    if (i < count)
        values[i] = i;
}

KERNEL(GROUP)
gather_uints(__global const uint *source, __global const uint *indices, uint first, uint count,
             __global uint *gathered)
{
    size_t i = get_global_id(0);
    if (i < count)
        gathered[i] = source[indices[first + i]];
}

KERNEL(GROUP)
gather_ulongs(__global const ulong *source, __global const uint *indices, uint first, uint count,
              __global ulong *gathered)
{
    size_t i = get_global_id(0);
    if (i < count)
        gathered[i] = source[indices[first + i]];
}

/* Scans each tile by itself. values[count] is read as 0, and so receives the total. */
KERNEL(GROUP) scan_tiles(__global uint *values, uint count, __global uint *tile_sums)
{
    __local uint scratch[SCAN_SCRATCH];
    size_t first = get_global_id(0) * PER_ITEM;
    uint own[PER_ITEM], sum = 0;

    for (uint i = 0; i < PER_ITEM; i++) {
        own[i] = sum;
        sum += first + i < count ? values[first + i] : 0;
    }
    uint before = group_prefix_sum(sum, scratch);
    for (uint i = 0; i < PER_ITEM; i++)
        if (first + i <= count)
            values[first + i] = before + own[i];
    if (get_local_id(0) == 0)
        tile_sums[get_group_id(0)] = scratch[SCAN_SCRATCH - 1];
}

KERNEL(GROUP) add_tile_sums(__global uint *values, uint count, __global const uint *tile_sums)
{
    size_t i = get_global_id(0);
    if (i <= count)
        values[i] += tile_sums[i / TILE];
}
