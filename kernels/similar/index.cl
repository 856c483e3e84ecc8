/* Cosines between all pairs of some vectors. A connector's role is a column of the dense matrix,
 * or (from column_count up) a list of its holders, or NO_ID. A list is cut by tiles of candidates,
 * and holds (place in the tile) << 8 | weight. */
#include "kernels/base/scan.h"
#include "kernels/similar/cosine.h"
#include "kernels/similar/packed_matrix.h"
#include "kernels/similar/select.h"

/* The chosen vectors' entries, numbered in one run: `offsets` has each place's first number. */
#define CHOSEN_ENTRIES                                                      \
    __global const uint *symbols, __global const uint *offsets, uint count, \
        __global const uint *starts, __global const uint *connectors

/* This work-item's place (x) and entry (y). */
static inline uint2 own_entry(__global const uint *symbols, __global const uint *offsets,
                              uint count, __global const uint *starts)
{
    uint number = get_global_id(0), place = range_holding(offsets, count, number);
    return (uint2)(place, starts[symbols[place]] + number - offsets[place]);
}

KERNEL(GROUP) count_holders(CHOSEN_ENTRIES, __global uint *holders)
{
    if (get_global_id(0) < offsets[count])
        atomic_inc(&holders[connectors[own_entry(symbols, offsets, count, starts).y]]);
}

/* Fills the dense matrix and, unless `list_lengths` is NULL, measures the lists. */
KERNEL(GROUP)
pack(CHOSEN_ENTRIES, __global const uchar *weights, __global const uint *roles, uint column_count,
     uint steps, __global uchar *matrix, uint tiles, __global uint *list_lengths)
{
    if (get_global_id(0) >= offsets[count])
        return;
    uint2 own = own_entry(symbols, offsets, count, starts);
    uint role = roles[connectors[own.y]];
    if (role < column_count)
        matrix[packed_byte(steps, own.x, role)] = weights[own.y];
    else if (role != NO_ID)
        atomic_inc(&list_lengths[(role - column_count) * tiles + own.x / COSINE_TILE]);
}

KERNEL(GROUP)
fill_lists(CHOSEN_ENTRIES, __global const uchar *weights, __global const uint *roles,
           uint column_count, uint tiles, __global uint *list_ends, __global uint *lists)
{
    if (get_global_id(0) >= offsets[count])
        return;
    uint2 own = own_entry(symbols, offsets, count, starts);
    uint role = roles[connectors[own.y]];
    if (role >= column_count && role != NO_ID)
        lists[atomic_inc(&list_ends[(role - column_count) * tiles + own.x / COSINE_TILE])] =
            own.x % COSINE_TILE << 8 | weights[own.y];
}

typedef struct {
    uint scratch[SCAN_SCRATCH];
    uint offsets[GROUP], bases[GROUP];
    uchar weights[GROUP];
} ListWork;

/* Each work-item brings one list; the group shares their items evenly. All work-items call it. */
static inline void add_lists(__global const uint *lists, uint first, uint length, uint weight,
                             __local ListWork *work, __local uint *sums)
{
    uint lane = get_local_id(0), offset = group_prefix_sum(length, work->scratch);
    work->offsets[lane] = offset;
    work->bases[lane] = first - offset;
    work->weights[lane] = weight;
    barrier(CLK_LOCAL_MEM_FENCE);

    for (uint number = lane; number < work->scratch[SCAN_SCRATCH - 1]; number += GROUP) {
        uint owner = 0;
#pragma unroll
        for (uint step = GROUP / 2; step > 0; step /= 2)
            owner += work->offsets[owner + step] <= number ? step : 0;
        uint item = lists[work->bases[owner] + number];
        atomic_add(&sums[item >> 8], (item & 255) * work->weights[owner]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}

/* A group for each row from first_row and each tile: adds the lists' share to the dense dots, and
 * turns them into cosines in place. A word's cosine with itself becomes 0. Row 0 of `dots` is place
 * `top_place`. */
KERNEL(GROUP)
score(__global const uint *symbols, __global const uint *starts, __global const uint *connectors,
      __global const uchar *weights, __global const uint *roles, uint column_count,
      __global const uint *list_starts, __global const uint *lists,
      __global const float *inverse_norms, uint tiles, uint first_place, uint first_row,
      uint top_place, uint pitch, __global uint *dots, __global uint *peaks)
{
    __local uint4 sums[COSINE_TILE / 4];
    __local ListWork work;
    uint lane = get_local_id(0), tile = get_group_id(0) % tiles;
    uint place = first_place + first_row + get_group_id(0) / tiles, symbol = symbols[place];
    uint left = tile * COSINE_TILE, quads = min(pitch - left, COSINE_TILE) / 4;
    __global uint4 *row = (__global uint4 *)(dots + (size_t)(place - top_place) * pitch + left);

#pragma unroll
    for (uint i = 0; i < SEGMENT_QUADS; i++)
        if (i * GROUP + lane < quads)
            sums[i * GROUP + lane] = row[i * GROUP + lane];
    uint end = lists ? starts[symbol + 1] : 0;
    for (uint base = starts[symbol]; base < end; base += GROUP) {
        uint entry = base + lane, role = entry < end ? roles[connectors[entry]] : NO_ID;
        uint first = 0, length = 0, weight = 0;
        if (role >= column_count && role != NO_ID) {
            first = list_starts[(role - column_count) * tiles + tile];
            length = list_starts[(role - column_count) * tiles + tile + 1] - first;
            weight = weights[entry];
        }
        add_lists(lists, first, length, weight, &work, (__local uint *)sums);
    }

    float own = inverse_norms[place];
    uint peak = 0;
#pragma unroll
    for (uint i = 0; i < SEGMENT_QUADS; i++) {
        uint quad = i * GROUP + lane;
        if (quad < quads) {
            uint4 dot = sums[quad], parts = (uint4)(0, 1, 2, 3);
            float4 others = ((__global const float4 *)(inverse_norms + left))[quad];
            uint4 cosines =
                (uint4)(cosine_of(dot.x, own, others.x), cosine_of(dot.y, own, others.y),
                        cosine_of(dot.z, own, others.z), cosine_of(dot.w, own, others.w));
            cosines &= as_uint4(left + quad * 4 + parts != place);
            row[quad] = cosines;
            uint4 marked = cosines * SEGMENT + (SEGMENT - 1 - i * 4 - parts);
            peak = max(peak, max(max(marked.x, marked.y), max(marked.z, marked.w)));
        }
    }
    peaks[(size_t)first_row * tiles * GROUP + get_global_id(0)] = peak;
}

/* A group for each row. */
KERNEL(GROUP)
write_floats(__global const uint *cosines, uint pitch, uint first_place,
             __global const float *inverse_norms, uint count, __global float *matrix)
{
    size_t row = get_group_id(0), place = first_place + row;
    for (uint other = get_local_id(0); other < count; other += GROUP) {
        float cosine = (float)cosines[row * pitch + other] * (1.0f / COSINE_ONE);
        matrix[place * count + other] = other == place && inverse_norms[place] > 0 ? 1 : cosine;
    }
}
