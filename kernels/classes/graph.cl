/* Turns a list of bigrams into each word's edges. A word beside itself makes none. */
#include "kernels/classes/math.h"

static inline uint2 ranks_of_pair(ulong key, __global const uint *ranks, uint word_count)
{
    uint left = PAIR_LEFT(key), right = PAIR_RIGHT(key);
    return (uint2)(left < word_count ? ranks[left] : word_count,
                   right < word_count ? ranks[right] : word_count);
}

KERNEL(GROUP)
count_degrees(__global const ulong *keys, uint count, __global const uint *ranks, uint word_count,
              __global uint *degrees)
{
    size_t at = get_global_id(0);
    if (at >= count)
        return;
    uint2 pair = ranks_of_pair(keys[at], ranks, word_count);
    if (pair.x != pair.y && pair.x < word_count)
        atomic_inc(degrees + pair.x);
    if (pair.x != pair.y && pair.y < word_count)
        atomic_inc(degrees + pair.y);
}

/* A word's edges land in no particular order; they are only ever summed, as integers. */
KERNEL(GROUP)
scatter(__global const ulong *keys, __global const ulong *counts, uint count,
        __global const uint *ranks, uint word_count, float unit, __global uint *cursors,
        __global ClassEdge *edges, __global uint *totals)
{
    size_t at = get_global_id(0);
    if (at >= count)
        return;
    uint2 pair = ranks_of_pair(keys[at], ranks, word_count);
    uint weight = max(1u, (uint)fma(unit, power((float)counts[at], COUNT_EXPONENT), 0.5f));
    for (uint is_right = 0; is_right < 2; is_right++, pair = pair.yx) {
        if (pair.x == pair.y || pair.y == word_count)
            continue;
        ClassEdge edge = {pair.y, CONNECTOR(pair.x, is_right), weight};
        edges[atomic_inc(cursors + pair.y)] = edge;
        atomic_add(totals + 2 * pair.y + is_right, weight);
    }
}
