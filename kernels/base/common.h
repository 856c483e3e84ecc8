/* Small tools for every kernel file. */
#pragma once

#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

#include "kernels/base/abi.h"

/* Every kernel fixes its group size: the launcher reads it, and PoCL compiles once for each. */
#define KERNEL(group_size) __kernel __attribute__((reqd_work_group_size(group_size, 1, 1))) void
#define GROUP 256

/* A relaxed atomic load, which OpenCL 1.2 cannot spell. An aligned volatile load is one on real
 * devices; a race checker needs it written as an atomic. */
#ifdef RACE_CHECKER
#define atomic_peek(address) atom_add(address, 0ul)
#else
#define atomic_peek(address) (*(volatile __global const ulong *)(address))
#endif

/* mul_hi, which PoCL would work out in 16-bit pieces. */
#define SIGNED_HIGH(a, b) ((int)((long)(a) * (b) >> 32))
#define UNSIGNED_HIGH(a, b) ((uint)((ulong)(a) * (b) >> 32))

/* log2(value) times 65,536, within 2 units, for value >= 1; the same bits on every device. */
static inline int log2_fixed(ulong value)
{
    int whole = 63 - (int)clz(value);
    int fraction = (int)(value << (63 - whole) << 1 >> 33); /* 31 bits */
    /* log2(1 + x) / x on [0, 1), in units of 2^-28. */
    int sum = -6923142;
    sum = 32606459 + 2 * SIGNED_HIGH(sum, fraction);
    sum = -74447144 + 2 * SIGNED_HIGH(sum, fraction);
    sum = 122716914 + 2 * SIGNED_HIGH(sum, fraction);
    sum = -192745570 + 2 * SIGNED_HIGH(sum, fraction);
    sum = 387227475 + 2 * SIGNED_HIGH(sum, fraction);
    return (whole << 16) + ((SIGNED_HIGH(sum, fraction) + 1024) >> 11);
}

/* The range that holds `item`: the greatest i < count with starts[i] <= item. */
static inline uint range_holding(__global const uint *starts, uint count, uint item)
{
    uint low = 0;
    while (count > 1) {
        uint step = count / 2;
        low += starts[low + step] <= item ? step : 0;
        count -= step;
    }
    return low;
}

/* The sum of `value` over a group of GROUP, valid in work-item 0. All work-items call it. */
static inline ulong group_sum(ulong value, __local ulong *scratch)
{
    uint lane = get_local_id(0);
    scratch[lane] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < 16) {
        for (uint other = lane + 16; other < GROUP; other += 16)
            value += scratch[other];
        scratch[lane] = value;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane == 0)
        for (uint other = 1; other < 16; other++)
            value += scratch[other];
    return value;
}

/* Gives each work-item of a group `wanted` places of its own in a list that grows at `length`,
 * with one global atomic for the group. All work-items call it; `scratch` holds two uints. */
static inline uint group_append(uint wanted, __global uint *length, __local uint *scratch)
{
    if (get_local_id(0) == 0)
        scratch[0] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    uint place = wanted ? atomic_add(scratch, wanted) : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0)
        scratch[1] = scratch[0] ? atomic_add(length, scratch[0]) : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    return scratch[1] + place;
}

/* Maps a float to a uint in the same order, for sort keys. */
static inline uint ordered_bits(float value)
{
    uint bits = as_uint(value);
    return bits >> 31 ? ~bits : bits | 0x80000000u;
}
