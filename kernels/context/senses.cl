/* Finds senses and gives tokens theirs, by the context model's shares for the groups.
 *
 * A token's fit to a group is how much likelier the group makes its context and its letter case.
 * A word is a mixture of its senses, and each token takes the sense whose weight times fit is
 * highest. */
#include "kernels/classes/math.h"
#include "kernels/context/network.h"

/* `factors` has a row for each letter case: its chance in each group, over the group's share of all
 * tokens. `roots` gets the square roots of the shares. Either result may be NULL. The rows' places
 * start at `first`, and their results at `first_result`. A work-item a row. */
KERNEL(64)
measure(__global const uint *cells, __global const uint *places, uint first, uint count,
        __global const float *outputs, uint width, __global const float *factors, uint first_result,
        __global float *fits, __global float *roots)
{
    uint row = get_global_id(0);
    if (row >= count)
        return;
    float8 shares[GROUP_CHUNKS];
    group_shares(outputs, width, row, shares);
    uint letter_case = CELL_CASE(cells[places[first + row]]);
#pragma unroll
    for (uint i = 0; i < GROUP_CHUNKS; i++) {
        uint at = (first_result + row) * CONTEXT_GROUPS + i * CHUNK;
        if (fits)
            CHUNK_AT(fits, at) = (shares[i] + LEAST_SHARE) *
                                 CHUNK_AT(factors, letter_case * CONTEXT_GROUPS + i * CHUNK);
        if (roots)
            CHUNK_AT(roots, at) = sqrt(shares[i]);
    }
}

static inline float weighted_fit(__global const WordSenses *word, uint sense,
                                 __global const float *fits)
{
    return word->senses[sense].weight * fits[word->senses[sense].group];
}

static inline uint best_sense(__global const WordSenses *word, __global const float *fits)
{
    uint best = 0;
    for (uint sense = 1; sense < MAX_SENSES; sense++)
        best = weighted_fit(word, sense, fits) > weighted_fit(word, best, fits) ? sense : best;
    return best;
}

/* For each word and group: the most bits that the word's tokens gain if the group becomes a further
 * sense, and the weight at which they do. A word's fits start at its entry in `starts`, less the
 * first word's. A work-item for each word and CLASS_LANES groups. */
KERNEL(16)
try_senses(__global const WordSenses *words, uint word_count, __global const uint *starts,
           __global const float *fits, __global float16 *gains, __global float16 *weights)
{
    const float trials[] = TRIAL_WEIGHTS;
    uint at = get_global_id(0) * CLASS_LANES, word = at / CONTEXT_GROUPS;
    if (word >= word_count)
        return;
    float16 sums[TRIAL_COUNT] = {0};
    for (uint row = starts[word] - starts[0]; row < starts[word + 1] - starts[0]; row++) {
        __global const float *own = fits + row * CONTEXT_GROUPS;
        float present = 0;
        for (uint sense = 0; sense < MAX_SENSES; sense++)
            present += weighted_fit(words + word, sense, own);
        float16 ratios = *(__global const float16 *)(own + at % CONTEXT_GROUPS) * (1 / present);
#pragma unroll
        for (uint i = 0; i < TRIAL_COUNT; i++)
            sums[i] += log2_lanes(1 - trials[i] + trials[i] * ratios);
    }
    float16 best = sums[0], weight = trials[0];
#pragma unroll
    for (uint i = 1; i < TRIAL_COUNT; i++) {
        weight = sums[i] > best ? trials[i] : weight;
        best = sums[i] > best ? sums[i] : best;
    }
    gains[get_global_id(0)] = best;
    weights[get_global_id(0)] = weight;
}

/* For each of the `chosen` words and each group: takes the rows in which the group has more than
 * `ratio` of the share of the word's first sense, and sums their roots. The word's own group takes
 * all its rows, since the ratio is under 1. A work-item for each word and group. */
