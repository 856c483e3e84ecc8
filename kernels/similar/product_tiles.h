/* What the kernels that multiply packed matrices share. Each computes
 *
 *     dots[i][j] (+)= row (first_row + i) of `left` . row j of `right`
 *
 * for i < rows and j < columns. Those two and first_row are multiples of PACKED_ROW_MULTIPLE. A
 * launch takes the tiles from first_group on, a group each. */
#pragma once

#include "kernels/base/common.h"
#include "kernels/similar/packed_matrix.h"

#define PRODUCT_PARAMETERS                                                                 \
    __global const uint4 *restrict left, __global const uint4 *restrict right, uint steps, \
        uint first_row, uint rows, uint columns, uint first_group, uint accumulate,        \
        __global uint *restrict dots

#define BAND_ROWS 2048u

/* This group's first row (x) and column (y). Groups run down a band of rows before they move
 * right, so those that run together read the same strips, from the cache. */
static inline uint2 tile_corner(uint first_group, uint rows, uint columns, uint height, uint width)
{
    uint down = (rows + height - 1) / height, band = BAND_ROWS / height;
    uint per_band = band * (columns / width), group = first_group + get_group_id(0);
    uint top = group / per_band * band, inside = group % per_band, tall = min(band, down - top);
    return (uint2)((top + inside % tall) * height, inside / tall * width);
}

/* The first step of the strip that holds `row`. */
static inline __global const uint4 *strip_at(__global const uint4 *matrix, uint steps, uint row)
{
    return matrix + (size_t)(row / STRIP_ROWS) * steps * 32;
}
