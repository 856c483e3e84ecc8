/* Words as bit vectors over documents. product.cl intersects whole matrices of them. */
#include "kernels/base/common.h"
#include "kernels/similar/packed_matrix.h"

/* As in daemon/learn/documents/cooccur.c. */
#define RUN 16
#define MEASURE_BOTH 0
#define MEASURE_JACCARD 1

/* A row for each word, over `width` documents from `first_document`. `offsets` numbers the words'
 * postings in one run. */
KERNEL(GROUP)
pack(__global const uint *words, __global const uint *offsets, uint count,
     __global const uint *starts, __global const uint *documents, uint first_document, uint width,
     uint steps, __global uint *matrix)
{
    size_t number = get_global_id(0);
    if (number >= offsets[count])
        return;
    uint row = range_holding(offsets, count, number);
    uint column = documents[starts[words[row]] + number - offsets[row]] - first_document;
    if (column < width)
        atomic_or(&matrix[packed_word(steps, row, column / 32)], 1u << column % 32);
}

KERNEL(GROUP) spread(__global const uint *documents, uint first, uint count, __global uint *bits)
{
    size_t i = get_global_id(0);
    if (i < count)
        atomic_or(&bits[documents[first + i] / 32], 1u << documents[first + i] % 32);
}

/* Counts each word's documents that are in `bits`. A work-item takes a run of postings. */
KERNEL(GROUP)
intersect(__global const uint *starts, uint word_count, __global const uint *documents,
          uint first_posting, uint end_posting, __global const uint *bits, __global uint *both)
{
    size_t posting = first_posting + get_global_id(0) * RUN;
    size_t end = min(posting + RUN, (size_t)end_posting);
    if (posting >= end)
        return;
    for (uint word = range_holding(starts, word_count, posting); posting < end; word++) {
        uint sum = 0;
        for (size_t word_end = min(end, (size_t)starts[word + 1]); posting < word_end; posting++)
            sum += bits[documents[posting] / 32] >> documents[posting] % 32 & 1;
        if (sum)
            atomic_add(&both[word], sum);
    }
}

static inline ulong whole_root(ulong value)
{
    ulong root = 0;
    for (ulong bit = 1ul << 31; bit > 0; bit /= 2)
        root |= (root | bit) * (root | bit) <= value ? bit : 0;
    return root;
}

/* A number in (-2^32, 2^32) that grows with the measure; in integers, so that all devices agree.
 * It leaves out phi's factor for the first word, which all partners share. */
static inline long merit(uint measure, ulong both, ulong first, ulong second, ulong all)
{
    if (measure == MEASURE_BOTH)
        return both;
    if (measure == MEASURE_JACCARD)
        return (both << 31) / (first + second - both);
    if (first == all || second == all)
        return 0;
    uint shift = (uint)(clz(all * all / 4) - 2) & ~1u;
    long excess = (long)(all * both - first * second) * (1l << shift);
    return excess / (long)whole_root(second * (all - second) << shift);
}

/* For the words in order of rank: keys of 34 bits that put the best partners first, and the number
 * of partners. */
KERNEL(GROUP)
rank_partners(__global const uint *ranked_words, uint count, uint word, __global const uint *starts,
              uint document_count, __global const uint *both, uint measure, uint least_both,
              __global ulong *keys, __global ulong *total)
{
    __local ulong scratch[GROUP];
    size_t rank = get_global_id(0);
    uint other = rank < count ? ranked_words[rank] : word;
    bool is_partner = other != word && both[other] >= least_both;
    if (is_partner)
        keys[rank] = (1l << 32) - merit(measure, both[other], starts[word + 1] - starts[word],
                                        starts[other + 1] - starts[other], document_count);
    else if (rank < count)
        keys[rank] = 1ul << 33;
    ulong partners = group_sum(is_partner, scratch);
    if (get_local_id(0) == 0 && partners)
        atom_add(total, partners);
}
