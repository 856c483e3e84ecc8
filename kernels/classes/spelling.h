/* How well a word's features fit each class, as in naive Bayes. Features overlap, so each has a
 * weight in place of an equal say. */
#pragma once

#include "kernels/classes/math.h"

/* How many words' worth of the whole vocabulary's habits a class starts with. */
#define FEATURE_SMOOTHING 4.0f
#define SUFFIX_SMOOTHING 8.0f

/* The words in each class from `first`. `own` is 1 in the lane that counts the word itself. */
static inline float16 class_sizes(__global const uint *features, uint first, uint16 own)
{
    return convert_float16(table_lanes(features, 0, FEATURE_ANY, first) - own);
}

/* Adds the gains, up to a constant, for the classes from `first`. `emphasis` scales the weights. A
 * suffix is judged given the shorter one, so that an ending is not counted four times over. */
static inline float16 add_spelling_gains(float16 gains, __global const uint *rows,
                                         __global const uint *features, uint class_count,
                                         uint first, uint16 own, __constant float *weights,
                                         float emphasis)
{
    uint stride = CLASS_STRIDE(class_count);
    float16 sizes = class_sizes(features, first, own);
    float all_words = (float)features[class_count];
    float16 parents = sizes;
    float parent_words = all_words, plain_weight = 0.0f;

    for (uint feature = FEATURE_SHAPE; feature < FEATURE_COUNT; feature++) {
        uint row = rows[feature];
        if (row == NO_ID)
            continue;
        float16 counts = convert_float16(table_lanes(features, stride, row, first) - own);
        float words = (float)features[(size_t)row * stride + class_count];
        float weight = emphasis * weights[feature];
        bool is_suffix = feature >= FEATURE_SUFFIX && feature < FEATURE_SUFFIX + SUFFIX_COUNT;
        float prior = words * (is_suffix ? SUFFIX_SMOOTHING : FEATURE_SMOOTHING);
        float scale = is_suffix ? parent_words : all_words;
        gains = add_log2(gains, weight, fma(counts, (float16)(scale), (float16)(prior)));
        if (is_suffix) {
            gains = add_log2(gains, -weight, parents + SUFFIX_SMOOTHING);
            parents = counts;
            parent_words = words;
        } else {
            plain_weight = fma(emphasis, weights[feature], plain_weight);
        }
    }
    return add_log2(gains, -plain_weight, sizes + FEATURE_SMOOTHING);
}
