/* Fills and reads the square of weights between a graph's nodes. */
#include "kernels/counts/pair_table.h"
#include "kernels/graph/abi.h"

/* For each pair in the table between two nodes: their MI without regard to order, times 65,536.
 * `nodes` has a node or NO_ID for each symbol. */
KERNEL(GROUP)
scatter_information(__global const PairSlot *slots, uint capacity, __global const uint *nodes,
                    __global const ulong *left_totals, __global const ulong *right_totals,
                    ulong total, uint side, __global int *weights)
{
    uint at = get_global_id(0);
    if (at >= capacity || slots[at].count == 0)
        return;
    uint left = PAIR_LEFT(slots[at].key), right = PAIR_RIGHT(slots[at].key);
    size_t row = nodes[left], column = nodes[right];
    if (row == NO_ID || column == NO_ID || row == column)
        return;
    ulong reverse = pair_count(slots, capacity, PAIR_KEY(right, left));
    int information = log2_fixed(slots[at].count + reverse) + log2_fixed(2 * total) -
                      log2_fixed(left_totals[left] + right_totals[left]) -
                      log2_fixed(left_totals[right] + right_totals[right]);
    weights[row * side + column] = information;
    if (reverse == 0)
        weights[column * side + row] = information;
}

/* Turns floats from 0 to 1 into weights, in place. */
KERNEL(GROUP) scale_cosines(__global int4 *weights, ulong count)
{
    size_t at = get_global_id(0);
    if (at < count)
        weights[at] = convert_int4(as_float4(weights[at]) * (float)MAX_WEIGHT);
}

/* A group a node: the sum of its weights to the others. */
KERNEL(GROUP) sum_rows(__global const int *weights, uint node_count, __global long *sums)
{
    __local ulong scratch[GROUP];
    size_t node = get_group_id(0);
    long sum = 0;
    for (uint other = get_local_id(0); other < node_count; other += GROUP)
        sum += other == node ? 0 : weights[node * GRAPH_SIDE(node_count) + other];
    sum = group_sum(sum, scratch);
    if (get_local_id(0) == 0)
        sums[node] = sum;
}

KERNEL(GROUP)
weigh_links(__global const int *weights, uint side, __global const uint *links, uint count,
            __global int *link_weights)
{
    uint at = get_global_id(0);
    if (at < count)
        link_weights[at] = weights[(size_t)LINK_LEFT(links[at]) * side + LINK_RIGHT(links[at])];
}
