/* Finds the classes that several clusterings of the same words agree on, by k-means.
 *
 * A word is a point with a 1 for its class in each clustering, and 0 elsewhere. The tables have a
 * row for each class of each clustering, and a column for each class of the consensus. `votes` has
 * each word's class in the first clustering, then each word's in the second, and so on. */
#include "kernels/classes/math.h"

/* A word weighs what its pairs on one side do. The row after the last has each class's weight. */
KERNEL(GROUP)
tally(__global const uint *votes, uint vote_count, __global const uint *totals,
      __global const uint *classes, uint word_count, uint class_count, __global uint *tallies)
{
    size_t word = get_global_id(0);
    if (word >= word_count)
        return;
    uint stride = CLASS_STRIDE(class_count), weight = totals[2 * word];
    __global uint *column = tallies + classes[word];
    for (size_t vote = 0; vote < vote_count; vote++)
        atomic_add(column + (vote * class_count + votes[vote * word_count + word]) * stride,
                   weight);
    atomic_add(column + vote_count * class_count * stride, weight);
}

/* Each class's centre, and in the row after the last minus half its squared length. */
KERNEL(64)
centre(__global const uint *tallies, uint row_count, uint stride, __global float *centres)
{
    uint column = get_global_id(0);
    if (column >= stride)
        return;
    uint weight = tallies[row_count * stride + column];
    float square = 0.0f;
    for (uint cell = column; cell < row_count * stride; cell += stride) {
        uint part = tallies[cell];
        float share = part ? exp2_one(log2_one((float)part) - log2_one((float)weight)) : 0.0f;
        centres[cell] = share;
        square = fma(share, share, square);
    }
    /* No word is nearer an empty class than its own. */
    centres[row_count * stride + column] = weight ? -0.5f * square : -(float)row_count;
}

KERNEL(64)
assign(__global const uint *votes, uint vote_count, __global const float *centres, uint word_count,
       uint class_count, __global uint *classes)
{
    size_t word = get_global_id(0), stride = CLASS_STRIDE(class_count);
    if (word >= word_count)
        return;
    ulong best = 0;
    for (uint first = 0; first < class_count; first += CLASS_LANES) {
        float16 nearness = vload16(0, centres + vote_count * class_count * stride + first);
        for (size_t vote = 0; vote < vote_count; vote++) {
            size_t row = vote * class_count + votes[vote * word_count + word];
            nearness += vload16(0, centres + row * stride + first);
        }
        best = max(best, best_lane(nearness, first, class_count));
    }
    classes[word] = CLASS_OF_KEY(best);
}
