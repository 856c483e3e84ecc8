/* Picks each row's neighbours out of a block of cosines. A group takes a row. */
#include "kernels/similar/select.h"

#define BLOCK                                                                                \
    __global const uint *cosines, uint skipped_rows, uint pitch, __global const uint *peaks, \
        uint tiles

/* Counts this work-item's keys up to `bound` and, unless `keys` is NULL, writes them there. */
static inline uint take(BLOCK, ulong bound, __global ulong *keys, __local uint *written)
{
    size_t row = get_group_id(0);
    __global const uint *line = cosines + (skipped_rows + row) * pitch;
    uint taken = 0;
    for (uint tile = 0; tile < tiles; tile++) {
        if (peak_key(tile, peaks[(row * tiles + tile) * GROUP + get_local_id(0)]) > bound)
            continue;
        uint values[SEGMENT];
#pragma unroll
        for (uint number = 0; number < SEGMENT; number++)
            values[number] =
                segment_place(tile, number) < pitch ? line[segment_place(tile, number)] : 0;
#pragma unroll
        for (uint number = 0; number < SEGMENT; number++) {
            ulong key = neighbour_key(values[number], segment_place(tile, number));
            taken += key <= bound;
            if (key <= bound && keys)
                keys[atomic_inc(written)] = row << (COSINE_BITS + PLACE_BITS) | key;
        }
    }
    return taken;
}

/* Finds a key that the row's `top` best all reach, and counts those that do. Each work-item's best
 * is a different candidate, so the top-th of these bests is such a key, and a close one. */
KERNEL(GROUP)
bound(BLOCK, uint top, uint least_cosine, __global ulong *bounds, __global uint *counts)
{
    __local ulong bests[GROUP], limit;
    size_t row = get_group_id(0);
    uint lane = get_local_id(0);
    ulong best = ULONG_MAX, loosest = neighbour_key(least_cosine, (1u << PLACE_BITS) - 1);

    for (uint tile = 0; tile < tiles; tile++)
        best = min(best, peak_key(tile, peaks[(row * tiles + tile) * GROUP + lane]));
    bests[lane] = best;
    if (lane == 0)
        limit = loosest;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (best < loosest && top <= GROUP) {
        uint better = 0;
        for (uint other = 0; other < GROUP && better < top; other += 8)
            for (uint i = 0; i < 8; i++)
                better += bests[other + i] < best;
        if (better == top - 1)
            limit = best;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    uint taken = take(cosines, skipped_rows, pitch, peaks, tiles, limit, 0, 0);
    ulong total = group_sum(taken, bests);
    if (lane == 0) {
        bounds[row] = limit;
        counts[row] = total;
    }
}

KERNEL(GROUP)
collect(BLOCK, __global const ulong *bounds, __global const uint *starts, __global ulong *keys)
{
    __local uint written;
    if (get_local_id(0) == 0)
        written = starts[get_group_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    take(cosines, skipped_rows, pitch, peaks, tiles, bounds[get_group_id(0)], keys, &written);
}