KERNEL(16)
try_partings(__global const WordSenses *words, __global const uint *chosen, uint chosen_count,
             __global const uint *starts, __global const float *roots, float ratio,
             __global Parting *partings)
{
    uint at = get_global_id(0), group = at % CONTEXT_GROUPS, count = 0;
    if (at >= chosen_count * CONTEXT_GROUPS)
        return;
    uint word = chosen[at / CONTEXT_GROUPS], home = words[word].senses[0].group;
    float8 sums[GROUP_CHUNKS] = {0};
    for (uint row = starts[word] - starts[0]; row < starts[word + 1] - starts[0]; row++) {
        __global const float *own = roots + row * CONTEXT_GROUPS;
        if (own[group] * own[group] <= ratio * own[home] * own[home])
            continue;
        count++;
#pragma unroll
        for (uint i = 0; i < GROUP_CHUNKS; i++)
            sums[i] += CHUNK_AT(own, i * CHUNK);
    }
    partings[at].count = count;
#pragma unroll
    for (uint i = 0; i < GROUP_CHUNKS; i++)
        vstore8(sums[i], i, partings[at].roots);
}

/* Sets each sense's share of its word's rows. A work-item a word. */
KERNEL(16)
share_senses(__global WordSenses *words, uint word_count, __global const uint *starts,
             __global const float *fits)
{
    uint word = get_global_id(0), totals[MAX_SENSES] = {0};
    if (word >= word_count)
        return;
    for (uint row = starts[word] - starts[0]; row < starts[word + 1] - starts[0]; row++)
        totals[best_sense(words + word, fits + row * CONTEXT_GROUPS)]++;
    for (uint sense = 0; sense < MAX_SENSES; sense++)
        words[word].senses[sense].share =
            (float)totals[sense] / max(starts[word + 1] - starts[word], 1u);
}

/* Gives each row's token the class of its sense. `entries` has each symbol's index in `words`. */
KERNEL(GROUP)
assign(__global const uint *cells, __global const uint *tokens, __global const uint *places,
       uint first, uint count, __global const float *fits, __global const uint *entries,
       __global const WordSenses *words, __global uint *tags)
{
    uint row = get_global_id(0);
    if (row >= count)
        return;
    uint place = places[first + row];
    __global const WordSenses *word = words + entries[CELL_SYMBOL(cells[place])];
    tags[tokens[place]] = word->senses[best_sense(word, fits + row * CONTEXT_GROUPS)].class_id;
}

/* Adds each row's roots to the sums of its token's label. A work-item a root. */
KERNEL(GROUP)
sum_roots(__global const uint *tokens, __global const uint *places, uint first, uint count,
          __global const float *roots, __global const uint *labels, __global ulong *sums)
{
    uint at = get_global_id(0), row = at / CONTEXT_GROUPS;
    if (row < count)
        atom_add(sums + labels[tokens[places[first + row]]] * CONTEXT_GROUPS + at % CONTEXT_GROUPS,
                 (ulong)(uint)(roots[at] * ROOT_UNIT));
}

/* Counts each label's tokens in each letter case. */
KERNEL(GROUP)
count_cases(__global const uint *cells, __global const uint *tokens, uint length,
            __global const uint *labels, __global uint *totals)
{
    uint place = get_global_id(0);
    if (place < length && cells[place] != BOUNDARY_CELL)
        atomic_inc(totals + labels[tokens[place]] * CELL_CASES + CELL_CASE(cells[place]));
}

/* Counts the groups beside each label's tokens. `groups` has one for each token. */
KERNEL(GROUP)
count_neighbours(__global const uint *cells, __global const uint *tokens, uint length,
                 __global const uint *labels, __global const uint *groups,
                 __global Neighbours *totals)
{
    uint place = get_global_id(0);
    if (place >= length || cells[place] == BOUNDARY_CELL)
        return;
    for (uint side = 0; side < 2; side++) {
        uint beside = place + 2 * side - 1;
        uint group = cells[beside] == BOUNDARY_CELL ? CONTEXT_GROUPS : groups[tokens[beside]];
        atomic_inc(&totals[labels[tokens[place]]].sides[side][group]);
    }
}
