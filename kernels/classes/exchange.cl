/* Finds the best class for each word of a band, against tables that stand still meanwhile.
 *
 * A word's profile is its weight in each row of the context table. Profiles are dense, and all
 * zero between bands; a word's list holds its length, then the rows that are not zero. */
#include "kernels/classes/spelling.h"

/* A word's evidence is the weight of its pairs on one side. Its gains from context grow with that,
 * so those from spelling, from the class's size and from noise grow too, by these powers of it. */
#define EMPHASIS_EXPONENT 0.2f
#define SIZE_EXPONENT 0.22f
#define NOISE_EXPONENT 0.25f
/* A class draws words in proportion to this power of its size, which keeps the nouns, say, from
 * parting by topic. The draw levels off as the class nears CROWDED_SHARE of the vocabulary, or it
 * would take in every word that is in doubt. */
#define SIZE_WEIGHT 1.5f
#define CROWDED_SHARE 0.25f
/* A class takes in about as many words from one band as it has, and this many more. */
#define SPARE_PLACES 2u

/* clang-format off */
static __constant float feature_weights[FEATURE_COUNT] = {
    [FEATURE_SHAPE] = 3.0f,
    [FEATURE_SCRIPTS] = 0.6f,
    [FEATURE_PREFIX] = 0.25f,
    [FEATURE_LENGTH] = 0.55f,
    [FEATURE_FREQUENCY] = 0.25f,
    [FEATURE_SYLLABLE] = 0.7f,
    [FEATURE_SUFFIX] = 0.75f, 0.75f, 0.75f, 0.75f,
    [FEATURE_ENDINGS] = 0.22f,
    [FEATURE_RELATIVE + RELATIVE_SIBLING] = 0.55f, 0.55f,
    [FEATURE_RELATIVE + RELATIVE_TAIL] = 0.35f,
    [FEATURE_RELATIVE + RELATIVE_HEAD] = 0.3f,
    [FEATURE_GUIDE] = 1.5f,
};
/* clang-format on */

KERNEL(GROUP)
gather(__global const ClassEdge *edges, uint first_edge, uint end_edge, uint first_word,
       __global const uint *classes, uint stride, __global uint *profiles)
{
    size_t at = first_edge + get_global_id(0);
    if (at >= end_edge)
        return;
    ClassEdge edge = edges[at];
    uint neighbour = classes[CONNECTOR_SYMBOL(edge.connector)];
    uint row = CONTEXT_ROW(stride, CONNECTOR_IS_RIGHT(edge.connector), neighbour);
    atomic_add(profiles + (edge.word - first_word) * 2 * stride + row, edge.weight);
}

KERNEL(64) list(__global const uint *profiles, uint band_size, uint stride, __global uint *lists)
{
    uint slot = get_global_id(0), length = 0;
    if (slot >= band_size)
        return;
    __global const uint *profile = profiles + slot * 2 * stride;
    __global uint *list = lists + slot * (2 * stride + 2);
    for (uint first = 0; first < 2 * stride; first += 4) {
        uint4 weights = *(__global const uint4 *)(profile + first);
        if (!(weights.x | weights.y | weights.z | weights.w))
            continue;
        for (uint row = first; row < first + 4; row++) {
            list[1 + length] = row;
            length += profile[row] != 0;
        }
    }
    list[0] = length;
}

/* Adds `sign` times (x + n) log(x + n) - x log x - n log e, the change in likelihood when a cell
 * grows from x by n. That is n times the log of a mean of x and x + n, whose square is within 6%
 * of x^2 + xn + 0.14 n^2: one logarithm, and no difference of large numbers. */
static inline float16 add_growth(float16 gains, float sign, uint16 cells, uint weight, float scale)
{
    float16 before = convert_float16(cells) * scale;
    float added = (float)weight * scale;
    float16 square = fma(before, before + added, (float16)(0.14f * added * added));
    return add_log2(gains, sign * 0.5f * added, square);
}

/* The gains in the likelihood of a class-bigram model, with the word taken out of its class. */
static inline float16 context_gains(__global const uint *profile, __global const uint *list,
                                    __global const uint *totals, __global const uint *contexts,
                                    uint stride, uint first, uint present, float scale)
{
    uint16 columns = first + LANE_NUMBERS, own = as_uint16(columns == present);
    uint16 lefts = table_lanes(profile, stride, 0, first);
    uint16 rights = table_lanes(profile, stride, 1, first);
    float16 gains = 0.0f;
    for (uint i = 1, length = list[0]; i <= length; i++) {
        uint row = list[i], weight = profile[row];
        bool is_right = row >= stride;
        uint neighbour = is_right ? row - stride : row;
        uint16 cells = table_lanes(contexts, stride, row, first) - (own & weight);
        if (neighbour == present)
            cells -= is_right ? lefts : rights;
        /* A class beside itself is one cell, which has grown from the left already. */
        if (is_right)
            cells += as_uint16(columns == neighbour) & lefts;
        gains = add_growth(gains, 1.0f, cells, weight, scale);
    }
    for (uint is_right = 0; is_right < 2; is_right++) {
        uint16 cells = table_lanes(contexts, stride, TOTAL_ROW(stride, is_right), first);
        gains = add_growth(gains, -1.0f, cells - (own & totals[is_right]), totals[is_right], scale);
    }
    return gains;
}

