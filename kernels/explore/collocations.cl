/* Scoring pairs as collocations. */
#include "kernels/counts/digest.h"
#include "kernels/counts/pair_table.h"
#include "kernels/explore/association.h"

/* Counts the pairs up to `span` words apart that the tokens from `first` up to `end` begin: all of
 * them, or those that have `word`. */
KERNEL(GROUP)
count_within(__global const uint *words, __global const uchar *marks, uint first, uint end,
             uint corpus_end, uint span, uint word, __global PairSlot *slots, uint capacity,
             __global uint *distinct)
{
    __local uint scratch[2];
    size_t token = first + get_global_id(0);
    uint added = 0;

    if (token < end) {
        uint left = words[token], last = min((uint)token + span, corpus_end - 1);
        for (uint other = token + 1; other <= last && !(marks[other] & MARK_FIRST); other++)
            if (word == NO_ID || left == word || words[other] == word)
                added += pair_add(slots, capacity, PAIR_KEY(left, words[other]), 1);
    }
    group_append(added, distinct, scratch);
}

/* Two work-items for each word of the vocabulary, one for each side of `word`. */
KERNEL(GROUP)
pairs_of_word(__global const PairSlot *slots, uint capacity, uint word, uint word_count, uint sides,
              ulong minimum_count, __global uint *length, __global ulong *keys,
              __global ulong *counts)
{
    __local uint scratch[2];
    uint partner = get_global_id(0) / 2, side = get_global_id(0) % 2 ? SIDE_RIGHT : SIDE_LEFT;
    ulong key = side == SIDE_LEFT ? PAIR_KEY(partner, word) : PAIR_KEY(word, partner);
    bool is_repeat = partner == word && side == SIDE_RIGHT && sides & SIDE_LEFT;
    ulong count =
        partner < word_count && sides & side && !is_repeat ? pair_count(slots, capacity, key) : 0;

    uint place = group_append(count >= minimum_count, length, scratch);
    if (count >= minimum_count) {
        keys[place] = key;
        counts[place] = count;
    }
}

/* A cell's share of G2 / 2, written so that single precision does not cancel: with counts in the
 * hundreds of millions, O log(O / E) alone would be all rounding error. Intel's CPU
 * compiler (2026.2) gets it wrong when it is inlined. */
static __attribute__((noinline)) float deviance(float expected, float excess)
{
    if (expected <= 0)
        return 0;
    float ratio = excess / expected;
    if (fabs(ratio) < 0.03f)
        return excess * ratio * (0.5f - ratio * (1.0f / 6 - ratio * (1.0f / 12 - ratio / 20)));
    return ratio <= -1 ? expected : (expected + excess) * log1p(ratio) - excess;
}

/* A number that orders pairs as their measure does. */
static inline float strength(uint measure, ulong count, ulong left, ulong right, ulong total)
{
    float expected = (float)left * ((float)right / total), excess = count - expected;
    if (measure == MEASURE_MI)
        return count / expected;
    if (measure == MEASURE_LOG_DICE)
        return (float)count / (left + right);
    float not_left = total - left, not_right = (float)(total - right) / total;
    return deviance(expected, excess) + deviance(left * not_right, -excess) +
           deviance(not_left * ((float)right / total), -excess) +
           deviance(not_left * not_right, excess);
}

/* Whether count * total > left * right, exactly. */
static inline bool is_attracted(ulong count, ulong left, ulong right, ulong total)
{
    ulong seen = mul_hi(count, total), chance = mul_hi(left, right);
    return seen != chance ? seen > chance : count * total > left * right;
}

/* Sort keys: the stronger first, then the commoner, then by a hash of the spellings. A word
 * whose total is 0 is left out. */
KERNEL(GROUP)
rank(__global const ulong *keys, __global const ulong *counts, uint count,
     __global const ulong *left_totals, __global const ulong *right_totals, ulong total,
     __global const ulong *word_hashes, uint measure, uint attracted_only, __global uint *length,
     __global ulong *order, __global uint *places)
{
    __local uint scratch[2];
    size_t i = get_global_id(0);
    bool wanted = false;
    ulong merit = 0;

    if (i < count && left_totals[PAIR_LEFT(keys[i])] && right_totals[PAIR_RIGHT(keys[i])]) {
        uint left = PAIR_LEFT(keys[i]), right = PAIR_RIGHT(keys[i]);
        ulong left_total = left_totals[left], right_total = right_totals[right];
        wanted = !attracted_only || is_attracted(counts[i], left_total, right_total, total);
        merit = (ulong)ordered_bits(strength(measure, counts[i], left_total, right_total, total))
                    << 32 |
                min(counts[i], 15ul) << 28 | pair_term(word_hashes[left], word_hashes[right]) >> 36;
    }
    uint place = group_append(wanted, length, scratch);
    if (wanted) {
        order[place] = ~merit;
        places[place] = i;
    }
}
