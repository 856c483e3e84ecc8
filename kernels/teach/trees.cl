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
 * A group takes a sentence. One that has no cells is not to be parsed. */
#include "kernels/teach/math.h"

#define SENTENCE_PARAMETERS \
    uint first, uint count, __global const uint *starts, __global const uint *cell_starts

/* Less than this is not handed on. */
#define LEAST_CHANCE 8
#define NO_CELL 0xffffffffu

typedef struct {
    __global int *scores, *chances;
    uint length;
    bool takes_best;
} Forest;

static inline uint edge_cell(uint length, uint from, uint to, bool is_right)
{
    return PART_CELL(length, from != to || is_right ? PART_EDGE : PART_SIBLING, from, to);
}

/* The two cells of a sum's term. The second may be NO_CELL. */
static inline uint2 term_cells(uint length, uint part, uint from, uint to, uint term)
{
    bool is_right = to > from;
    uint near = is_right ? from + term : from - term, far = is_right ? near + 1 : near - 1;
    if (part == PART_SIBLING)
        return (uint2)(edge_cell(length, from, near, is_right),
                       edge_cell(length, to, far, !is_right));
    if (part == PART_EDGE)
        return (uint2)(PART_CELL(length, PART_ARC, from, far),
                       edge_cell(length, far, to, is_right));
    if (term == 0)
        return (uint2)(edge_cell(length, to, far, !is_right), NO_CELL);
    return (uint2)(PART_CELL(length, PART_ARC, from, near),
                   PART_CELL(length, PART_SIBLING, near, to));
}

static inline int term_score(const Forest *forest, uint2 cells)
{
    return forest->scores[cells.x] + (cells.y == NO_CELL ? 0 : forest->scores[cells.y]);
}

/* A sum so far: its best term's score and number, and its odds against that term. */
typedef struct {
    int best;
    uint best_term, odds;
} Sum;

static inline void sum_add(Sum *sum, const Forest *forest, uint term, int score)
{
    bool is_best = term == 0 || score > sum->best;
    if (!forest->takes_best) {
        uint odds = term == 0 ? 0 : odds_below(abs_diff(score, sum->best));
        sum->odds =
            is_best ? CERTAIN + (uint)((ulong)sum->odds * odds >> CHANCE_BITS) : sum->odds + odds;
    }
    sum->best = is_best ? score : sum->best;
    sum->best_term = is_best ? term : sum->best_term;
}

static inline void sum_terms(Sum *sum, const Forest *forest, uint part, uint from, uint to)
{
    for (uint term = 0; term < abs_diff(from, to); term++)
        sum_add(sum, forest, term,
                term_score(forest, term_cells(forest->length, part, from, to, term)));
}

/* A term's part of the chance whose ratio to the sum's odds is `scale`. */
static inline int term_chance(const Sum *sum, const Forest *forest, uint term, int score,
                              ulong scale)
{
    if (forest->takes_best)
        return term == sum->best_term ? CERTAIN : 0;
    return (odds_below(sum->best - score) * scale + CERTAIN / 2) >> CHANCE_BITS;
}

static inline void fill_cell(const Forest *forest, uint part, uint from, uint to)
{
    Sum sum = {0, 0, CERTAIN};
    sum_terms(&sum, forest, part, from, to);
    forest->scores[PART_CELL(forest->length, part, from, to)] += sum.best + score_of_odds(sum.odds);
}

static inline void hand_on(const Forest *forest, uint part, uint from, uint to)
{
    ulong chance = forest->chances[PART_CELL(forest->length, part, from, to)];
    if (chance < LEAST_CHANCE)
        return;
    Sum sum = {0, 0, CERTAIN};
    sum_terms(&sum, forest, part, from, to);
    ulong scale = (chance << CHANCE_BITS) / sum.odds;
    for (uint term = 0; term < abs_diff(from, to); term++) {
        uint2 cells = term_cells(forest->length, part, from, to, term);
        int share = term_chance(&sum, forest, term, term_score(forest, cells), scale);
        if (share)
            atomic_add(forest->chances + cells.x, share);
        if (share && cells.y != NO_CELL)
            atomic_add(forest->chances + cells.y, share);
    }
}