static inline float16 add_size_gains(float16 gains, float16 sizes, uint word_count, float pull)
{
    gains = add_log2(gains, pull * SIZE_WEIGHT, sizes + 1.0f);
    return add_log2(gains, -pull * SIZE_WEIGHT, sizes + CROWDED_SHARE * (float)word_count);
}

/* Gumbel noise turns the best gain into a draw from the gains' distribution. */
static inline float16 add_noise(float16 gains, float temperature, uint seed, uint word, uint first)
{
    uint16 bits = ((uint)mix64(PAIR_KEY(seed, word)) + first + LANE_NUMBERS) * 0x9e3779b1u;
    bits = (bits ^ bits >> 15) * 0x85ebca6bu;
    bits = (bits ^ bits >> 13) * 0xc2b2ae35u;
    float16 uniform = (convert_float16(bits >> 10) + 0.5f) * 0x1p-22f;
    return add_log2(gains, -temperature, -log2_lanes(uniform));
}

/* A work-item for each word and each CLASS_LANES classes. */
KERNEL(64)
score(uint first_word, uint band_size, __global const uint *classes, uint class_count,
      __global const uint *profiles, __global const uint *lists, __global const uint *totals,
      __global const uint *contexts, __global const uint *rows, __global const uint *features,
      float scale, float spelling_weight, float pull, float temperature, uint seed, float inertia,
      __global ulong *bests)
{
    uint stride = CLASS_STRIDE(class_count), parts = stride / CLASS_LANES;
    uint at = get_global_id(0), slot = at / parts, first = at % parts * CLASS_LANES;
    if (slot >= band_size)
        return;
    uint word = first_word + slot, present = classes[word];
    float evidence = (float)totals[2 * word] * scale;
    float16 gains = context_gains(profiles + slot * 2 * stride, lists + slot * (2 * stride + 2),
                                  totals + 2 * word, contexts, stride, first, present, scale);
    /* Oclgrind miscomputes the plainer `mask & 1`. */
    uint16 own = select((uint16)(0), (uint16)(1), first + LANE_NUMBERS == present);
    gains = add_spelling_gains(gains, rows + (size_t)word * FEATURE_COUNT, features, class_count,
                               first, own, feature_weights,
                               spelling_weight * power(evidence, EMPHASIS_EXPONENT));
    gains = add_size_gains(gains, class_sizes(features, first, own), features[class_count],
                           pull * power(evidence, SIZE_EXPONENT));
    gains = fma(convert_float16(own), (float16)(inertia * evidence), gains);
    if (temperature > 0.0f)
        gains = add_noise(gains, temperature * power(evidence, NOISE_EXPONENT), seed, word, first);
    bests[at] = best_lane(gains, first, class_count);
}

/* Words that `pins` (which may be null) gives a class stay, as does a class's only word.
 * `newcomers` counts the words that would move to each class. */
KERNEL(64)
choose(uint first_word, uint band_size, __global const uint *classes, uint class_count,
       __global const uint *pins, __global const uint *features, __global const ulong *bests,
       __global const uint *lists, __global uint *profiles, __global uint *targets,
       __global uint *newcomers)
{
    uint stride = CLASS_STRIDE(class_count), parts = stride / CLASS_LANES, slot = get_global_id(0);
    if (slot >= band_size)
        return;
    ulong best = 0;
    for (uint part = 0; part < parts; part++)
        best = max(best, bests[slot * parts + part]);
    uint word = first_word + slot, present = classes[word];
    bool stays =
        present < class_count && (features[present] == 1 || (pins && pins[word] < class_count));
    uint target = targets[word] = stays ? present : CLASS_OF_KEY(best);
    if (target != present)
        atomic_inc(newcomers + target);

    __global const uint *list = lists + slot * (2 * stride + 2);
    for (uint i = 1, length = list[0]; i <= length; i++)
        profiles[slot * 2 * stride + list[i]] = 0;
}

/* Each word was scored as if it moved alone, and alone any word fits an empty class best. A whole
 * band would then rush into it, so a class draws lots among more newcomers than it has places. */
KERNEL(64)
admit(uint first_word, uint band_size, __global const uint *classes, uint class_count,
      __global const uint *features, __global const uint *newcomers, uint seed,
      __global uint *targets)
{
    uint word = first_word + get_global_id(0);
    if (get_global_id(0) >= band_size || classes[word] >= class_count)
        return;
    uint target = targets[word];
    uint lot = UNSIGNED_HIGH((uint)mix64(PAIR_KEY(word, seed)), newcomers[target]);
    if (lot >= features[target] + SPARE_PLACES)
        targets[word] = classes[word];
}
