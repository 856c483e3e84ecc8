/* Builds connector vectors from sections, and reads them out. */
#include "kernels/base/common.h"
#include "kernels/similar/cosine.h"

#define ROW_GROUP 64

/* A PAIR_KEY(head, connector) with its section's count, for some of a pool's connectors. */
KERNEL(GROUP)
list_connectors(__global const uint *heads, __global const ulong *section_counts,
                __global const uint *starts, __global const uint *connectors, uint section_count,
                __global const uint *substitutes, uint first, uint count, __global ulong *keys,
                __global ulong *counts)
{
    size_t i = get_global_id(0);
    if (i >= count)
        return;
    uint section = range_holding(starts, section_count, first + i);
    uint connector = connectors[first + i];
    if (substitutes)
        connector =
            CONNECTOR(substitutes[CONNECTOR_SYMBOL(connector)], CONNECTOR_IS_RIGHT(connector));
    keys[i] = PAIR_KEY(heads[section], connector);
    counts[i] = section_counts[section];
}

/* How often one head has each connector. */
KERNEL(GROUP)
sum_connectors(__global const uint *heads, __global const ulong *section_counts,
               __global const uint *starts, __global const uint *connectors, uint section_count,
               uint head, __global ulong *sums)
{
    size_t section = get_global_id(0);
    if (section >= section_count || heads[section] != head)
        return;
    for (uint at = starts[section]; at < starts[section + 1]; at++)
        atom_add(&sums[connectors[at]], section_counts[section]);
}

/* The sums above 0, as the entries of row 0. */
KERNEL(GROUP)
list_sums(__global const ulong *sums, uint count, __global uint *length, __global ulong *keys,
          __global ulong *counts)
{
    __local uint scratch[2];
    uint connector = get_global_id(0);
    ulong sum = connector < count ? sums[connector] : 0;
    uint place = group_append(sum > 0, length, scratch);
    if (sum == 0)
        return;
    keys[place] = PAIR_KEY(0, connector);
    counts[place] = sum;
}

KERNEL(GROUP)
count_entries(__global const ulong *keys, uint count, __global uint *lengths, __global uint *places)
{
    size_t i = get_global_id(0);
    if (i < count)
        places[i] = atomic_inc(&lengths[PAIR_LEFT(keys[i])]);
}

KERNEL(GROUP)
place_entries(__global const ulong *keys, __global const ulong *counts, uint count,
              __global const uint *starts, __global const uint *places, __global uint *connectors,
              __global ulong *row_counts)
{
    size_t i = get_global_id(0);
    if (i >= count)
        return;
    uint entry = starts[PAIR_LEFT(keys[i])] + places[i];
    connectors[entry] = PAIR_RIGHT(keys[i]);
    row_counts[entry] = counts[i];
}

/* A length that rounding cannot take past LONGEST_VECTOR: it adds at most a half to each weight,
 * and at most doubles it. */
static inline ulong length_to_aim_at(uint entries)
{
    uint slack = small_root(min(entries / 64, 1u << 18)) * 4 + 4;
    return max(LONGEST_VECTOR - slack, LONGEST_VECTOR / 2);
}

/* A group a row. Weights are the square roots of the counts, scaled as far up as fits. */
KERNEL(ROW_GROUP)
weigh(__global const uint *starts, __global const ulong *counts, __global uchar *weights,
      __global uint *squared_norms)
{
    __local ulong totals[ROW_GROUP], largests[ROW_GROUP];
    __local uint squared_norm;
    uint row = get_group_id(0), lane = get_local_id(0), first = starts[row], end = starts[row + 1];
    ulong total = 0, largest = 0;

    for (uint entry = first + lane; entry < end; entry += ROW_GROUP) {
        total += counts[entry];
        largest = max(largest, counts[entry]);
    }
    totals[lane] = total;
    largests[lane] = largest;
    if (lane == 0)
        squared_norm = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    if (first + lane < end) {
        total = 0;
        for (uint other = 0; other < min(end - first, (uint)ROW_GROUP); other++) {
            total += totals[other];
            largest = max(largest, largests[other]);
        }
        ulong length = length_to_aim_at(end - first);
        uint squares = 0;
        for (uint entry = first + lane; entry < end; entry += ROW_GROUP) {
            ulong fourfold = 4 * counts[entry];
            uint twice = small_root(min(fourfold * HEAVIEST_WEIGHT * HEAVIEST_WEIGHT / largest,
                                        fourfold * length * length / total));
            uint weight = (twice + 1) / 2;
            weights[entry] = weight;
            squares += weight * weight;
        }
        atomic_add(&squared_norm, squares);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane == 0)
        squared_norms[row] = squared_norm;
}

KERNEL(GROUP) count_holders(__global const uint *connectors, uint count, __global uint *holders)
{
    size_t entry = get_global_id(0);
    if (entry < count)
        atomic_inc(&holders[connectors[entry]]);
}

/* Sort keys that put the connectors in most vectors first, and those in none last. */
KERNEL(GROUP)
connector_keys(__global const uint *holders, uint count, __global const uint *ranks,
               uint word_count, __global ulong *keys)
{
    size_t connector = get_global_id(0);
    if (connector >= count)
        return;
    uint symbol = CONNECTOR_SYMBOL(connector), rank = symbol < word_count ? ranks[symbol] : symbol;
    keys[connector] = PAIR_KEY(~holders[connector], CONNECTOR(rank, CONNECTOR_IS_RIGHT(connector)));
}

/* A group a row. columns[connector] is its column, or NO_ID. */
KERNEL(GROUP)
spread_rows(__global const uint *symbols, __global const uint *starts,
            __global const uint *connectors, __global const uchar *weights,
            __global const float *inverse_norms, __global const uint *columns, uint column_count,
            __global float *rows)
{
    size_t row = get_group_id(0);
    uint symbol = symbols[row];
    for (uint entry = starts[symbol] + get_local_id(0); entry < starts[symbol + 1];
         entry += GROUP) {
        uint column = columns[connectors[entry]];
        if (column != NO_ID)
            rows[row * column_count + column] = (float)weights[entry] * inverse_norms[symbol];
    }
}
