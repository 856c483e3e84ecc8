/* Fits the score table to the valence models' link chances, by logistic regression in steps. */
#include "kernels/links/exact.h"
#include "kernels/links/features.h"

#define RATE 0.2f /* of a Newton step, since every weight of a cell moves at once */

/* Sums the slope and curvature of the log likelihood over some spans, from `first_span` on and
 * wrapping round. `votes` holds the sum of `voter_count` chances for each cell. */
KERNEL(GROUP)
measure(__global const LinkToken *tokens, __global const uint *span_starts,
        __global const uint *cell_starts, uint first_span, uint taken, uint span_count,
        __global const uint *votes, uint voter_count, __global const short *table, uint side,
        __global ulong *sums)
{
    uint turn = get_global_id(0) / SENTENCE_LANES, lane = get_global_id(0) % SENTENCE_LANES;
    if (turn >= taken)
        return;
    uint span = (first_span + turn) % span_count;
    uint length = span_starts[span + 1] - span_starts[span], width = 0, left = 0;
    tokens += span_starts[span];
    votes += cell_starts[span];

    float per_vote = exact_reciprocal(voter_count * CHANCE_ONE);
    advance_cell(length, lane, &width, &left);
    for (uint cell = lane; width < length; cell += SENTENCE_LANES) {
        uint entries[LINK_FEATURES];
        int odds = cell_odds(tokens[left], tokens[left + width], table, side, entries);
        float chance = exact_reciprocal(1 + exact_exp2(-odds * (1.0f / WEIGHT_ONE)));
        float wanted = votes[cell] * per_vote;
        long slope = convert_int_rte((wanted - chance) * SLOPE_ONE);
        uint curvature = convert_uint_rte(chance * (1 - chance) * SLOPE_ONE);
        ulong both = ((ulong)slope << 32) + curvature;
        for (uint i = 0; i < LINK_FEATURES; i++)
            if (both && (width > 0 || i < ROOT_FEATURES))
                atom_add(sums + entries[i], both);
        advance_cell(length, SENTENCE_LANES, &width, &left);
    }
}

/* A work-item a weight: a damped Newton step, which shrinks as the weight's evidence grows. It
 * clears the sums. */
KERNEL(GROUP)
step_weights(__global ulong *sums, __global float *evidence, __global short *table, uint size)
{
    size_t i = get_global_id(0);
    if (i >= size || sums[i] == 0)
        return;
    float slope = (float)(int)(sums[i] >> 32) * (1.0f / SLOPE_ONE);
    float curvature = (float)(uint)sums[i] * (1.0f / SLOPE_ONE);
    sums[i] = 0;
    evidence[i] += curvature;
    float nats = RATE * slope * exact_reciprocal(exact_sqrt(evidence[i] * curvature) + 1);
    table[i] = convert_short_sat_rte(table[i] + clamp(nats, -1.0f, 1.0f) * M_LOG2E_F * WEIGHT_ONE);
}
