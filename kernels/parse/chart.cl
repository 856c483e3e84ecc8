/* Fills charts with mutual information, and reads the roots off them. */
#include "kernels/counts/pair_table.h"
#include "kernels/parse/team.h"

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

/* The logarithms of the numbers below MAX_PARSE_WORDS, and then that of the total. */
KERNEL(GROUP) tabulate_logs(ulong total, __global int *logs)
{
    ulong at = get_global_id(0);
    if (at <= MAX_PARSE_WORDS)
        logs[at] = log2_fixed(max(at < MAX_PARSE_WORDS ? at : total, 1ul));
}

/* `distance_weight` is in units of 1 / LOG_ONE. A word's root score is the sum of the positive
 * scores of its links. */
KERNEL(PARSE_GROUP)
score(__global const uint *by_length, uint count, __global const uint *starts,
      __global const uint *cell_starts, __global const uint2 *ends, __global const PairSlot *slots,
      uint capacity, __global const int *small_logs, int distance_weight, __global int *scores)
{
    __local int all_strengths[PARSE_GROUP / SCORER_LANES][MAX_PARSE_WORDS];
    __local int logs[MAX_PARSE_WORDS]; /* of every distance, and of most counts */
    Team team = join_team(by_length, count, SCORER_LANES, PARSE_GROUP / SCORER_LANES, starts,
                          cell_starts, 0);
    __local int *strengths = all_strengths[team.number];
    __global const uint2 *own_ends = ends + 2 * (size_t)team.first_token;
    __global int *chart = scores + team.first_cell;

    for (uint word = team.lane; word < team.length; word += SCORER_LANES)
        strengths[word] = 0;
    for (uint value = get_local_id(0); value < MAX_PARSE_WORDS; value += PARSE_GROUP)
        logs[value] = small_logs[value];
    barrier(CLK_LOCAL_MEM_FENCE);

    /* No pair that was seen has less than -log2(total). */
    int log_total = small_logs[MAX_PARSE_WORDS], unseen = -log_total - LOG_ONE;
    uint reciprocal = reciprocal_of(team.length);
    for (uint index = team.lane; index < pairs_among(team.length); index += SCORER_LANES) {
        uint2 pair = nth_pair(index, team.length, reciprocal);
        uint2 left = own_ends[2 * pair.x], right = own_ends[2 * pair.y + 1];
        ulong seen = left.x == NO_ID || right.x == NO_ID
                         ? 0
                         : pair_count(slots, capacity, PAIR_KEY(left.x, right.x));
        int log_seen = seen < MAX_PARSE_WORDS ? logs[seen] : log2_fixed(seen);
        int information = seen ? log_seen + log_total - (int)(left.y + right.y) : unseen;
        uint width = pair.y - pair.x;
        int penalty = (long)distance_weight * logs[width] >> 16;
        int value = clamp((information - penalty) >> LOG_TO_SCORE, -MAX_SCORE, MAX_SCORE);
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

/* The benchmark's floor for parsing: `score`'s look-ups, and nothing else. `found` has a uint for
 * each work-item. */
KERNEL(PARSE_GROUP)
look_up_only(__global const uint *by_length, uint count, __global const uint *starts,
             __global const uint *words, __global const PairSlot *slots, uint capacity,
             __global uint *found)
{
    Team team =
        join_team(by_length, count, SCORER_LANES, PARSE_GROUP / SCORER_LANES, starts, starts, 0);
    __global const uint *own = words + team.first_token;
    uint reciprocal = reciprocal_of(team.length), seen = 0;
    for (uint index = team.lane; index < pairs_among(team.length); index += SCORER_LANES) {
        uint2 pair = nth_pair(index, team.length, reciprocal);
        seen += pair_count(slots, capacity, PAIR_KEY(own[pair.x], own[pair.y])) > 0;
    }
    if (team.length > 0)
        found[get_global_id(0)] = seen;
}
