/* Preparing and picking sentences. */
#include "kernels/base/common.h"

KERNEL(GROUP)
mark_first_words(__global const uint *starts, uint first, uint count, __global uchar *marks)
{
    size_t i = get_global_id(0);
    if (i < count)
        marks[starts[first + i]] |= MARK_FIRST;
}

/* A sentence too long to parse gets EMPTY_KEY, which sorts last. */
KERNEL(GROUP)
hash_sentences(__global const uint *words, __global const uchar *marks, __global const uint *starts,
               uint count, __global const ulong *word_hashes, __global ulong *hashes)
{
    size_t sentence = get_global_id(0);
    if (sentence >= count)
        return;
    uint start = starts[sentence], end = starts[sentence + 1];
    ulong hash = EMPTY_KEY;
    if (end - start <= MAX_PARSE_WORDS) {
        for (uint token = start; token < end; token++)
            hash = mix64(hash + word_hashes[words[token]] + marks[token]);
        hash >>= 1;
    }
    hashes[sentence] = hash;
}

KERNEL(GROUP)
copy_sentences(__global const uint *words, __global const uchar *marks, __global const uint *starts,
               __global const uint *chosen, uint count, __global const uint *copy_starts,
               __global uint *copy_words, __global uchar *copy_marks)
{
    size_t i = get_global_id(0);
    if (i >= count)
        return;
    uint from = starts[chosen[i]];
    for (uint to = copy_starts[i]; to < copy_starts[i + 1]; to++, from++) {
        copy_words[to] = words[from];
        copy_marks[to] = marks[from];
    }
}
