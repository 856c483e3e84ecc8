/* Grows one triangulated maximally filtered graph over many nodes. Each insertion depends on the
 * last, so a single group does them all, many in a launch.
 *
 * Every face keeps its best node and that node's gain. Once the node is placed elsewhere, the gain
 * is still an upper bound, so the group scans the face again only when it comes to the top. Between
 * launches the whole device can scan all such faces, which changes the time and not the graph.
 *
 * Ties go to the oldest face, and then to the first node. */
#include "kernels/base/common.h"
#include "kernels/graph/abi.h"

#define MOST_STRIPS (GRAPH_SIDE(MAX_GRAPH_NODES) / STRIP)
#define MOST_BLOCKS (FACES_MADE(MAX_GRAPH_NODES) / GRAPH_GROUP + 1)

/* A merit is a gain made positive; 0 is no gain at all. Of equal merits the first item wins. */
#define MERIT_OF_ZERO (3 * MAX_WEIGHT + 1)
#define BID(merit, item) ((ulong)(merit) << 32 | ~(uint)(item))
#define BID_MERIT(bid) ((uint)((bid) >> 32))
#define BID_ITEM(bid) (~(uint)(bid))

/* What the group does next: it gives `face` a new merit, which is 0 unless it is to be scanned. */
typedef struct {
    uint face;
    uint scans;
    uint corners[3];
} Turn;

#define IS_OUTSIDE(outside, node) ((outside)[(node) / STRIP] >> (node) % STRIP & 1)

/* The greatest value in the group, valid in work-item 0. All work-items call it. */
static inline ulong group_max(ulong value, __local ulong *scratch)
{
    uint lane = get_local_id(0);
    scratch[lane] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < 16) {
        for (uint other = 1; other < GRAPH_GROUP / 16; other++)
            value = max(value, scratch[lane + 16 * other]);
        scratch[GRAPH_GROUP + lane] = value;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane == 0)
        for (uint other = 1; other < 16; other++)
            value = max(value, scratch[GRAPH_GROUP + other]);
    return value;
}

/* This work-item's best bid for a face, over its strips of the corners' three rows. `outside` has
 * a bit for each node that is still to be placed. */
