/* Gives tokens their classes. A word that the model has not seen takes the class that best fits its
 * spelling, its capital and its neighbours. */
#include "kernels/classes/spelling.h"

#define CONTEXT_SMOOTHING (0.3f * WEIGHT_UNIT)
#define CASE_WEIGHT 2.3f
/* A class draws words in proportion to this power of its size. */
#define SIZE_WEIGHT 1.25f

/* An unseen word has no frequency and no relatives, so its ending says more than a known word's. */
static __constant float unseen_weights[FEATURE_COUNT] = {[FEATURE_SHAPE] = 2.3f,
                                                         [FEATURE_SCRIPTS] = 0.4f,
                                                         [FEATURE_PREFIX] = 0.25f,
                                                         [FEATURE_LENGTH] = 0.45f,
                                                         [FEATURE_SUFFIX] = 1.05f,
                                                         1.05f,
                                                         1.05f,
                                                         1.05f};

/* Unseen words get NO_ID. */
KERNEL(GROUP)
look_up(__global const uint *words, uint token_count, __global const uint *word_classes,
        uint known_words, __global uint *tags)
{
    size_t at = get_global_id(0);
    if (at < token_count)
        tags[at] = words[at] < known_words ? word_classes[words[at]] : NO_ID;
}

/* Unseen words keep the tags that they have. */
KERNEL(GROUP)
overrule(__global const uint *words, uint token_count, __global const uint *word_classes,
         uint known_words, __global uint *tags)
{
    size_t at = get_global_id(0);
    if (at < token_count && words[at] < known_words)
        tags[at] = word_classes[words[at]];
}

static inline float16 add_neighbour(float16 gains, __global const uint *contexts, uint class_count,
                                    uint first, uint is_right, uint neighbour)
{
    if (neighbour == NO_ID)
        return gains;
    uint stride = CLASS_STRIDE(class_count);
    uint16 cells = table_lanes(contexts, stride, CONTEXT_ROW(stride, is_right, neighbour), first);
    uint16 totals = table_lanes(contexts, stride, TOTAL_ROW(stride, is_right), first);
    float16 smoothed =
        fma((float16)(CONTEXT_SMOOTHING), (float16)(class_count), convert_float16(totals));
    gains = add_log2(gains, 1.0f, convert_float16(cells) + CONTEXT_SMOOTHING);
    return add_log2(gains, -1.0f, smoothed);
}

/* `cases` has two rows: each class's words in lower case, and its capitalised ones. */
static inline float16 add_case(float16 gains, __global const uint *cases, uint stride, uint first,
                               bool is_capitalised)
{
    float16 alike = convert_float16(table_lanes(cases, stride, is_capitalised, first)) + 0.5f;
    float16 unlike = convert_float16(table_lanes(cases, stride, !is_capitalised, first)) + 0.5f;
    return add_log2(add_log2(gains, CASE_WEIGHT, alike), -CASE_WEIGHT, alike + unlike);
}

/* Neighbours are read from `before`, where NO_ID says nothing. `rows` are the unseen words'. */
KERNEL(64)
guess(__global const uint *words, __global const uchar *marks, uint first_token, uint end_token,
      uint token_count, uint known_words, __global const uint *rows, uint class_count,
      __global const uint *features, __global const uint *contexts, __global const uint *cases,
      __global const uint *before, __global uint *after)
{
    size_t at = first_token + get_global_id(0);
    if (at >= end_token)
        return;
    if (words[at] < known_words) {
        after[at] = before[at];
        return;
    }
    bool is_first = marks[at] & MARK_FIRST;
    bool is_last = at + 1 == token_count || (marks[at + 1] & MARK_FIRST);
    uint left = is_first ? BOUNDARY_CLASS(class_count) : before[at - 1];
    uint right = is_last ? BOUNDARY_CLASS(class_count) : before[at + 1];
    /* A word by itself is judged by its spelling alone. */
    if (is_first && is_last)
        left = right = NO_ID;
    __global const uint *own_rows = rows + (size_t)(words[at] - known_words) * FEATURE_COUNT;
    ulong best = 0;
    for (uint first = 0; first < class_count; first += CLASS_LANES) {
        float16 gains = add_spelling_gains((float16)(0.0f), own_rows, features, class_count, first,
                                           (uint16)(0), unseen_weights, 1.0f);
        gains = add_log2(gains, SIZE_WEIGHT, class_sizes(features, first, (uint16)(0)) + 1.0f);
        gains = add_neighbour(gains, contexts, class_count, first, 0, left);
        gains = add_neighbour(gains, contexts, class_count, first, 1, right);
        if (!is_first)
            gains = add_case(gains, cases, CLASS_STRIDE(class_count), first,
                             marks[at] & MARK_CAPITALISED);
        best = max(best, best_lane(gains, first, class_count));
    }
    after[at] = CLASS_OF_KEY(best);
}
