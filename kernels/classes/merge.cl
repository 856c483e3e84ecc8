/* What it costs to merge two classes: Ward's criterion on the Hellinger distance of their profiles.
 *
 * A class's mass is a power of its weight, which the host chooses. */
#include "kernels/classes/math.h"

/* Capitals and digits tell kinds of word apart more surely than either side's neighbours do. */
#define SHAPE_WEIGHT 4.0f
/* Words of one kind often differ on one side, by agreement: the further side counts for less. */
#define NEARER_SIDE_WEIGHT 1.25f
#define FURTHER_SIDE_WEIGHT 0.75f
/* Marks of punctuation differ in context, and are one kind of token all the same. */
#define PUNCTUATION_FACTOR 0.15f

KERNEL(GROUP)
profile_contexts(__global const uint *contexts, uint class_count, __global uint *profiles)
{
    uint stride = CLASS_STRIDE(class_count), width = PROFILE_WIDTH(stride);
    uint at = get_global_id(0), class_id = at / width, cell = at % width;
    if (class_id >= class_count)
        return;
    bool is_total = cell >= PROFILE_TOTALS(stride);
    uint row = is_total ? TOTAL_ROW(stride, cell - PROFILE_TOTALS(stride)) : cell;
    profiles[at] = is_total || cell < 2 * stride ? contexts[row * stride + class_id] : 0;
}

KERNEL(GROUP)
profile_shapes(__global const uchar *shapes, __global const uint *totals,
               __global const uint *classes, uint word_count, uint class_count,
               __global uint *profiles)
{
    uint stride = CLASS_STRIDE(class_count), word = get_global_id(0);
    if (word < word_count && classes[word] < class_count)
        atomic_add(profiles + classes[word] * PROFILE_WIDTH(stride) + PROFILE_SHAPES(stride) +
                       shapes[word],
                   totals[2 * word]);
}

KERNEL(GROUP) join(__global uint *profiles, uint width, uint kept, uint absorbed)
{
    uint cell = get_global_id(0);
    if (cell < width)
        profiles[kept * width + cell] += profiles[absorbed * width + cell];
}

/* The square root of each cell's share of its side. Shapes are shares of the left side. */
KERNEL(GROUP)
roots(__global const uint *profiles, uint stride, uint first, uint count, __global float *roots)
{
    uint width = PROFILE_WIDTH(stride), cell = get_global_id(0) % width;
    uint class_id = first + get_global_id(0) / width;
    if (class_id >= first + count)
        return;
    __global const uint *profile = profiles + class_id * width;
    uint total = profile[PROFILE_TOTALS(stride) + (cell / stride == 1)];
    bool is_share = profile[cell] && cell < PROFILE_TOTALS(stride);
    roots[class_id * width + cell] =
        is_share ? exp2_one(0.5f * (log2_one((float)profile[cell]) - log2_one((float)total))) : 0;
}

static inline float squared_distance(__global const float *one, __global const float *other,
                                     uint first, uint count)
{
    float16 sums = 0.0f;
    for (uint at = first; at < first + count; at += CLASS_LANES) {
        float16 gap =
            *(__global const float16 *)(one + at) - *(__global const float16 *)(other + at);
        sums = fma(gap, gap, sums);
    }
    float8 eight = sums.lo + sums.hi;
    float4 four = eight.lo + eight.hi;
    return (four.x + four.y) + (four.z + four.w);
}

/* An empty class weighs next to nothing, so it is the first to go. */
static inline float mass_of(__global const uint *profile, uint stride, float exponent)
{
    uint total = profile[PROFILE_TOTALS(stride)];
    return total ? power((float)total, exponent) : 0x1p-40f;
}

static inline bool is_punctuation(__global const uint *profile, uint stride)
{
    return profile[PROFILE_SHAPES(stride) + SHAPE_PUNCTUATION] >
           profile[PROFILE_TOTALS(stride)] / 2;
}

/* log2 of the cost, for `count` classes from `first` with every class. */
KERNEL(64)
costs(__global const uint *profiles, __global const float *roots, uint class_count, uint first,
      uint count, float mass_exponent, __global float *costs)
{
    uint stride = CLASS_STRIDE(class_count), width = PROFILE_WIDTH(stride), at = get_global_id(0);
    if (at >= count * class_count)
        return;
    uint one = (first + at / class_count) * width, other = at % class_count * width;
    float left = squared_distance(roots + one, roots + other, 0, stride);
    float right = squared_distance(roots + one, roots + other, stride, stride);
    float shape = squared_distance(roots + one, roots + other, 2 * stride, CLASS_LANES);
    float distance = fma(SHAPE_WEIGHT, shape, 1e-6f);
    distance = fma(NEARER_SIDE_WEIGHT, min(left, right), distance);
    distance = fma(FURTHER_SIDE_WEIGHT, max(left, right), distance);
    if (is_punctuation(profiles + one, stride) && is_punctuation(profiles + other, stride))
        distance *= PUNCTUATION_FACTOR;
    float mass = mass_of(profiles + one, stride, mass_exponent);
    float other_mass = mass_of(profiles + other, stride, mass_exponent);
    costs[at] = log2_one(distance * (mass * other_mass)) - log2_one(mass + other_mass);
}
