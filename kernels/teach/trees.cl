/* The trees of a sentence that have one root and no crossing arcs: the chance of each part, and
 * the tree with the most heads that can be expected to be right.
 *
 * This is Eisner's algorithm with siblings. Each cell of a sentence's chart starts as a part's
 * score, and ends as that of all the ways to build the span which the part closes:
 *
 *     sibling(s, d) += sum over k of edge(s, k) + edge(d, k')        k' is the word after k
 *     arc(h, d)     += edge(d, h'), or the sum over s of arc(h, s) + sibling(s, d)
 *     edge(h, e)    += sum over d of arc(h, d) + edge(d, e)
 *
 * "After" is toward the second word. A sum adds odds, or takes the best. Then certainty flows
 * down from the root, and each cell hands its chance on to its terms in proportion to their odds.
 *
 * A group takes a sentence. One that has no cells is not to be parsed, and counts as of length 0.
 * A launch lasts as long as its longest sentence, whose work grows with the cube of its length. So
 * each kernel takes only a range of lengths, and has a twin with wide groups for the long ones. */
#include "kernels/teach/math.h"

#define SENTENCE_PARAMETERS                                                           \
    uint first, uint count, uint shortest, uint longest, __global const uint *starts, \
        __global const uint *cell_starts
#define SENTENCE_ARGUMENTS first, count, shortest, longest, starts, cell_starts

/* So many terms are read together, so that a GPU waits for its memory once for all of them. */
#define TERMS_AT_ONCE 8

/* To save time, a chance is not handed on if it is under this over the length squared, nor is a
 * term's share of it if the term scores this far below the best. */
#define LEAST_CHANCE (CERTAIN / 1024)
#define WIDEST_GAP (13 * SCORE_ONE)
#define SCALE_BITS 32

typedef struct {
    __global int *scores, *chances;
    int length;
    bool takes_best;
} Forest;

/* The cell that reaches `distance` words from `from`, to the right (1) or the left (-1). */
static inline int reach(int length, int part, int from, int side, int distance)
{
    return (part * length + (side > 0 ? distance : length - distance)) * length + from;
}

/* A sum's terms: `count` pairs of cells, each of which steps evenly through the chart. An arc has
 * one more, `lone`, for a head's nearest dependent. */
typedef struct {
    int count, one, one_step, other, other_step, lone;
} Terms;

static inline void find_terms(Terms *terms, int length, int part, int from, int to)
{
    int side = to > from ? 1 : -1, width = (to - from) * side;
    int inward = reach(length, PART_EDGE, to, -side, width - 1);
    terms->count = width - (part == PART_ARC);
    terms->lone = part == PART_ARC ? inward : -1;
    terms->one_step = side * length;
    if (part == PART_SIBLING) {
        terms->one = reach(length, PART_EDGE, from, side, 0);
        terms->other = inward;
        terms->other_step = side * length;
    } else {
        terms->one = reach(length, PART_ARC, from, side, 1);
        terms->other = reach(length, part == PART_ARC ? PART_SIBLING : PART_EDGE, from + side, side,
                             width - 1);
        terms->other_step = side - side * length;
    }
}

static inline int term_score(const Forest *forest, const Terms *terms, int term)
{
    return forest->scores[terms->one + term * terms->one_step] +
           forest->scores[terms->other + term * terms->other_step];
}

/* Returns the best term's score, and sets the sum's odds against that term. */
static inline int sum_terms(const Forest *forest, const Terms *terms, uint *odds)
{
    int best = terms->lone < 0 ? INT_MIN : forest->scores[terms->lone], lone_score = best;
    int in_blocks = terms->count / TERMS_AT_ONCE * TERMS_AT_ONCE;
#pragma nounroll
    for (int block = 0; block < in_blocks; block += TERMS_AT_ONCE)
#pragma unroll
        for (int i = 0; i < TERMS_AT_ONCE; i++)
            best = max(best, term_score(forest, terms, block + i));
#pragma nounroll
    for (int term = in_blocks; term < terms->count; term++)
        best = max(best, term_score(forest, terms, term));
    *odds = EVEN_ODDS;
    if (forest->takes_best)
        return best;
    uint sum = terms->lone < 0 ? 0 : odds_below(best - lone_score);
#pragma nounroll
    for (int block = 0; block < in_blocks; block += TERMS_AT_ONCE)
#pragma unroll
        for (int i = 0; i < TERMS_AT_ONCE; i++)
            sum += odds_below(best - term_score(forest, terms, block + i));
#pragma nounroll
    for (int term = in_blocks; term < terms->count; term++)
        sum += odds_below(best - term_score(forest, terms, term));
    *odds = sum;
    return best;
}

