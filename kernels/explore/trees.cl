/* Pointing the corpus's links toward their roots, and reading a word's collocates off them. */
#include "kernels/counts/pair_table.h"
#include "kernels/explore/abi.h"

/* A work-item takes a sentence, whose links form a tree. Each word notes how many neighbours it has
 * and the XOR of their places, so a word with one neighbour left knows it: that is its head. The
 * leaves are taken off in turn, until only the root is left. */
KERNEL(GROUP)
orient(__global const uint *starts, uint sentence_count, __global const uint *link_starts,
       __global const uint *links, __global const uint *roots, __global uint *degrees,
       __global uint *neighbours, __global Attachment *attachments)
{
    size_t sentence = get_global_id(0);
    if (sentence >= sentence_count || roots[sentence] == NO_ID)
        return;
    uint start = starts[sentence], length = starts[sentence + 1] - start, root = roots[sentence];
    degrees += start;
    neighbours += start;
    for (uint i = link_starts[sentence]; i < link_starts[sentence + 1]; i++) {
        uint left = LINK_LEFT(links[i]), right = LINK_RIGHT(links[i]);
        degrees[left]++;
        degrees[right]++;
        neighbours[left] ^= right;
        neighbours[right] ^= left;
    }
    attachments[start + root].reach = 0;
    for (uint place = 0; place < length; place++) {
        for (uint leaf = place; leaf != root && degrees[leaf] == 1; leaf = neighbours[leaf]) {
            uint head = neighbours[leaf];
            attachments[start + leaf].reach = (int)head - (int)leaf;
            degrees[leaf] = 0;
            degrees[head]--;
            neighbours[head] ^= leaf;
        }
    }
}

/* Counts the links that `word` has, by group and collocate, leaving out those to punctuation.
 * `classes` may be null. With `slots` null, it only adds the number of links to `tally`. */
KERNEL(GROUP)
count_collocates(__global const uint *words, __global const uchar *marks,
                 __global const uint *classes, __global const Attachment *attachments, uint first,
                 uint end, uint word, __global PairSlot *slots, uint capacity, __global uint *tally)
{
    size_t token = first + get_global_id(0);
    if (token >= end)
        return;
    int reach = attachments[token].reach;
    if (reach == 0 || reach == UNPARSED)
        return;
    uint relation = attachments[token].relation, head = token + reach;
    for (uint is_head = 0; is_head < 2; is_head++) {
        uint own = is_head ? token : head, other = is_head ? head : token;
        if (words[own] != word || marks[other] & MARK_PUNCTUATION)
            continue;
        uint label = relation != NO_RELATION ? relation
                     : classes               ? min(classes[other], NO_GROUP_LABEL)
                                             : NO_GROUP_LABEL;
        ulong key = PAIR_KEY(SKETCH_GROUP(label, is_head, other > own), words[other]);
        if (!slots || pair_add(slots, capacity, key, 1))
            atomic_inc(tally);
    }
}
