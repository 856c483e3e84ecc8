/* Sets up the first tetrahedron, and launches the kernel that grows the graph from it. */
#include "daemon/learn/graph/tmfg.h"

/* Once the growing group has rescanned one face for every NODES_A_RESCAN nodes, the whole device
 * rescans all that are stale. */
enum { MOST_TURNS_A_LAUNCH = 512, NODES_A_RESCAN = 64 };

/* The nodes with the greatest sums of weights: four, or all there are. Returns how many. */
static uint32_t find_corners(Task *task, const Buffer *weights, uint32_t node_count,
                             uint32_t corners[4])
{
    g_autoptr(Buffer) device_sums = buffer_new(task, node_count * sizeof(int64_t));
    launch(task, "graph/weights.sum_rows", (size_t)node_count * GRAPH_GROUP, weights, node_count,
           device_sums);
    g_autofree int64_t *sums = buffer_download(task, device_sums, node_count * sizeof *sums);
    uint32_t count = MIN(node_count, 4);
    for (uint32_t corner = 0; corner < count; corner++) {
        uint32_t best = 0;
        for (uint32_t node = 1; node < node_count; node++)
            best = sums[node] > sums[best] ? node : best;
        corners[corner] = best;
        sums[best] = INT64_MIN;
    }
    return count;
}

static Buffer *nodes_outside(Task *task, uint32_t node_count, const uint32_t corners[4])
{
    uint32_t strip_count = GRAPH_SIDE(node_count) / STRIP;
    g_autofree uint16_t *bits = g_new0(uint16_t, strip_count);
    for (uint32_t node = 0; node < node_count; node++)
        bits[node / STRIP] |= 1U << node % STRIP;
    for (uint32_t corner = 0; corner < 4; corner++)
        bits[corners[corner] / STRIP] &= ~(1U << corners[corner] % STRIP);
    return buffer_from(task, bits, strip_count * sizeof *bits);
}

static Buffer *first_faces(Task *task, uint32_t node_count, const uint32_t corners[4])
{
    Face faces[4] = {0};
    for (uint32_t face = 0; face < 4; face++)
        for (uint32_t i = 0; i < 3; i++)
            faces[face].corners[i] = corners[(face + i) % 4];
    Buffer *buffer = buffer_zeroed(task, FACES_MADE(node_count) * sizeof(Face));
    buffer_write(task, buffer, 0, sizeof faces, faces);
    return buffer;
}

static void rescan_stale_faces(Task *task, const Buffer *weights, uint32_t node_count,
                               const Buffer *outside, Buffer *faces, Buffer *merits)
{
    g_autoptr(Buffer) count = buffer_zeroed(task, sizeof(uint32_t));
    g_autoptr(Buffer) stale = buffer_new(task, buffer_size(merits));
    launch(task, "graph/tmfg.list_stale", FACES_MADE(node_count), faces, merits, outside, count,
           stale);
    launch(task, "graph/tmfg.rescan", (size_t)buffer_uint(task, count, 0) * GRAPH_GROUP, weights,
           GRAPH_SIDE(node_count) / STRIP, outside, stale, faces, merits);
}

static void grow(Task *task, const Buffer *weights, uint32_t node_count, const uint32_t corners[4],
                 Buffer *links)
{
    Growth growth = {.placed = 4};
    size_t block_count = FACES_MADE(node_count) / GRAPH_GROUP + 1;
    g_autoptr(Buffer) device_growth = buffer_from(task, &growth, sizeof growth);
    g_autoptr(Buffer) outside = nodes_outside(task, node_count, corners);
    g_autoptr(Buffer) faces = first_faces(task, node_count, corners);
    g_autoptr(Buffer) blocks = buffer_new(task, block_count * sizeof(uint64_t));
    g_autoptr(Buffer) merits = buffer_zeroed(task, block_count * GRAPH_GROUP * sizeof(uint32_t));

    uint32_t rescans_before = 0;
    while (growth.placed < node_count && task_step(task, "graph", growth.placed, node_count)) {
        if (growth.rescans - rescans_before > node_count / NODES_A_RESCAN) {
            rescan_stale_faces(task, weights, node_count, outside, faces, merits);
            rescans_before = growth.rescans;
        }
        /* A node takes at least four turns: its own, and one for each face that it makes. */
        uint32_t turn_count = MIN(4 * (node_count - growth.placed), MOST_TURNS_A_LAUNCH);
        launch(task, "graph/tmfg.rank_blocks", block_count * GRAPH_GROUP, merits, blocks);
        launch(task, "graph/tmfg.grow", GRAPH_GROUP, weights, node_count, turn_count, device_growth,
               outside, blocks, faces, merits, links);
        buffer_read(task, device_growth, 0, sizeof growth, &growth);
    }
}

Buffer *tmfg_build(Task *task, const Buffer *weights, uint32_t node_count)
{
    uint32_t corners[4], first_links[6], count = 0;
    uint32_t corner_count = find_corners(task, weights, node_count, corners);
    for (uint32_t second = 1; second < corner_count; second++)
        for (uint32_t first = 0; first < second; first++)
            first_links[count++] =
                LINK(MIN(corners[first], corners[second]), MAX(corners[first], corners[second]));

    g_autoptr(Buffer) links = buffer_new(task, tmfg_link_count(node_count) * sizeof(uint32_t));
    buffer_write(task, links, 0, count * sizeof *first_links, first_links);
    if (node_count > 4)
        grow(task, weights, node_count, corners, links);
    return task_ok(task) ? g_steal_pointer(&links) : NULL;
}