static inline ulong scale_for(const Forest *forest, ulong chance, uint odds)
{
    return forest->takes_best ? chance : (chance << SCALE_BITS) / odds;
}

/* What a term that scores `gap` below the best gets. With takes_best, the first best gets all. */
static inline int share_out(const Forest *forest, int gap, ulong *scale)
{
    if (!forest->takes_best)
        return gap > WIDEST_GAP ? 0 : odds_below(gap) * *scale >> SCALE_BITS;
    int share = gap == 0 ? *scale : 0;
    *scale -= share;
    return share;
}

static inline void fill_cell(const Forest *forest, int part, int from, int to)
{
    Terms terms;
    uint odds;
    find_terms(&terms, forest->length, part, from, to);
    int best = sum_terms(forest, &terms, &odds);
    forest->scores[PART_CELL(forest->length, part, from, to)] += best + score_of_odds(odds);
}

static inline void hand_on(const Forest *forest, int part, int from, int to)
{
    ulong chance = forest->chances[PART_CELL(forest->length, part, from, to)];
    if (chance * forest->length * forest->length < LEAST_CHANCE)
        return;
    Terms terms;
    uint odds;
    find_terms(&terms, forest->length, part, from, to);
    int best = sum_terms(forest, &terms, &odds);
    ulong scale = scale_for(forest, chance, odds);
    if (terms.lone >= 0)
        atomic_add(forest->chances + terms.lone,
                   share_out(forest, best - forest->scores[terms.lone], &scale));
    for (int block = 0; block < terms.count; block += TERMS_AT_ONCE) {
        int gaps[TERMS_AT_ONCE];
#pragma unroll
        for (int i = 0; i < TERMS_AT_ONCE; i++)
            gaps[i] = best - term_score(forest, &terms, min(block + i, terms.count - 1));
#pragma unroll
        for (int i = 0; i < TERMS_AT_ONCE; i++) {
            int term = block + i;
            int share = term < terms.count ? share_out(forest, gaps[i], &scale) : 0;
            if (share > 0) {
                atomic_add(forest->chances + terms.one + term * terms.one_step, share);
                atomic_add(forest->chances + terms.other + term * terms.other_step, share);
            }
        }
    }
}

/* The root's own cell, and its edges at the sentence's two ends. */
static inline int3 root_cells(int length, int root)
{
    return (int3)(PART_CELL(length, PART_ARC, root, root), reach(length, PART_EDGE, root, -1, root),
                  reach(length, PART_EDGE, root, 1, length - 1 - root));
}

static inline int rooted_score(const Forest *forest, int root)
{
    int3 cells = root_cells(forest->length, root);
    return forest->scores[cells.x] + forest->scores[cells.y] + forest->scores[cells.z];
}

static inline void share_among_roots(const Forest *forest)
{
    int best = INT_MIN;
    uint odds = 0;
    for (int root = 0; root < forest->length; root++)
        best = max(best, rooted_score(forest, root));
    for (int root = 0; root < forest->length; root++)
        odds += odds_below(best - rooted_score(forest, root));
    ulong scale = scale_for(forest, CERTAIN, odds);
    for (int root = 0; root < forest->length; root++) {
        int3 cells = root_cells(forest->length, root);
        forest->chances[cells.x] = forest->chances[cells.y] = forest->chances[cells.z] =
            share_out(forest, best - rooted_score(forest, root), &scale);
    }
}

/* The words of a span: those that point right come first. */
static inline uint2 nth_span(uint length, uint width, uint index)
{
    uint count = length - width;
    return index < count ? (uint2)(index, index + width)
                         : (uint2)(index - count + width, index - count);
}

