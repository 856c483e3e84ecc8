/* The matrix of words and their contexts: the mutual information of each pair that occurs more
 * often than chance would have it. Rows and contexts are words by rank. */
#include "kernels/counts/pair_table.h"

/* Each slot gives an entry for its left word, with the right one as context, and the reverse. The
 * two kinds start at their own first columns; if those are the same, order does not matter and the
 * counts of both orders add up. With `keys` NULL it only counts the entries. */
KERNEL(GROUP)
entries(__global const PairSlot *slots, uint capacity, __global const uint *ranks, uint word_count,
        uint row_count, uint context_count, __global const float *totals,
        __global const float *shares, uint right_columns, uint left_columns, uint column_bits,
        float weight, __global uint *length, __global ulong *keys, __global float *values)
{
    __local uint scratch[2];
    uint at = get_global_id(0), found = 0;
    ulong key = at < capacity ? slots[at].key : EMPTY_KEY, found_keys[2];
    float found_values[2];
    uint left = PAIR_LEFT(key), right = PAIR_RIGHT(key);
    if (left < word_count && right < word_count) {
        bool is_unordered = left_columns == right_columns;
        ulong reversed = is_unordered ? pair_count(slots, capacity, PAIR_KEY(right, left)) : 0;
        /* The reversed pair's slot gives the other entry, if there is one. */
        for (uint side = 0; side < (reversed > 0 ? 1 : 2); side++) {
            uint row = ranks[side ? right : left], context = ranks[side ? left : right];
            if (row >= row_count || context >= context_count)
                continue;
            float value = log((slots[at].count + reversed) / (totals[row] * shares[context]));
            found_keys[found] =
                (ulong)row << column_bits | ((side ? left_columns : right_columns) + context);
            found_values[found] = weight * value;
            found += value > 0;
        }
    }
    uint place = group_append(found, length, scratch);
    for (uint i = 0; keys && i < found; i++) {
        keys[place + i] = found_keys[i];
        values[place + i] = found_values[i];
    }
}
