/* Fills charts with mutual information, and reads the roots off them. */
#include "pair_table.h"
#include "parse_team.h"

#define LOG_ONE 65536
#define LOG_TO_SCORE 4 /* bits to shift */

static inline uint2 pair_end(__global const ulong *totals, uint symbol_count, uint symbol)
{
    ulong total = symbol < symbol_count ? totals[symbol] : 0;
    return total ? (uint2)(symbol, log2_fixed(total)) : (uint2)(NO_ID, 0);
}

/* For each token, as a pair's left end and then as its right end: its symbol, or NO_ID if no pair
 * has it there, and the logarithm of its marginal. */
KERNEL(GROUP)
describe_ends(__global const uint *symbols, uint token_count, __global const ulong *left_totals,
              __global const ulong *right_totals, uint symbol_count, __global uint4 *ends)
{
    uint token = get_global_id(0);
    if (token < token_count)
        ends[token] = (uint4)(pair_end(left_totals, symbol_count, symbols[token]),
                              pair_end(right_totals, symbol_count, symbols[token]));
}

/* `distance_weight` is in units of 1 / LOG_ONE. A word's root score is the sum of the positive
 * scores of its links. */
KERNEL(PARSE_GROUP)
score(__global const uint *by_length, uint count, __global const uint *starts,
      __global const uint *cell_starts, __global const uint2 *ends, __global const PairSlot *slots,
      uint capacity, ulong total, int distance_weight, __global int *scores)
{
    __local int all_strengths[PARSE_GROUP / SCORER_LANES][MAX_PARSE_WORDS];
    __local int all_penalties[PARSE_GROUP / SCORER_LANES][MAX_PARSE_WORDS];
    Team team = join_team(by_length, count, SCORER_LANES, PARSE_GROUP / SCORER_LANES, starts,
                          cell_starts, 0);
    __local int *strengths = all_strengths[team.number], *penalties = all_penalties[team.number];
    __global const uint2 *own_ends = ends + 2 * (size_t)team.first_token;
    __global int *chart = scores + team.first_cell;

    for (uint word = team.lane; word < team.length; word += SCORER_LANES) {
        strengths[word] = 0;
        penalties[word] = (long)distance_weight * log2_fixed(max(word, 1u)) >> 16;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    /* No pair that was seen has less than -log2(total). */
    int log_total = log2_fixed(max(total, 1ul)), unseen = -log_total - LOG_ONE;
    uint reciprocal = reciprocal_of(team.length);
    for (uint index = team.lane; index < pairs_among(team.length); index += SCORER_LANES) {
        uint2 pair = nth_pair(index, team.length, reciprocal);
        uint2 left = own_ends[2 * pair.x], right = own_ends[2 * pair.y + 1];
        ulong seen = left.x == NO_ID || right.x == NO_ID
                         ? 0
                         : pair_count(slots, capacity, PAIR_KEY(left.x, right.x));
        int information = seen ? log2_fixed(seen) + log_total - (int)(left.y + right.y) : unseen;
        uint width = pair.y - pair.x;
        int value = clamp((information - penalties[width]) >> LOG_TO_SCORE, -MAX_SCORE, MAX_SCORE);
        chart[CHART_CELL(team.length, width, pair.x)] = value;
        if (value > 0) {
            atomic_add(&strengths[pair.x], value);
            atomic_add(&strengths[pair.y], value);
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (uint word = team.lane; word < team.length; word += SCORER_LANES)
        chart[word] = min(strengths[word], MAX_SCORE);
}

KERNEL(GROUP)
find_roots(__global const uint *starts, uint count, __global const uint *cell_starts,
           __global const int *scores, __global uint *roots)
{
    uint sentence = get_global_id(0);
    if (sentence >= count)
        return;
    uint length = starts[sentence + 1] - starts[sentence], root = NO_ID;
    int best = INT_MIN;
    for (uint word = 0; word < length && length <= MAX_PARSE_WORDS; word++) {
        int value = scores[cell_starts[sentence] + word];
        if (value > best) {
            best = value;
            root = word;
        }
    }
    roots[sentence] = root;
}
