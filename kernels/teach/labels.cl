/* A softmax classifier over hashed features, for tags and for relations, and the AdaGrad step that
 * every part of a taught model learns by.
 *
 * An example has `feature_count` features, each the place of a row of weights with one for each
 * label, and a row of biases. A launch takes the examples first, first + step, ... below `end`. */
#include "kernels/teach/math.h"

#define EXAMPLE_PARAMETERS                                                              \
    uint first, uint step, uint end, __global const uint *features, uint feature_count, \
        __global const short *biases, uint label_count, __global const short *weights

/* The wrong labels are given this start in training, so that the right one must win clearly. */
#define MARGIN (4 * SCORE_ONE)
#define FAIR_SHARE (WHOLE_SHARE / 5)

/* The features in `kept` count. */
static inline void sum_scores(__global const uint *features, uint feature_count, ulong kept,
                              uint seed, __global const short *biases, uint label_count,
                              __global const short *weights, int *scores)
{
    for (uint label = 0; label < label_count; label += LABEL_LANES) {
        int8 sum = 0;
        for (uint i = 0; i < feature_count; i++)
            if (kept >> i & 1)
                sum += convert_int8(*(__global const short8 *)(weights + features[i] + label));
        sum = RESTORE_DROPPED(sum, seed) + convert_int8(*(__global const short8 *)(biases + label));
        vstore8(sum, 0, scores + label);
    }
}

/* Turns the scores into shares of WHOLE_SHARE. Returns the first best label. */
static inline uint soften(int *scores, uint label_count)
{
    uint best = 0, total = 0;
    for (uint label = 1; label < label_count; label++)
        best = scores[label] > scores[best] ? label : best;
    int top = scores[best];
    for (uint label = 0; label < label_count; label++)
        total += scores[label] = odds_below(top - scores[label]);
    ulong scale = ((ulong)WHOLE_SHARE << 32) / total;
    for (uint label = 0; label < label_count; label++)
        scores[label] = (scores[label] * scale + (1ul << 31)) >> 32;
    return best;
}

/* Writes from `offset` on: each example's guess and, unless `shares` is NULL, its labels' shares.
 */
KERNEL(TEACH_GROUP)
classify(EXAMPLE_PARAMETERS, uint offset, __global Guess *guesses, __global short *shares)
{
    size_t example = first + get_global_id(0) * step;
    if (example >= end)
        return;
    int scores[NO_LABEL + 1];
    sum_scores(features + example * feature_count, feature_count, ~0ul, 0,
               biases + example * LABEL_STRIDE(label_count), label_count, weights, scores);
    uint best = soften(scores, label_count), second = best;
    int second_share = FAIR_SHARE;
    for (uint label = 0; label < label_count; label++) {
        if (shares)
            shares[(offset + example) * label_count + label] = scores[label];
        if (label != best && scores[label] > second_share) {
            second = label;
            second_share = scores[label];
        }
    }
    guesses[offset + example].best = best;
    guesses[offset + example].second = second;
}

/* Adds the gradient of the log-likelihood. `errors`, laid out as `biases`, gets that of each
 * label's score. */
KERNEL(TEACH_GROUP)
learn(EXAMPLE_PARAMETERS, __global const uchar *gold, uint seed, __global short *errors,
      __global int *gradients, __global uint *touched)
{
    size_t example = first + get_global_id(0) * step;
    if (example >= end)
        return;
    size_t row = example * LABEL_STRIDE(label_count);
    uint right = gold[example];
    if (right == NO_LABEL) {
        for (uint label = 0; label < label_count; label++)
            errors[row + label] = 0;
        return;
    }
    int scores[NO_LABEL + 1];
    ulong kept = surviving_bits(seed, example);
    features += example * feature_count;
    sum_scores(features, feature_count, kept, seed, biases + row, label_count, weights, scores);
    scores[right] -= MARGIN;
    soften(scores, label_count);
    for (uint label = 0; label < label_count; label++) {
        int error = (label == right ? WHOLE_SHARE : 0) - scores[label];
        errors[row + label] = error;
        for (uint i = 0; i < feature_count && abs(error) >= LEAST_GRADIENT; i++)
            if (kept >> i & 1)
                add_gradient(gradients, touched, features[i] + label, error);
    }
}

/* The built-in root only gives a start: devices round it differently. */
static inline long whole_root(long value)
{
    long root = (long)sqrt((float)value);
    while (root * root > value)
        root--;
    while ((root + 1) * (root + 1) <= value)
        root++;
    return root;
}

/* Moves each touched weight by `rate` times its gradient, over the root of one plus the sum of
 * its squared gradients so far. Any number of work-items will do. */
KERNEL(GROUP)
step_weights(__global const uint *touched, int rate, __global int *gradients,
             __global uint *squares, __global short *weights)
{
    for (uint i = get_global_id(0); i < touched[0]; i += get_global_size(0)) {
        uint place = touched[1 + i];
        long gradient = gradients[place] >> 1;
        long square = min(squares[place] + gradient * gradient / WHOLE_SHARE, (long)UINT_MAX);
        long change = rate * gradient / whole_root((square + WHOLE_SHARE) * WHOLE_SHARE);
        gradients[place] = 0;
        squares[place] = square;
        weights[place] = clamp(weights[place] + change, (long)-SHRT_MAX, (long)SHRT_MAX);
    }
}
