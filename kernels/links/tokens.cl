/* Describes each token as the link model sees it: its tag, its neighbours and its place. */
#include "kernels/base/common.h"
#include "kernels/links/abi.h"

/* A work-item a token. The common words' tags follow the groups'. A common word is a tag of its own
 * only in its commonest sense: `word_classes` has that sense's class for `classed_words` words. */
KERNEL(GROUP)
tag(__global const uint *words, __global const uint *classes, uint token_count,
    __global const ulong *word_hashes, uint known_words, __global const uint *word_classes,
    uint classed_words, __global const uint *groups, uint group_count,
    __global const ulong *common_hashes, uint common_count, __global uchar *tags)
{
    size_t token = get_global_id(0);
    if (token >= token_count)
        return;
    uint word = words[token], tag = groups[classes[token]];
    bool is_rarer_sense = word < classed_words && classes[token] != word_classes[word];
    if (word < known_words && !is_rarer_sense) {
        ulong hash = word_hashes[word];
        for (uint i = 0; i < common_count; i++)
            tag = common_hashes[i] == hash ? group_count + i : tag;
    }
    tags[token] = tag;
}

/* The tag of the next word in the phrase after `place`, or the edge. */
static inline uint tag_after(__global const uchar *marks, __global const uchar *tags, uint place,
                             uint length, uint edge)
{
    for (place++; place < length && !(marks[place] & MARK_BREAK); place++)
        if (!(marks[place] & MARK_PUNCTUATION))
            return tags[place];
    return edge;
}

/* A work-item a sentence. `roles` has each tag's ROLE_CONTENT. */
KERNEL(64)
describe(__global const uint *starts, uint sentence_count, __global const uchar *marks,
         __global const uchar *tags, __global const uchar *roles, uint edge,
         __global LinkToken *tokens)
{
    size_t sentence = get_global_id(0);
    if (sentence >= sentence_count)
        return;
    uint start = starts[sentence], length = starts[sentence + 1] - start;
    if (length > MAX_PARSE_WORDS)
        return;
    marks += start;
    tags += start;

    uint word_count = 0, content_count = 0;
    for (uint i = 0; i < length; i++) {
        bool is_word = !(marks[i] & MARK_PUNCTUATION);
        word_count += is_word;
        content_count += is_word ? roles[tags[i]] : 0;
    }

    uint place = 0, phrase = 0, content = 0, before = edge;
    bool is_opening = true; /* from an opening mark on, a run of marks leans on the next word */
    for (uint i = 0; i < length; i++) {
        LinkToken token = {0};
        if (marks[i] & MARK_PUNCTUATION) {
            is_opening |= (marks[i] & MARK_OPENING) != 0;
            token.role = is_opening && place < word_count ? ROLE_TIES_RIGHT : ROLE_TIES_LEFT;
            before = marks[i] & MARK_BREAK ? edge : before;
        } else {
            phrase += place > 0 && before == edge;
            token.tag = tags[i];
            token.before = before;
            token.after = tag_after(marks, tags, i, length, edge);
            token.role = roles[token.tag];
            token.place = place++;
            token.phrase = phrase;
            token.content_before = content;
            content += token.role;
            token.content_after = content_count - content;
            before = token.tag;
            is_opening = false;
        }
        tokens[start + i] = token;
    }
}