static inline int rooted_score(const Forest *forest, uint root)
{
    uint length = forest->length;
    return forest->scores[PART_CELL(length, PART_ARC, root, root)] +
           forest->scores[edge_cell(length, root, 0, false)] +
           forest->scores[edge_cell(length, root, length - 1, true)];
}

static inline void share_among_roots(const Forest *forest)
{
    uint length = forest->length;
    Sum sum = {0, 0, CERTAIN};
    for (uint root = 0; root < length; root++)
        sum_add(&sum, forest, root, rooted_score(forest, root));
    ulong scale = ((ulong)CERTAIN << CHANCE_BITS) / sum.odds;
    for (uint root = 0; root < length; root++) {
        int share = term_chance(&sum, forest, root, rooted_score(forest, root), scale);
        forest->chances[PART_CELL(length, PART_ARC, root, root)] = share;
        forest->chances[edge_cell(length, root, 0, false)] = share;
        forest->chances[edge_cell(length, root, length - 1, true)] = share;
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
    for (uint cell = lane; cell < PART_CELLS(length); cell += TEACH_GROUP)
        forest->chances[cell] = 0;
    for (uint width = 1; width < length; width++) {
        for (uint index = lane; index < 2 * (length - width); index += TEACH_GROUP) {
            uint2 span = nth_span(length, width, index);
            fill_cell(forest, PART_ARC, span.x, span.y);
            fill_cell(forest, PART_SIBLING, span.x, span.y);
            fill_cell(forest, PART_EDGE, span.x, span.y);
        }
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (lane == 0 && length > 0)
        share_among_roots(forest);
    barrier(CLK_GLOBAL_MEM_FENCE);
    for (uint count = 1; count < length; count++) {
        for (uint index = lane; index < 2 * count; index += TEACH_GROUP) {
            uint2 span = nth_span(length, length - count, index);
            hand_on(forest, PART_EDGE, span.x, span.y);
            hand_on(forest, PART_SIBLING, span.x, span.y);
            hand_on(forest, PART_ARC, span.x, span.y);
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
KERNEL(TEACH_GROUP) weigh(SENTENCE_PARAMETERS, __global int *scores, __global int *chances)
{
    uint sentence = first + get_group_id(0) % count, copy = get_group_id(0) / count;
    uint offset = cell_starts[sentence] - cell_starts[first] +
                  copy * (cell_starts[first + count] - cell_starts[first]);
    Forest forest = {scores + offset, chances + offset,
                     parsed_length(starts, cell_starts, sentence), false};
    find_chances(&forest);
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
KERNEL(TEACH_GROUP)
choose(SENTENCE_PARAMETERS, __global int *scores, __global int *chances, __global ushort *heads,
       __global short *shares)
{
    uint sentence = first + get_group_id(0), lane = get_local_id(0), start = starts[sentence];
    uint offset = cell_starts[sentence] - cell_starts[first];
    uint length = parsed_length(starts, cell_starts, sentence);
    Forest forest = {scores + offset, chances + offset, length, true};
    for (uint cell = lane; cell < PART_CELLS(length); cell += TEACH_GROUP)
        forest.scores[cell] = cell / (length * length) == PART_ARC ? forest.chances[cell] : 0;
    for (uint word = lane; word < starts[sentence + 1] - start; word += TEACH_GROUP) {
        uint cell = PART_CELL(length, PART_ARC, likeliest_head(&forest, word), word);
        shares[start + word] = length ? forest.chances[cell] >> (CHANCE_BITS - SHARE_BITS) : 0;
    }
    find_chances(&forest);
    barrier(CLK_GLOBAL_MEM_FENCE);
    for (uint word = lane; word < starts[sentence + 1] - start; word += TEACH_GROUP) {
        uint head = likeliest_head(&forest, word);
        heads[start + word] = length == 0 ? NO_HEAD : head == word ? 0 : head + 1;
    }
}