static inline ulong scan_face(__global const int16 *weights, uint strip_count,
                              __local const ushort *outside, __local const uint *corners)
{
    const int16 places = (int16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    __global const int16 *a = weights + (size_t)corners[0] * strip_count;
    __global const int16 *b = weights + (size_t)corners[1] * strip_count;
    __global const int16 *c = weights + (size_t)corners[2] * strip_count;
    ulong best = 0;
    for (uint strip = get_local_id(0); strip < strip_count; strip += GRAPH_GROUP) {
        int bits = outside[strip];
        if (bits == 0)
            continue;
        int16 merits = a[strip] + b[strip] + c[strip] + MERIT_OF_ZERO;
        int16 keys = (merits << 4 | (15 - places)) & -((int16)bits >> places & 1);
        int8 eight = max(keys.lo, keys.hi);
        int4 four = max(eight.lo, eight.hi);
        int key = max(max(four.x, four.y), max(four.z, four.w));
        best = max(best, BID(key >> 4, strip * STRIP + 15 - (key & 15)));
    }
    return best;
}

static inline void insert_node(Face base, uint placed, __global Face *faces, __global uint *links)
{
    for (uint corner = 0; corner < 3; corner++) {
        uint own = base.corners[corner];
        __global Face *made = &faces[FACES_MADE(placed) + corner];
        for (uint i = 0; i < 3; i++)
            made->corners[i] = i == corner ? base.node : base.corners[i];
        links[3 * placed - 6 + corner] = LINK(min(own, base.node), max(own, base.node));
    }
}

/* New faces come first. Then the top face takes its node, or is scanned if that node is gone. */
static inline void choose_turn(uint top, uint node_count, Growth *growth, __global Face *faces,
                               __local ushort *outside, __global uint *links, __local Turn *turn)
{
    turn->scans = false;
    if (growth->placed == node_count)
        return;
    bool is_new = growth->scanned < FACES_MADE(growth->placed);
    turn->face = is_new ? growth->scanned++ : top;
    Face face = faces[turn->face];
    if (is_new || !IS_OUTSIDE(outside, face.node)) {
        growth->rescans += !is_new;
        turn->scans = true;
        for (uint i = 0; i < 3; i++)
            turn->corners[i] = face.corners[i];
    } else {
        outside[face.node / STRIP] &= ~(1 << face.node % STRIP);
        insert_node(face, growth->placed++, faces, links);
    }
}

/* The best bid of each block of GRAPH_GROUP faces. */
KERNEL(GRAPH_GROUP) rank_blocks(__global const uint *merits, __global ulong *blocks)
{
    __local ulong scratch[GRAPH_GROUP + 16];
    ulong bid = group_max(BID(merits[get_global_id(0)], get_global_id(0)), scratch);
    if (get_local_id(0) == 0)
        blocks[get_group_id(0)] = bid;
}

/* Takes `turn_count` turns, and leaves its state for the next launch. `merits` has a uint a face,
 * at first 0. `first_blocks` come from rank_blocks. */
KERNEL(GRAPH_GROUP)
grow(__global const int16 *weights, uint node_count, uint turn_count, __global Growth *saved_growth,
     __global ushort *saved_outside, __global const ulong *first_blocks, __global Face *faces,
     __global uint *merits, __global uint *links)
{
    __local ushort outside[MOST_STRIPS];
    __local ulong blocks[MOST_BLOCKS], scratch[GRAPH_GROUP + 16];
    __local Turn turn;
    uint lane = get_local_id(0), strip_count = GRAPH_SIDE(node_count) / STRIP;
    uint block_count = FACES_MADE(node_count) / GRAPH_GROUP + 1;
    Growth growth = *saved_growth; /* work-item 0's is the one that counts */
    for (uint strip = lane; strip < strip_count; strip += GRAPH_GROUP)
        outside[strip] = saved_outside[strip];
    for (uint block = lane; block < block_count; block += GRAPH_GROUP)
        blocks[block] = first_blocks[block];
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

    for (uint done = 0; done < turn_count; done++) {
        ulong bid = 0;
        for (uint block = lane; block < block_count; block += GRAPH_GROUP)
            bid = max(bid, blocks[block]);
        bid = group_max(bid, scratch);
        if (lane == 0)
            choose_turn(BID_ITEM(bid), node_count, &growth, faces, outside, links, &turn);
        barrier(CLK_LOCAL_MEM_FENCE);

        uint face = turn.face, neighbour = face / GRAPH_GROUP * GRAPH_GROUP + lane;
        ulong rival = neighbour == face ? 0 : BID(merits[neighbour], neighbour);
        bid = turn.scans ? scan_face(weights, strip_count, outside, turn.corners) : 0;
        bid = group_max(bid, scratch);
        if (lane == 0) {
            faces[face].node = BID_ITEM(bid);
            merits[face] = BID_MERIT(bid);
            rival = max(rival, BID(BID_MERIT(bid), face));
        }
        rival = group_max(rival, scratch);
        if (lane == 0)
            blocks[face / GRAPH_GROUP] = rival;
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    }

    for (uint strip = lane; strip < strip_count; strip += GRAPH_GROUP)
        saved_outside[strip] = outside[strip];
    if (lane == 0)
        *saved_growth = growth;
}

/* Lists the faces whose node is gone. */
KERNEL(GRAPH_GROUP)
list_stale(__global const Face *faces, __global const uint *merits, __global const ushort *outside,
           __global uint *count, __global uint *stale)
{
    uint face = get_global_id(0);
    if (merits[face] > 0 && !IS_OUTSIDE(outside, faces[face].node))
        stale[atomic_inc(count)] = face;
}

/* A group for each stale face. */
KERNEL(GRAPH_GROUP)
rescan(__global const int16 *weights, uint strip_count, __global const ushort *saved_outside,
       __global const uint *stale, __global Face *faces, __global uint *merits)
{
    __local ushort outside[MOST_STRIPS];
    __local ulong scratch[GRAPH_GROUP + 16];
    __local uint corners[3];
    uint lane = get_local_id(0), face = stale[get_group_id(0)];
    for (uint strip = lane; strip < strip_count; strip += GRAPH_GROUP)
        outside[strip] = saved_outside[strip];
    if (lane < 3)
        corners[lane] = faces[face].corners[lane];
    barrier(CLK_LOCAL_MEM_FENCE);
    ulong bid = group_max(scan_face(weights, strip_count, outside, corners), scratch);
    if (lane == 0) {
        faces[face].node = BID_ITEM(bid);
        merits[face] = BID_MERIT(bid);
    }
}
