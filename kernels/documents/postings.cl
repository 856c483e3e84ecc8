/* Lists the documents that hold each word. Each document gets a small hash set of its words, which
 * drops repeats without sorting, whatever the order of the sentences. */
#include "kernels/base/common.h"

#define RUN 16

KERNEL(GROUP)
size_sets(__global const uint *starts, __global const uint *documents, uint sentence_count,
          __global uint *set_sizes)
{
    size_t sentence = get_global_id(0);
    if (sentence >= sentence_count)
        return;
    uint length = starts[sentence + 1] - starts[sentence];
    atomic_add(&set_sizes[documents[sentence]], length + (length + 3) / 4);
}

/* A set has more slots than its document has tokens, so every probe ends. */
KERNEL(GROUP)
fill_sets(__global const uint *words, uint token_count, __global const uint *starts,
          __global const uint *documents, uint sentence_count, __global const uint *set_starts,
          __global uint *slots, __global uint *holders)
{
    size_t token = get_global_id(0);
    if (token >= token_count)
        return;
    uint word = words[token], document = documents[range_holding(starts, sentence_count, token)];
    uint first = set_starts[document], size = set_starts[document + 1] - first;

    for (uint at = mul_hi((uint)mix64(word), size);; at = at + 1 == size ? 0 : at + 1) {
        uint found = atomic_cmpxchg(&slots[first + at], NO_ID, word);
        if (found == NO_ID)
            atomic_inc(&holders[word]);
        if (found == NO_ID || found == word)
            return;
    }
}

KERNEL(GROUP)
list_documents(__global const uint *slots, __global const uint *set_starts, uint document_count,
               __global uint *ends, __global uint *documents)
{
    size_t slot = get_global_id(0);
    if (slot < set_starts[document_count] && slots[slot] != NO_ID)
        documents[atomic_inc(&ends[slots[slot]])] = range_holding(set_starts, document_count, slot);
}

/* Copies each word's documents to the front or the back of a longer list. A work-item takes a run.
 */
KERNEL(GROUP)
move(__global const uint *starts, uint word_count, __global const uint *documents, uint to_back,
     __global const uint *new_starts, __global uint *new_documents)
{
    size_t at = get_global_id(0) * RUN, end = min(at + RUN, (size_t)starts[word_count]);
    if (at >= end)
        return;
    for (uint word = range_holding(starts, word_count, at); at < end; word++) {
        uint distance = new_starts[word + to_back] - starts[word + to_back];
        for (size_t word_end = min(end, (size_t)starts[word + 1]); at < word_end; at++)
            new_documents[at + distance] = documents[at];
    }
}
