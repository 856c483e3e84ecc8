/* Fills charts from the score table. SENTENCE_LANES work-items share a sentence. */
#include "kernels/links/features.h"

/* Word links stay within WORD_LIMIT, so that no choice among them can pay for moving a mark. */
#define WORD_LIMIT (MAX_SCORE / 8)
#define PUNCTUATION_SCORE (MAX_SCORE / 2)

static inline int cell_score(LinkToken left, LinkToken right, uint width,
                             __global const short *table, uint side)
{
    if ((left.role | right.role) & ROLE_PUNCTUATION) {
        bool is_tied = width == 1 && (left.role & ROLE_TIES_RIGHT || right.role & ROLE_TIES_LEFT);
        return is_tied ? PUNCTUATION_SCORE : -PUNCTUATION_SCORE - (int)width;
    }
    uint entries[LINK_FEATURES];
    int odds = cell_odds(left, right, table, side, entries);
    return clamp(odds * (SCORE_ONE / WEIGHT_ONE), -WORD_LIMIT, WORD_LIMIT);
}

KERNEL(GROUP)
fill_chart(__global const LinkToken *tokens, __global const uint *starts,
           __global const uint *cell_starts, uint sentence_count, __global const short *table,
           uint side, __global int *scores)
{
    size_t sentence = get_global_id(0) / SENTENCE_LANES;
    if (sentence >= sentence_count)
        return;
    uint length = starts[sentence + 1] - starts[sentence], width = 0, left = 0;
    if (length > MAX_PARSE_WORDS)
        return;
    uint lane = get_global_id(0) % SENTENCE_LANES;
    tokens += starts[sentence];
    scores += cell_starts[sentence];

    advance_cell(length, lane, &width, &left);
    for (uint cell = lane; width < length; cell += SENTENCE_LANES) {
        scores[cell] = cell_score(tokens[left], tokens[left + width], width, table, side);
        advance_cell(length, SENTENCE_LANES, &width, &left);
    }
}
