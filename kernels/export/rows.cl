/* Turns pairs and sections into the sorted rows of proto/methods/export_tables.h. `places` maps
 * each symbol to its number in the export. */
#include "kernels/base/common.h"

#define SECTION_HEADER 4

KERNEL(GROUP)
count_pairs(__global const PairSlot *slots, uint capacity, ulong minimum_count,
            __global const uint *places, __global uint *pairs_by_left)
{
    size_t at = get_global_id(0);
    if (at < capacity && slots[at].count >= minimum_count)
        atomic_inc(&pairs_by_left[places[PAIR_LEFT(slots[at].key)]]);
}

/* Lists the slots whose left place is in [first, end), each with its sort key. */
KERNEL(GROUP)
select_pairs(__global const PairSlot *slots, uint capacity, ulong minimum_count,
             __global const uint *places, uint first, uint end, uint place_bits,
             __global uint *length, __global ulong *keys, __global uint *chosen)
{
    __local uint scratch[2];
    size_t at = get_global_id(0);
    uint left = NO_ID;
    if (at < capacity && slots[at].count >= minimum_count)
        left = places[PAIR_LEFT(slots[at].key)];
    bool wanted = left >= first && left < end;
    uint row = group_append(wanted, length, scratch);
    if (wanted) {
        keys[row] = (ulong)(left - first) << place_bits | places[PAIR_RIGHT(slots[at].key)];
        chosen[row] = (uint)at;
    }
}

KERNEL(GROUP)
write_pairs(__global const PairSlot *slots, __global const ulong *keys, __global const uint *chosen,
            uint count, uint first, uint place_bits, __global ulong2 *rows)
{
    size_t row = get_global_id(0);
    if (row >= count)
        return;
    ulong left = first + (keys[row] >> place_bits), right = keys[row] & ((1ul << place_bits) - 1);
    rows[row] = (ulong2)(right << 32 | left, slots[chosen[row]].count);
}

static inline uint placed_connector(uint connector, __global const uint *places)
{
    return CONNECTOR(places[CONNECTOR_SYMBOL(connector)], CONNECTOR_IS_RIGHT(connector));
}

/* The first `prefix` connectors of each section, `bits` each; 0 stands for none. */
KERNEL(GROUP)
connector_keys(__global const uint *starts, __global const uint *connectors, uint count,
               __global const uint *places, uint prefix, uint bits, __global ulong *keys)
{
    size_t section = get_global_id(0);
    if (section >= count)
        return;
    uint start = starts[section], length = starts[section + 1] - start;
    ulong key = 0;
    for (uint i = 0; i < prefix; i++)
        key = key << bits | (i < length ? placed_connector(connectors[start + i], places) + 1 : 0);
    keys[section] = key;
}

KERNEL(GROUP)
rarity_keys(__global const uint *order, __global const ulong *counts, uint count, ulong total,
            __global ulong *keys)
{
    size_t row = get_global_id(0);
    if (row < count)
        keys[row] = total - counts[order[row]];
}

KERNEL(GROUP)
head_keys(__global const uint *order, __global const uint *heads, uint count,
          __global const uint *places, __global ulong *keys)
{
    size_t row = get_global_id(0);
    if (row < count)
        keys[row] = places[heads[order[row]]];
}

/* In uints; 0 for a section that is too rare. */
KERNEL(GROUP)
section_sizes(__global const uint *order, uint first, uint count, __global const uint *starts,
              __global const ulong *counts, ulong minimum_count, __global uint *sizes)
{
    size_t row = get_global_id(0);
    if (row >= count)
        return;
    uint section = order[first + row];
    uint size = SECTION_HEADER + starts[section + 1] - starts[section];
    sizes[row] = counts[section] >= minimum_count ? size : 0;
}

KERNEL(GROUP)
write_sections(__global const uint *order, uint first, uint count, __global const uint *offsets,
               __global const uint *heads, __global const ulong *counts,
               __global const uint *starts, __global const uint *connectors,
               __global const uint *places, __global uint *rows)
{
    size_t row = get_global_id(0);
    if (row >= count || offsets[row] == offsets[row + 1])
        return;
    uint section = order[first + row];
    uint start = starts[section], length = starts[section + 1] - start;
    __global uint *cells = rows + offsets[row];
    cells[0] = places[heads[section]];
    cells[1] = length;
    cells[2] = (uint)counts[section];
    cells[3] = (uint)(counts[section] >> 32);
    for (uint i = 0; i < length; i++)
        cells[SECTION_HEADER + i] = placed_connector(connectors[start + i], places);
}
