/* Matching a pattern at every token, and ordering or counting the hits.
 *
 * A pattern is a row of places, some optional. Each word and each class has a mask of the places
 * that it can fill, and a work-item keeps the set of places that could come next in one ulong. So
 * a token costs at most one step a place, whatever the pattern and however long the sentence. */
#include "kernels/counts/pair_table.h"
#include "kernels/explore/abi.h"

/* Adds the places that lie beyond optional ones: a carry runs through each row of those. */
static inline ulong skip_optional(ulong next, ulong optional)
{
    return next | (((next & optional) + optional) ^ optional);
}

/* Appends the shortest match that starts at each token from `first` to `end`, in no order.
 * `classes` is null for a pattern without any. class_masks[0] is for a token that has none. */
KERNEL(GROUP)
match(__global const uint *words, __global const uchar *marks, __global const uint *classes,
      uint first, uint end, uint token_count, __global const ulong *word_masks,
      __global const ulong *class_masks, ulong optional, ulong last_place, __global uint *hit_count,
      __global ulong *hits)
{
    __local uint scratch[2];
    size_t start = first + get_global_id(0);
    ulong next = start < end;
    uint length = 0;
    for (size_t token = start; next && !length; token++) {
        ulong filled = next & word_masks[words[token]];
        if (filled && classes)
            filled &= class_masks[classes[token] + 1];
        if (filled & last_place)
            length = token - start + 1;
        bool goes_on = filled && token + 1 < token_count && !(marks[token + 1] & MARK_FIRST);
        next = goes_on ? skip_optional(filled << 1, optional) : 0;
    }
    uint place = group_append(length > 0, hit_count, scratch);
    if (length > 0)
        hits[place] = HIT(start, length);
}

/* The alphabetical ranks of `depth` words, the first in the highest bits. They are read on from
 * `token`, or back from before it; the sentence's edge sorts before every word. */
static inline ulong context_key(__global const uint *words, __global const uchar *marks,
                                uint token_count, __global const uint *ranks, uint rank_bits,
                                uint depth, uint token, uint order)
{
    ulong key = 0;
    bool is_inside = true;
    for (uint i = 0; i < depth; i++) {
        uint after_gap = order == ORDER_LEFT ? token - i : token + i;
        if (order != ORDER_MATCH || i > 0)
            is_inside = is_inside && after_gap < token_count && !(marks[after_gap] & MARK_FIRST);
        key = key << rank_bits |
              (is_inside ? ranks[words[after_gap - (order == ORDER_LEFT)]] + 1 : 0);
    }
    return key;
}

KERNEL(GROUP)
hit_keys(__global const uint *words, __global const uchar *marks, uint token_count,
         __global const uint *ranks, uint rank_bits, uint depth, uint order, ulong seed,
         __global const ulong *hits, uint count, __global ulong *keys)
{
    size_t i = get_global_id(0);
    if (i >= count)
        return;
    uint token = HIT_TOKEN(hits[i]) + (order == ORDER_RIGHT ? HIT_LENGTH(hits[i]) : 0);
    if (order == ORDER_TEXT)
        keys[i] = 0;
    else if (order == ORDER_RANDOM)
        keys[i] = mix64(mix64(seed + 1) + token);
    else
        keys[i] = context_key(words, marks, token_count, ranks, rank_bits, depth, token, order);
}

/* Appends the hits whose keys are below the bound, in no order. */
KERNEL(GROUP)
keep_below(__global const ulong *hits, __global const ulong *keys, uint count, ulong bound,
           __global uint *kept_count, __global ulong *kept)
{
    __local uint scratch[2];
    size_t i = get_global_id(0);
    bool is_kept = i < count && keys[i] < bound;
    uint place = group_append(is_kept, kept_count, scratch);
    if (is_kept)
        kept[place] = hits[i];
}

/* Counts the hits by their words. Phrases are told apart by their length and 56 bits of hash. */
KERNEL(GROUP)
count_phrases(__global const uint *words, __global const ulong *word_hashes,
              __global const ulong *hits, uint count, __global PairSlot *slots, uint capacity,
              __global uint *distinct)
{
    size_t i = get_global_id(0);
    if (i >= count)
        return;
    uint token = HIT_TOKEN(hits[i]), length = HIT_LENGTH(hits[i]);
    ulong hash = 0;
    for (uint at = 0; at < length; at++)
        hash = mix64(hash + word_hashes[words[token + at]]);
    if (pair_add(slots, capacity, PHRASE_KEY(hash, length), 1)) {
        pair_add(slots, capacity, PHRASE_KEY(hash, length), PHRASE_PLACE(token));
        atomic_inc(distinct);
    }
}

/* Sort keys of 32 bits that put the commonest phrase first. */
KERNEL(GROUP) phrase_rarities(__global const ulong *counts, uint count, __global ulong *keys)
{
    size_t i = get_global_id(0);
    if (i < count)
        keys[i] = ~PHRASE_COUNT(counts[i]);
}
