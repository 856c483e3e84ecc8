/* The pair table: open addressing with linear probing. The host keeps room free before each
 * launch, so every probe ends. */
#pragma once

#include "kernels/base/common.h"

static inline uint home_slot(ulong key, uint capacity)
{
    ulong hash = key * 0x9e3779b97f4a7c15ul;
    return UNSIGNED_HIGH(((uint)(hash >> 32) ^ (uint)hash >> 15) * 0x85ebca6bu, capacity);
}

/* The pair's count, or 0. Not for a launch that also adds. */
static inline ulong pair_count(__global const PairSlot *slots, uint capacity, ulong key)
{
    for (uint at = home_slot(key, capacity);; at = at + 1 == capacity ? 0 : at + 1) {
        ulong2 slot = ((__global const ulong2 *)slots)[at];
        if (slot.x == key || slot.x == EMPTY_KEY)
            return slot.y;
    }
}

/* Adds to the pair's count. Returns 1 if the pair is new, else 0. */
static inline uint pair_add(__global PairSlot *slots, uint capacity, ulong key, ulong count)
{
    for (uint at = home_slot(key, capacity);; at = at + 1 == capacity ? 0 : at + 1) {
        ulong found = atomic_peek(&slots[at].key);
        if (found == EMPTY_KEY)
            found = atom_cmpxchg(&slots[at].key, EMPTY_KEY, key);
        if (found == key || found == EMPTY_KEY) {
            atom_add(&slots[at].count, count);
            return found == EMPTY_KEY;
        }
    }
}
