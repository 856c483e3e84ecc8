/* Lays text out as a stream, and picks places in it. */
#include "kernels/context/network.h"

/* `slots` is a hash table of symbols, with NO_ID where it is empty. */
static inline uint find_symbol(__global const uint *slots, uint slot_mask,
                               __global const ulong *hashes, ulong hash)
{
    uint slot = (uint)hash & slot_mask;
    while (slots[slot] != NO_ID && hashes[slots[slot]] != hash)
        slot = (slot + 1) & slot_mask;
    return slots[slot];
}

/* A work-item a token. Each token of a word that the model lacks gets a symbol of its own from
 * `symbol_count` on, and its word goes into `strangers`, after their number. Which token gets which
 * is up to chance, and shows in no result. `tokens` gets each place's token. */
KERNEL(GROUP)
lay_out(__global const uint *words, __global const uchar *marks, uint token_count,
        __global const uint *starts, uint sentence_count, __global const ulong *word_hashes,
        uint known_words, __global const ulong *new_hashes, __global const uint *slots,
        uint slot_mask, __global const ulong *hashes, uint symbol_count, __global uint *cells,
        __global uint *tokens, __global uint *strangers)
{
    uint token = get_global_id(0);
    if (token >= token_count)
        return;
    uint word = words[token];
    ulong hash = word < known_words ? word_hashes[word] : new_hashes[word - known_words];
    uint symbol = find_symbol(slots, slot_mask, hashes, hash);
    if (symbol == NO_ID) {
        uint number = atomic_inc(strangers);
        strangers[1 + number] = word;
        symbol = symbol_count + number;
    }
    uint place = token + range_holding(starts, sentence_count, token) + 1;
    cells[place] = CELL(symbol, marks[token] & MARK_FIRST         ? CELL_FIRST
                                : marks[token] & MARK_CAPITALISED ? CELL_CAPITALISED
                                                                  : CELL_LOWER_CASE);
    tokens[place] = token;
}

/* Gives `count` rows the places from `first` on. A row hides its right side by chance. A boundary
 * has no right side, so its row is idle unless it does. */
KERNEL(GROUP)
list_run(__global const uint *cells, uint first, uint count, uint hiding_chance, uint seed,
         __global uint *places)
{
    uint row = get_global_id(0), place = first + row;
    if (row < count)
        places[row] = wins_chance(hiding_chance, seed, place) ? place | PLACE_HIDES_RIGHT
                      : cells[place] == BOUNDARY_CELL         ? NO_ID
                                                              : place;
}

/* Flags each place by its symbol's chance. Strangers have none. */
KERNEL(GROUP)
flag(__global const uint *cells, uint length, __global const uint *chances, uint symbol_count,
     __global uint *flags)
{
    uint place = get_global_id(0);
    if (place >= length)
        return;
    uint symbol = CELL_SYMBOL(cells[place]);
    flags[place] = symbol < symbol_count && wins_chance(chances[symbol], 0, place);
}

/* `offsets` are the flags' prefix sums. */
KERNEL(GROUP) collect(__global const uint *offsets, uint length, __global uint *places)
{
    uint place = get_global_id(0);
    if (place < length && offsets[place + 1] > offsets[place])
        places[offsets[place]] = place;
}

/* The places' symbols as sort keys, and the number of places that each symbol has. */
KERNEL(GROUP)
key_by_symbol(__global const uint *cells, __global const uint *places, uint count,
              __global ulong *keys, __global uint *totals)
{
    uint i = get_global_id(0);
    if (i >= count)
        return;
    uint symbol = CELL_SYMBOL(cells[places[i]]);
    keys[i] = symbol;
    atomic_inc(totals + symbol);
}
