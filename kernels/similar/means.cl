/* Cosine k-means over packed vectors, in integers so that every device finds the same clusters. */
#include "kernels/base/common.h"
#include "kernels/similar/cosine.h"
#include "kernels/similar/packed_matrix.h"

static inline uint millionths(float cosine)
{
    return convert_uint_rte(cosine * (float)COSINE_ONE);
}

/* The greatest `value` in the group, for all its work-items. */
static inline ulong group_max(ulong value, __local ulong *scratch)
{
    uint lane = get_local_id(0);
    scratch[lane] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < 16) {
        for (uint other = lane + 16; other < GROUP; other += 16)
            value = max(value, scratch[other]);
        scratch[lane] = value;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint other = 0; other < 16; other++)
        value = max(value, scratch[other]);
    return value;
}

/* A group a candidate: how much nearer a seed there would bring the others to their nearest. */
KERNEL(GROUP)
seed_gains(__global const float *cosines, uint count, __global const uint *importances,
           __global const uint *nearest, __global ulong *gains)
{
    __local ulong scratch[GROUP];
    size_t candidate = get_group_id(0);
    ulong gain = 0;
    for (uint other = get_local_id(0); other < count; other += GROUP)
        gain += (ulong)importances[other] *
                sub_sat(millionths(cosines[candidate * count + other]), nearest[other]);
    gain = group_sum(gain, scratch);
    if (get_local_id(0) == 0)
        gains[candidate] = gain;
}

/* One group. The first candidate of greatest gain founds the cluster, unless it gains nothing. */
KERNEL(GROUP)
pick_seed(__global const float *cosines, uint count, __global const ulong *gains, uint cluster,
          __global uint *nearest, __global uint *clusters)
{
    __local ulong scratch[GROUP];
    ulong best = 0;
    for (uint candidate = get_local_id(0); candidate < count; candidate += GROUP)
        best = max(best, gains[candidate] * count + (count - 1 - candidate));
    best = group_max(best, scratch);
    if (best < count)
        return;
    size_t seed = count - 1 - best % count;
    for (uint other = get_local_id(0); other < count; other += GROUP)
        nearest[other] = max(nearest[other], millionths(cosines[seed * count + other]));
    if (get_local_id(0) == 0)
        clusters[seed] = cluster;
}

/* A work-item for every four columns of every member. */
KERNEL(GROUP)
sum_members(__global const uint *members, uint steps, uint count, __global const uint *clusters,
            __global const uint *factors, __global ulong *sums)
{
    uint words = steps * STEP_WORDS;
    size_t member = get_global_id(0) / words, word = get_global_id(0) % words;
    if (member >= count || clusters[member] == NO_ID)
        return;
    __global ulong *sum = sums + ((size_t)clusters[member] * words + word) * 4;
    for (uint four = members[packed_word(steps, member, word)]; four; four >>= 8, sum++)
        if (four & 255)
            atom_add(sum, (ulong)(four & 255) * factors[member]);
}

/* A group a cluster: scales its sum to 8 bits. Weights that total at most 257 times the heaviest
 * make a vector no longer than LONGEST_VECTOR. */
KERNEL(GROUP)
place_centres(__global const ulong *sums, uint steps, __global uchar *centres,
              __global uint *squared_norms)
{
    __local ulong totals[GROUP], largests[GROUP], squares[GROUP];
    uint cluster = get_group_id(0), lane = get_local_id(0), columns = steps * STEP_WORDS * 4;
    ulong total = 0, largest = 1, squared_norm = 0;
    sums += (size_t)cluster * columns;
    for (uint column = lane; column < columns; column += GROUP) {
        total += sums[column];
        largest = max(largest, sums[column]);
    }
    total = group_sum(total, totals);
    largest = group_max(lane == 0 ? max(largest, total / 257 + 1) : largest, largests);

    for (uint column = lane; column < columns; column += GROUP) {
        uint weight = sums[column] * HEAVIEST_WEIGHT / largest;
        centres[packed_byte(steps, cluster, column)] = weight;
        squared_norm += weight * weight;
    }
    squared_norm = group_sum(squared_norm, squares);
    if (lane == 0)
        squared_norms[cluster] = squared_norm;
}

/* `dots` has a row for each centre. A member that shares nothing with any gets NO_ID. */
KERNEL(GROUP)
assign(__global const uint *dots, uint pitch, uint count, __global const float *inverse_norms,
       uint cluster_count, __global uint *clusters, __global uint *moves)
{
    size_t member = get_global_id(0);
    if (member >= count)
        return;
    uint best = NO_ID;
    float best_score = 0;
    for (size_t cluster = 0; cluster < cluster_count; cluster++) {
        float score = (float)dots[cluster * pitch + member] * inverse_norms[cluster];
        best = score > best_score ? cluster : best;
        best_score = max(best_score, score);
    }
    if (best != clusters[member])
        atomic_inc(moves);
    clusters[member] = best;
}
