/* What the context model's kernels share. */
#pragma once

#include "kernels/base/common.h"
#include "kernels/context/abi.h"

#define CHUNK_AT(matrix, cell) (*(__global float8 *)((matrix) + (cell)))

/* CHUNK numbers of a word's vector, from `first` on. */
static inline float8 vector_chunk(__global const float *table, uint width,
                                  __global const Symbol *symbol, uint first)
{
    float8 sum = 0.0f;
#pragma unroll
    for (uint feature = 0; feature < WORD_FEATURES; feature++)
        sum += CHUNK_AT(table, symbol->rows[feature] * width + first);
    return sum;
}

static inline float chunk_sum(float8 chunk)
{
    float4 four = chunk.lo + chunk.hi;
    return (four.x + four.y) + (four.z + four.w);
}

/* 2 to the power, within 4e-6 of it; PoCL's own takes the numbers one by one. The exponents are
 * held within +-60, so that sums neither overflow nor slow down as denormal numbers. */
static inline float8 exp2_chunk(float8 exponent)
{
    const float ROUNDER = 0x1.8p23f; /* adding it leaves the nearest integer in the low bits */
    exponent = exponent > 60.0f ? 60.0f : exponent > -60.0f ? exponent : -60.0f;
    float8 shifted = exponent + ROUNDER;
    int8 whole = as_int8(shifted) - as_int(ROUNDER);
    float8 rest = exponent - convert_float8(whole);
    float8 sum = rest * 0.0013333558f + 0.0096181291f;
    sum = rest * sum + 0.0555041087f;
    sum = rest * sum + 0.2402265070f;
    sum = rest * sum + 0.6931471806f;
    return as_float8(as_int8(rest * sum + 1.0f) + whole * (1 << 23));
}

#define GROUP_CHUNKS (CONTEXT_GROUPS / CHUNK)

/* A row of outputs holds a query for the word, `width` wide, and then a score for each group. This
 * turns the scores into shares that sum to 1. */
static inline void group_shares(__global const float *outputs, uint width, uint row, float8 *shares)
{
    __global const float *scores = outputs + row * (width + CONTEXT_GROUPS) + width;
    float highest = scores[0];
    for (uint group = 1; group < CONTEXT_GROUPS; group++)
        highest = scores[group] > highest ? scores[group] : highest;
    float8 sums = 0.0f;
#pragma unroll
    for (uint i = 0; i < GROUP_CHUNKS; i++)
        sums += shares[i] = exp2_chunk(CHUNK_AT(scores, i * CHUNK) - highest);
    float scale = 1 / chunk_sum(sums);
#pragma unroll
    for (uint i = 0; i < GROUP_CHUNKS; i++)
        shares[i] *= scale;
}

static inline bool wins_chance(uint chance, uint seed, uint place)
{
    return mix64(PAIR_KEY(seed, place)) % ALWAYS < chance;
}
