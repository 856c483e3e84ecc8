/* Whole-table work on pairs: growing, listing, looking up and substituting. */
#include "kernels/counts/pair_table.h"

KERNEL(GROUP) clear(__global ulong2 *slots, uint capacity)
{
    size_t at = get_global_id(0);
    if (at < capacity)
        slots[at] = (ulong2)(EMPTY_KEY, 0);
}

/* Slots are in the order of their hashes in both tables, so this reads and writes in step. */
KERNEL(GROUP)
rehash(__global const PairSlot *old_slots, uint old_capacity, __global PairSlot *slots,
       uint capacity)
{
    size_t at = get_global_id(0);
    if (at < old_capacity && old_slots[at].key != EMPTY_KEY)
        pair_add(slots, capacity, old_slots[at].key, old_slots[at].count);
}

KERNEL(GROUP)
add_list(__global const ulong *keys, __global const ulong *counts, uint count,
         __global PairSlot *slots, uint capacity, __global uint *distinct)
{
    __local uint scratch[2];
    size_t i = get_global_id(0);
    group_append(i < count ? pair_add(slots, capacity, keys[i], counts[i]) : 0, distinct, scratch);
}

/* Lists the slots from `first` up to `end`. With `keys` null, it only counts. */
KERNEL(GROUP)
list(__global const PairSlot *slots, uint first, uint end, ulong minimum_count,
     __global uint *length, __global ulong *keys, __global ulong *counts)
{
    __local uint scratch[2];
    size_t at = first + get_global_id(0);
    bool wanted = at < end && slots[at].count >= minimum_count;
    uint place = group_append(wanted, length, scratch);
    if (wanted && keys) {
        keys[place] = slots[at].key;
        counts[place] = slots[at].count;
    }
}

/* Writes a count and its two marginals for each key. */
KERNEL(GROUP)
look_up(__global const ulong *keys, uint count, __global const PairSlot *slots, uint capacity,
        __global const ulong *left_totals, __global const ulong *right_totals, uint symbol_count,
        __global ulong *figures)
{
    size_t i = get_global_id(0);
    if (i >= count)
        return;
    uint left = PAIR_LEFT(keys[i]), right = PAIR_RIGHT(keys[i]);
    figures[3 * i] = pair_count(slots, capacity, keys[i]);
    figures[3 * i + 1] = left < symbol_count ? left_totals[left] : 0;
    figures[3 * i + 2] = right < symbol_count ? right_totals[right] : 0;
}

KERNEL(GROUP)
project(__global const PairSlot *word_slots, uint word_capacity, __global const uint *symbols,
        __global PairSlot *slots, uint capacity, __global uint *distinct)
{
    __local uint scratch[2];
    size_t at = get_global_id(0);
    uint added = 0;

    if (at < word_capacity && word_slots[at].key != EMPTY_KEY) {
        PairSlot slot = word_slots[at];
        ulong key = PAIR_KEY(symbols[PAIR_LEFT(slot.key)], symbols[PAIR_RIGHT(slot.key)]);
        added = pair_add(slots, capacity, key, slot.count);
    }
    group_append(added, distinct, scratch);
}

KERNEL(GROUP)
project_totals(__global const ulong *word_left, __global const ulong *word_right, uint word_count,
               __global const uint *symbols, __global ulong *left_totals,
               __global ulong *right_totals)
{
    size_t word = get_global_id(0);
    if (word >= word_count)
        return;
    atom_add(&left_totals[symbols[word]], word_left[word]);
    atom_add(&right_totals[symbols[word]], word_right[word]);
}

/* Each item's symbol after substitution: its class's, else its word's. With `words` null, item i is
 * word i. */
KERNEL(GROUP)
symbols_of(__global const uint *words, __global const uint *classes, uint count, uint word_count,
           __global uint *symbols)
{
    size_t i = get_global_id(0);
    if (i >= count)
        return;
    uint word = words ? words[i] : i;
    symbols[i] = classes[i] != NO_ID ? word_count + classes[i] : word < word_count ? word : NO_ID;
}
