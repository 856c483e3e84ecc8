/* Float functions that give the same bits on every device. OpenCL rounds sums and products exactly,
 * but lets division, roots and powers be a few units off, and lets a compiler fuse a product into a
 * sum. Training would spread such a difference to the whole table, so its kernels include this file
 * and use only sums, products and these. Each is within a millionth of the true value. */
#pragma once

#pragma OPENCL FP_CONTRACT OFF

#define NEWTON_STEPS 3 /* each doubles the first guess's four good bits */

/* For a positive normal float whose reciprocal is one too. */
static inline float exact_reciprocal(float value)
{
    float guess = as_float(0x7EF311C7u - as_uint(value)); /* negates the exponent */
    for (int step = 0; step < NEWTON_STEPS; step++)
        guess *= 2 - value * guess;
    return guess;
}

/* For zero or a positive normal float. */
static inline float exact_sqrt(float value)
{
    float inverse = as_float(0x5F375A86u - (as_uint(value) >> 1)); /* halves the exponent too */
    for (int step = 0; step < NEWTON_STEPS; step++)
        inverse *= 1.5f - 0.5f * value * inverse * inverse;
    return value * inverse;
}

/* Powers beyond 2^100 either way count as those. */
static inline float exact_exp2(float power)
{
    power = clamp(power, -100.0f, 100.0f);
    float whole = rint(power), x = (power - whole) * M_LN2_F;
    float tail = 1.0f / 6 + x * (1.0f / 24 + x * (1.0f / 120 + x * (1.0f / 720)));
    return (1 + x * (1 + x * (0.5f + x * tail))) * as_float((uint)((int)whole + 127) << 23);
}
