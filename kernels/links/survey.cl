/* Counts how each tag behaves in a sample: the evidence for its traits. A work-item a word. */
#include "kernels/base/common.h"
#include "kernels/links/abi.h"

KERNEL(GROUP)
count(__global const LinkToken *tokens, __global const uint *words, uint count, uint tag_count,
      __global uint *contexts, __global uint *near_pairs, __global SentenceEnds *ends,
      __global uint *word_counts)
{
    size_t i = get_global_id(0);
    if (i >= count)
        return;
    LinkToken token = tokens[i];
    uint side = tag_count + 1;
    atomic_inc(word_counts + words[i]);
    atomic_inc(contexts + (token.tag * side + token.before) * side + token.after);
    if (i + 1 == count || tokens[i + 1].place == 0)
        atomic_inc(ends->last + token.tag);
    if (token.place == 0) {
        atomic_inc(ends->first + token.tag);
        return; /* words that only open sentences would seem to shun their own kind */
    }
    for (uint step = 1; step <= NEAR_WORDS && tokens[i + step - 1].after != tag_count; step++)
        atomic_inc(near_pairs + token.tag * tag_count + tokens[i + step].tag);
}

KERNEL(GROUP)
sum_log_counts(__global const LinkToken *tokens, __global const uint *words, uint count,
               __global const uint *word_counts, __global ulong *log_counts)
{
    size_t i = get_global_id(0);
    if (i < count)
        atom_add(log_counts + tokens[i].tag, (ulong)max(log2_fixed(word_counts[words[i]]), 0));
}
