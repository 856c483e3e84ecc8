/* One pass of a stable radix sort, four bits at a time. A group takes a tile of keys, and each
 * work-item a run of neighbours in it, which is what keeps the order. */
#include "kernels/base/scan.h"

#define PER_ITEM 8
#define DIGITS 16

static inline uint digit_of(ulong key, uint shift, uint mask)
{
    return (uint)(key >> shift) & mask;
}

/* Fills counts[digit][lane] for this work-item's run. */
static inline void count_run(__global const ulong *keys, uint count, uint shift, uint mask,
                             __local ushort *counts)
{
    size_t first = get_global_id(0) * PER_ITEM;
    ulong nibbles = 0; /* a counter for each digit: a run is shorter than 16 */
    for (uint i = 0; i < PER_ITEM; i++)
        if (first + i < count)
            nibbles += 1ul << 4 * digit_of(keys[first + i], shift, mask);
    for (uint digit = 0; digit < DIGITS; digit++)
        counts[digit * GROUP + get_local_id(0)] = (ushort)(nibbles >> 4 * digit) & 15;
    barrier(CLK_LOCAL_MEM_FENCE);
}

/* The sum of the 16 counters that start at counts[16 * lane]. */
static inline uint sum_stretch(__local const ushort *counts)
{
    uint sum = 0;
    for (uint i = 0; i < DIGITS; i++)
        sum += counts[get_local_id(0) * DIGITS + i];
    return sum;
}

/* Writes how often each digit occurs in each tile, as places[digit][tile]. */
KERNEL(GROUP)
count_digits(__global const ulong *keys, uint count, uint shift, uint mask, __global uint *places)
{
    __local ushort counts[DIGITS * GROUP];
    __local uint stretches[GROUP];
    uint lane = get_local_id(0);

    count_run(keys, count, shift, mask, counts);
    stretches[lane] = sum_stretch(counts);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < DIGITS) {
        uint sum = 0;
        for (uint i = 0; i < GROUP / DIGITS; i++)
            sum += stretches[lane * (GROUP / DIGITS) + i];
        places[lane * get_num_groups(0) + get_group_id(0)] = sum;
    }
}

/* `places` now holds the prefix sums of those counts. */
KERNEL(GROUP)
scatter(__global const ulong *keys, __global const uint *values, uint count, uint shift, uint mask,
        __global const uint *places, __global ulong *sorted_keys, __global uint *sorted_values)
{
    __local ushort counts[DIGITS * GROUP];
    __local uint scratch[SCAN_SCRATCH], bases[DIGITS];
    uint lane = get_local_id(0);

    count_run(keys, count, shift, mask, counts);
    uint rank = group_prefix_sum(sum_stretch(counts), scratch);
    if (lane % (GROUP / DIGITS) == 0) {
        uint digit = lane / (GROUP / DIGITS);
        bases[digit] = places[digit * get_num_groups(0) + get_group_id(0)] - rank;
    }
    for (uint i = lane * DIGITS; i < (lane + 1) * DIGITS; i++) {
        uint here = counts[i];
        counts[i] = rank;
        rank += here;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    size_t first = get_global_id(0) * PER_ITEM;
    for (size_t i = first; i < first + PER_ITEM && i < count; i++) {
        ulong key = keys[i];
        uint digit = digit_of(key, shift, mask);
        uint place = bases[digit] + counts[digit * GROUP + lane]++;
        sorted_keys[place] = key;
        if (values)
            sorted_values[place] = values[i];
    }
}
