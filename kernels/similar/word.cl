/* One vector against the others, straight from the sparse rows. */
#include "kernels/base/common.h"
#include "kernels/similar/cosine.h"

#define RUN 16

KERNEL(GROUP)
spread(__global const uint *connectors, __global const uchar *weights, uint first, uint count,
       uint connector_limit, __global uchar *dense)
{
    size_t i = get_global_id(0);
    if (i < count && connectors[first + i] < connector_limit)
        dense[connectors[first + i]] = weights[first + i];
}

/* A work-item takes a run of entries, so long rows cost no more than many short ones. */
KERNEL(GROUP)
dots(__global const uint *starts, uint symbol_count, __global const uint *connectors,
     __global const uchar *weights, __global const uchar *dense, __global uint *sums)
{
    size_t entry = get_global_id(0) * RUN, end = min(entry + RUN, (size_t)starts[symbol_count]);
    if (entry >= end)
        return;
    for (uint row = range_holding(starts, symbol_count, entry); entry < end; row++) {
        uint sum = 0;
        for (size_t row_end = min(end, (size_t)starts[row + 1]); entry < row_end; entry++)
            sum += dense[connectors[entry]] * weights[entry];
        if (sum)
            atomic_add(&sums[row], sum);
    }
}

/* Keys that sort by falling cosine, and the number of candidates that reach `least_cosine`. */
KERNEL(GROUP)
rank_candidates(__global const uint *candidates, uint count, uint symbol, float inverse_norm,
                __global const uint *sums, __global const float *inverse_norms, uint least_cosine,
                __global ulong *keys, __global ulong *total)
{
    __local ulong scratch[GROUP];
    size_t place = get_global_id(0);
    uint cosine = 0;
    if (place < count) {
        uint other = candidates[place];
        if (other != symbol)
            cosine = cosine_of(sums[other], inverse_norm, inverse_norms[other]);
        keys[place] = PAIR_KEY(other, COSINE_MASK - cosine);
    }
    ulong reached = group_sum(cosine >= least_cosine, scratch);
    if (get_local_id(0) == 0 && reached)
        atom_add(total, reached);
}

/* For a second vector's entries: keys that sort by falling product, then by the connector's rank;
 * totals[0] counts the shared connectors, and totals[1] is the dot product. */
KERNEL(GROUP)
rank_shared(__global const uint *connectors, __global const uchar *weights, uint first, uint count,
            __global const uchar *dense, __global const uint *ranks, __global ulong *keys,
            __global uint *totals)
{
    __local ulong scratch[GROUP];
    size_t i = get_global_id(0);
    uint product = 0;
    if (i < count) {
        uint connector = connectors[first + i];
        product = dense[connector] * weights[first + i];
        keys[i] = PAIR_KEY(USHRT_MAX - product, CONNECTOR(ranks[CONNECTOR_SYMBOL(connector)],
                                                          CONNECTOR_IS_RIGHT(connector)));
    }
    ulong sums = group_sum(PAIR_KEY(product > 0, product), scratch);
    if (get_local_id(0) == 0) {
        atomic_add(&totals[0], PAIR_LEFT(sums));
        atomic_add(&totals[1], PAIR_RIGHT(sums));
    }
}
