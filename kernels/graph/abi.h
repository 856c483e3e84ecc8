/* What the graph kernels and their launcher agree on. */
#pragma once

#include "kernels/base/abi.h"

#define MAX_GRAPH_NODES 50000u
#define GRAPH_GROUP 256u

/* Weights are ints within +-MAX_WEIGHT, in a square whose side is padded to whole strips. */
#define MAX_WEIGHT (1 << 24)
#define STRIP 16u
#define GRAPH_SIDE(node_count) (((node_count) + STRIP - 1) / STRIP * STRIP)

/* Faces are numbered as they are made, those that were split since included. */
#define FACES_MADE(placed) (3 * (placed)-8)

typedef struct {
    uint corners[3];
    uint node; /* the best one to put into it, of those outside when it was last scanned */
} Face;

typedef struct {
    uint placed;  /* nodes */
    uint scanned; /* faces from this one on have no gain yet */
    uint rescans; /* turns spent on faces whose node was gone */
} Growth;
