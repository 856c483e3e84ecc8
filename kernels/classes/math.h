/* Arithmetic that gives the same bits on every device.
 *
 * Annealing magnifies the smallest difference into other classes. So the class kernels use only
 * what OpenCL rounds exactly (sums, products, fma and conversions), never a division or a built-in
 * logarithm, and they spell out every fma. */
#pragma once

#include "kernels/base/common.h"
#include "kernels/classes/abi.h"

#pragma OPENCL FP_CONTRACT OFF

#define LANE_NUMBERS ((uint16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15))

/* log2 of a positive normal number, within 3e-5. */
#define DEFINE_LOG2(name, Real, Integer)                                          \
    static inline Real name(Real value)                                           \
    {                                                                             \
        Integer exponent = (as_##Integer(value) - 0x3f3504f3) >> 23;              \
        Real rest = as_##Real(as_##Integer(value) - exponent * (1 << 23)) - 1.0f; \
        Real sum = fma(rest, (Real)(0.25028785f), (Real)(-0.38967522f));          \
        sum = fma(rest, sum, (Real)(0.48573784f));                                \
        sum = fma(rest, sum, (Real)(-0.72062922f));                               \
        sum = fma(rest, sum, (Real)(1.44264046f));                                \
        return fma(rest, sum, convert_##Real(exponent));                          \
    }
DEFINE_LOG2(log2_one, float, int)
DEFINE_LOG2(log2_lanes, float16, int16)

/* For exponents within +-126. */
static inline float exp2_one(float exponent)
{
    int whole = convert_int_rtn(exponent);
    float rest = exponent - (float)whole;
    float sum = fma(rest, 0.00178837f, 0.00919939f);
    sum = fma(rest, sum, 0.05565705f);
    sum = fma(rest, sum, 0.24020719f);
    sum = fma(rest, sum, 0.69314757f);
    return as_float(as_int(fma(rest, sum, 1.0f)) + whole * (1 << 23));
}

static inline float power(float base, float exponent)
{
    return exp2_one(exponent * log2_one(base));
}

/* CLASS_LANES columns of a table's row, from a multiple of CLASS_LANES. */
static inline uint16 table_lanes(__global const uint *table, uint stride, uint row, uint first)
{
    return *(__global const uint16 *)(table + (size_t)row * stride + first);
}

static inline float16 add_log2(float16 sum, float weight, float16 value)
{
    return fma((float16)(weight), log2_lanes(value), sum);
}

/* A key that is greater for a higher gain and, at equal gains, for a lower class. */
static inline ulong best_lane(float16 gains, uint first, uint class_count)
{
    float lanes[CLASS_LANES];
    vstore16(gains, 0, lanes);
    ulong best = 0;
    for (uint lane = 0; lane < CLASS_LANES; lane++) {
        ulong key = (ulong)ordered_bits(lanes[lane]) << 32 | ~(first + lane);
        best = first + lane < class_count && key > best ? key : best;
    }
    return best;
}

#define CLASS_OF_KEY(key) (~(uint)(key))
