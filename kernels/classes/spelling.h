/* How well a word's features fit each class. */
#pragma once

#include "kernels/classes/math.h"

/* A class draws words in proportion to a power of its size. */
#define SIZE_WEIGHT 1.25f
/* How many words' worth of the whole vocabulary's habits a class starts with. */
#define FEATURE_SMOOTHING 4.0f
#define SUFFIX_SMOOTHING 8.0f

static __constant float feature_weights[FEATURE_COUNT] = {
    0.0f, 2.3f, 0.4f, 0.25f, 0.45f, 0.35f, 1.05f, 1.05f, 1.05f, 1.05f, 0.6f, 0.55f, 0.25f, 1.5f};

/* Adds the gains, up to a constant, for the classes from `first`. `own` is 1 in the lane where the
 * table counts the word itself. `pull` scales the term for size, and `emphasis` the rest. A suffix
 * is judged given the shorter one, so that an ending is not counted four times over. */
static inline float16 add_spelling_gains(float16 gains, __global const uint *rows,
                                         __global const uint *features, uint class_count,
                                         uint first, uint16 own, float pull, float emphasis)
{
    uint stride = CLASS_STRIDE(class_count);
    float16 sizes = convert_float16(table_lanes(features, stride, 0, first) - own);
    float all_words = (float)features[class_count];
    float16 parents = sizes;
    float parent_words = all_words, plain_weight = 0.0f;

    for (uint feature = FEATURE_SHAPE; feature < FEATURE_COUNT; feature++) {
        uint row = rows[feature];
        if (row == NO_ID)
            continue;
        float16 counts = convert_float16(table_lanes(features, stride, row, first) - own);
        float words = (float)features[(size_t)row * stride + class_count];
        float weight = emphasis * feature_weights[feature];
        bool is_suffix = feature >= FEATURE_SUFFIX && feature < FEATURE_RELATIVE;
        float prior = words * (is_suffix ? SUFFIX_SMOOTHING : FEATURE_SMOOTHING);
        float scale = is_suffix ? parent_words : all_words;
        gains = add_log2(gains, weight, fma(counts, (float16)(scale), (float16)(prior)));
        if (is_suffix) {
            gains = add_log2(gains, -weight, parents + SUFFIX_SMOOTHING);
            parents = counts;
            parent_words = words;
        } else {
            plain_weight = fma(emphasis, feature_weights[feature], plain_weight);
        }
    }
    gains = add_log2(gains, -plain_weight, sizes + FEATURE_SMOOTHING);
    return add_log2(gains, pull * SIZE_WEIGHT, sizes + 1.0f);
}
