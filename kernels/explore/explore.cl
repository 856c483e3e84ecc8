/* Finding a word's sections, and its example sentences. */
#include "kernels/base/common.h"

/* Sort keys: the commoner first, then by a hash of the spellings. A count takes only the bits that
 * it needs, so that the many rare sections have most of the key to tell them apart. */
static inline ulong section_key(ulong count, ulong hash)
{
    uint zeros = clz(count), width = 64 - zeros;
    /* Bit 57 stays clear, or the shifts would become one that Oclgrind lacks. */
    ulong digits = (count << zeros >> 7) + (hash >> 8 >> (width - 1));
    return ~(((ulong)(width - 1) << 58) + digits);
}

/* With `keys` null, it only counts. */
KERNEL(GROUP)
select_sections(__global const uint *heads, __global const ulong *counts,
                __global const uint *starts, __global const uint *connectors, uint count, uint head,
                __global const ulong *word_hashes, uint word_count, __global uint *length,
                __global ulong *keys, __global uint *places)
{
    __local uint scratch[2];
    size_t section = get_global_id(0);
    bool wanted = section < count && heads[section] == head;
    uint place = group_append(wanted, length, scratch);
    if (!wanted || !keys)
        return;

    ulong hash = 0;
    for (uint at = starts[section]; at < starts[section + 1]; at++) {
        uint symbol = CONNECTOR_SYMBOL(connectors[at]);
        ulong name = symbol < word_count ? word_hashes[symbol] : symbol - word_count + 1;
        hash = mix64(hash + name * 2 + CONNECTOR_IS_RIGHT(connectors[at]));
    }
    keys[place] = section_key(counts[section], hash);
    places[place] = section;
}

KERNEL(GROUP)
section_lengths(__global const uint *starts, __global const uint *places, uint first, uint count,
                __global uint *lengths)
{
    size_t i = get_global_id(0);
    if (i < count)
        lengths[i] = starts[places[first + i] + 1] - starts[places[first + i]];
}

KERNEL(GROUP)
copy_connectors(__global const uint *starts, __global const uint *connectors,
                __global const uint *places, uint first, uint count,
                __global const uint *copy_starts, __global uint *copies)
{
    size_t i = get_global_id(0);
    if (i >= count)
        return;
    uint from = starts[places[first + i]];
    for (uint to = copy_starts[i]; to < copy_starts[i + 1]; to++)
        copies[to] = connectors[from++];
}

KERNEL(GROUP)
match_sentences(__global const uint *words, __global const uint *starts, uint count, uint word,
                uint right, uint window, uint shortest, uint longest, __global uint *matches)
{
    size_t sentence = get_global_id(0);
    if (sentence >= count)
        return;
    uint start = starts[sentence], end = starts[sentence + 1];
    bool fits = end - start >= shortest && end - start <= longest, found = word == NO_ID;
    uint reach = 0; /* `right` counts at tokens before this one */

    for (uint token = start; fits && !found && token < end; token++) {
        found = right == NO_ID ? words[token] == word : words[token] == right && token < reach;
        if (words[token] == word)
            reach = token + window + 1;
    }
    matches[sentence] = fits && found;
}

/* `ranks` are the prefix sums of the matches. */
KERNEL(GROUP)
pick_matches(__global const uint *ranks, uint sentence_count, uint first, uint count,
             __global uint *sentences)
{
    size_t i = get_global_id(0);
    if (i < count)
        sentences[i] = range_holding(ranks, sentence_count, first + i);
}
