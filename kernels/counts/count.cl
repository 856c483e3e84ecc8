/* Counting the tokens from `first` up to `end`, one work-item each. */
#include "kernels/counts/digest.h"
#include "kernels/counts/pair_table.h"

KERNEL(GROUP)
pairs(__global const uint *words, __global const uchar *marks, uint first, uint end,
      uint corpus_end, uint window, __global PairSlot *slots, uint capacity,
      __global uint *distinct)
{
    __local uint scratch[2];
    size_t token = first + get_global_id(0);
    uint added = 0;

    if (token < end) {
        uint left = words[token], last = min((uint)token + window, corpus_end - 1);
        for (uint other = token + 1; other <= last && !(marks[other] & MARK_FIRST); other++)
            added += pair_add(slots, capacity, PAIR_KEY(left, words[other]), 1);
    }
    group_append(added, distinct, scratch);
}

KERNEL(GROUP)
totals_and_digest(__global const uint *words, __global const uchar *marks, uint first, uint end,
                  uint window, __global const ulong *word_hashes, __global ulong *left_totals,
                  __global ulong *right_totals, __global ulong *digest)
{
    __local ulong scratch[GROUP];
    size_t token = first + get_global_id(0);
    ulong terms = 0;

    if (token < end) {
        uint word = words[token], before = 0, after = 0;
        ulong hash = word_hashes[word];
        terms = word_term(hash);
        while (before < window && !(marks[token - before] & MARK_FIRST))
            before++;
        while (after < window && token + after + 1 < end &&
               !(marks[token + after + 1] & MARK_FIRST))
            terms += pair_term(hash, word_hashes[words[token + ++after]]);
        atom_add(&left_totals[word], (ulong)after);
        atom_add(&right_totals[word], (ulong)before);
    }
    terms = group_sum(terms, scratch);
    if (get_local_id(0) == 0)
        atom_add(digest, terms);
}

/* Each token with the next, and with the boundary at either end of its sentence. */
KERNEL(GROUP)
bigrams(__global const uint *words, __global const uchar *marks, uint first, uint end,
        uint corpus_end, uint boundary, __global PairSlot *slots, uint capacity,
        __global uint *distinct)
{
    __local uint scratch[2];
    size_t token = first + get_global_id(0);
    uint added = 0;

    if (token < end) {
        uint word = words[token];
        bool is_last = token + 1 == corpus_end || marks[token + 1] & MARK_FIRST;
        added = pair_add(slots, capacity, PAIR_KEY(word, is_last ? boundary : words[token + 1]), 1);
        if (marks[token] & MARK_FIRST)
            added += pair_add(slots, capacity, PAIR_KEY(boundary, word), 1);
    }
    group_append(added, distinct, scratch);
}

/* Adds the bigrams that shards brought, with their boundary renamed. */
KERNEL(GROUP)
merged_bigrams(__global const PairSlot *merged, uint merged_capacity, uint merged_boundary,
               uint boundary, __global PairSlot *slots, uint capacity, __global uint *distinct)
{
    __local uint scratch[2];
    size_t at = get_global_id(0);
    uint added = 0;

    if (at < merged_capacity && merged[at].key != EMPTY_KEY) {
        uint left = PAIR_LEFT(merged[at].key), right = PAIR_RIGHT(merged[at].key);
        ulong key = PAIR_KEY(left == merged_boundary ? boundary : left,
                             right == merged_boundary ? boundary : right);
        added = pair_add(slots, capacity, key, merged[at].count);
    }
    group_append(added, distinct, scratch);
}

KERNEL(GROUP)
digest_table(__global const PairSlot *slots, uint capacity, __global const ulong *word_hashes,
             __global ulong *digest)
{
    __local ulong scratch[GROUP];
    size_t at = get_global_id(0);
    ulong terms = 0;

    if (at < capacity && slots[at].key != EMPTY_KEY)
        terms = slots[at].count * pair_term(word_hashes[PAIR_LEFT(slots[at].key)],
                                            word_hashes[PAIR_RIGHT(slots[at].key)]);
    terms = group_sum(terms, scratch);
    if (get_local_id(0) == 0)
        atom_add(digest, terms);
}
