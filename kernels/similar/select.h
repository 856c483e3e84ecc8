/* Segments: the cosines that one work-item handles in one tile. A segment's peak is its best
 * cosine * SEGMENT + (SEGMENT - 1 - its number there), so choosing neighbours reads the peaks and
 * only the few segments that can matter. */
#pragma once

#include "kernels/base/common.h"
#include "kernels/similar/cosine.h"

#define SEGMENT (COSINE_TILE / GROUP)
#define SEGMENT_QUADS (SEGMENT / 4)

static inline uint segment_place(uint tile, uint number)
{
    return tile * COSINE_TILE + (number / 4 * GROUP + get_local_id(0)) * 4 + number % 4;
}

/* Lower is better: by falling cosine, then by place. */
static inline ulong neighbour_key(uint cosine, uint place)
{
    return (ulong)(COSINE_MASK - cosine) << PLACE_BITS | place;
}

static inline ulong peak_key(uint tile, uint peak)
{
    return neighbour_key(peak / SEGMENT, segment_place(tile, SEGMENT - 1 - peak % SEGMENT));
}
