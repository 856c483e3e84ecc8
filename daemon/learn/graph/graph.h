/* One planar graph over a model's commonest words or its classes. A graph is host memory, and
 * belongs to the caller. */
#pragma once

#include "daemon/learn/model.h"

typedef enum { GRAPH_OF_WORDS, GRAPH_OF_CLASSES } GraphNodes;
typedef enum { GRAPH_BY_MI, GRAPH_BY_COSINE } GraphWeight;

typedef struct {
    uint32_t node_count, link_count;
    uint32_t *symbols; /* a node: commonest first, then by name */
    uint64_t *counts;  /* a node: its tokens */
    uint32_t *links;   /* LINK(node, node), in the order in which they were made */
    double *weights;   /* a link: its cosine, or its MI in bits; NAN for a pair never seen */
} Graph;

/* The graph of the `size` commonest nodes (at most MAX_GRAPH_NODES), or of all there are. */
Graph *graph_new(Task *task, Model *model, GraphNodes nodes, GraphWeight weight, uint32_t size);
void graph_free(Graph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Graph, graph_free)
