/* Lists the documents that hold each word. Each document gets a small hash set of its words, which
 * drops repeats without sorting, whatever the order of the sentences. */
#include "kernels/base/common.h"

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
