/* The triangulated maximally filtered graph of a square of weights. */
#pragma once

#include "daemon/device/launch.h"
#include "kernels/graph/abi.h"

static inline uint32_t tmfg_link_count(uint32_t node_count)
{
    return node_count >= 3 ? 3 * node_count - 6 : node_count / 2;
}

/* The graph's LINKs, in the order in which they were made. `weights` is a symmetric square of
 * GRAPH_SIDE(node_count) rows; its diagonal and padding are within the bounds, and have no effect.
 * There are at most MAX_GRAPH_NODES nodes. */
Buffer *tmfg_build(Task *task, const Buffer *weights, uint32_t node_count);