/* All work-items of the group call it, with the scores filled in. */
static inline void find_chances(const Forest *forest)
{
    uint length = forest->length, lane = get_local_id(0);
    barrier(CLK_GLOBAL_MEM_FENCE);
    for (uint cell = lane; cell < PART_CELLS(length); cell += get_local_size(0))
        forest->chances[cell] = 0;
    for (uint width = 1; width < length; width++) {
        for (uint index = lane; index < 2 * (length - width); index += get_local_size(0)) {
            uint2 span = nth_span(length, width, index);
#pragma nounroll
            for (int part = 0; part < PART_COUNT; part++)
                fill_cell(forest, part, span.x, span.y);
        }
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (lane == 0 && length > 0)
        share_among_roots(forest);
    barrier(CLK_GLOBAL_MEM_FENCE);
    for (uint count = 1; count < length; count++) {
        for (uint index = lane; index < 2 * count; index += get_local_size(0)) {
            uint2 span = nth_span(length, length - count, index);
#pragma nounroll
            for (int part = PART_COUNT - 1; part >= 0; part--)
                hand_on(forest, part, span.x, span.y);
        }
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
}

static inline uint parsed_length(__global const uint *starts, __global const uint *cell_starts,
                                 uint sentence)
{
    return cell_starts[sentence + 1] == cell_starts[sentence]
               ? 0
               : starts[sentence + 1] - starts[sentence];
}

/* The charts of `count` sentences may stand several times over, each with groups of its own. */
static inline void weigh_sentence(SENTENCE_PARAMETERS, __global int *scores, __global int *chances)
{
    uint sentence = first + get_group_id(0) % count, copy = get_group_id(0) / count;
    uint offset = cell_starts[sentence] - cell_starts[first] +
                  copy * (cell_starts[first + count] - cell_starts[first]);
    uint length = parsed_length(starts, cell_starts, sentence);
    bool is_taken = length >= shortest && length <= longest;
    Forest forest = {scores + offset, chances + offset, is_taken ? length : 0, false};
    find_chances(&forest);
}

KERNEL(TEACH_GROUP) weigh(SENTENCE_PARAMETERS, __global int *scores, __global int *chances)
{
    weigh_sentence(SENTENCE_ARGUMENTS, scores, chances);
}

KERNEL(WIDE_TEACH_GROUP)
weigh_wide(SENTENCE_PARAMETERS, __global int *scores, __global int *chances)
{
    weigh_sentence(SENTENCE_ARGUMENTS, scores, chances);
}

/* The word's likeliest head, counted from 0; itself as the root. */
static inline uint likeliest_head(const Forest *forest, uint word)
{
    uint best = 0;
    for (uint head = 1; head < forest->length; head++)
        if (forest->chances[PART_CELL(forest->length, PART_ARC, head, word)] >
            forest->chances[PART_CELL(forest->length, PART_ARC, best, word)])
            best = head;
    return best;
}

/* After `weigh`, whose results it uses up. `shares` gets that of each word's likeliest head. */
#define CHOICE_PARAMETERS \
    __global int *scores, __global int *chances, __global ushort *heads, __global short *shares
static inline void choose_tree(SENTENCE_PARAMETERS, CHOICE_PARAMETERS)
{
    uint sentence = first + get_group_id(0), lane = get_local_id(0), start = starts[sentence];
    uint offset = cell_starts[sentence] - cell_starts[first];
    uint parsed = parsed_length(starts, cell_starts, sentence);
    bool is_taken = parsed >= shortest && parsed <= longest;
    uint length = is_taken ? parsed : 0, words = is_taken ? starts[sentence + 1] - start : 0;
    Forest forest = {scores + offset, chances + offset, length, true};
    for (uint cell = lane; cell < PART_CELLS(length); cell += get_local_size(0))
        forest.scores[cell] =
            cell / (length * length) == PART_ARC ? forest.chances[cell] / MAX_PARSE_WORDS : 0;
    for (uint word = lane; word < words; word += get_local_size(0)) {
        uint cell = PART_CELL(length, PART_ARC, likeliest_head(&forest, word), word);
        shares[start + word] = length ? forest.chances[cell] >> (CHANCE_BITS - SHARE_BITS) : 0;
    }
    find_chances(&forest);
    barrier(CLK_GLOBAL_MEM_FENCE);
    for (uint word = lane; word < words; word += get_local_size(0)) {
        uint head = likeliest_head(&forest, word);
        heads[start + word] = length == 0 ? NO_HEAD : head == word ? 0 : head + 1;
    }
}

KERNEL(TEACH_GROUP) choose(SENTENCE_PARAMETERS, CHOICE_PARAMETERS)
{
    choose_tree(SENTENCE_ARGUMENTS, scores, chances, heads, shares);
}

KERNEL(WIDE_TEACH_GROUP) choose_wide(SENTENCE_PARAMETERS, CHOICE_PARAMETERS)
{
    choose_tree(SENTENCE_ARGUMENTS, scores, chances, heads, shares);
}
