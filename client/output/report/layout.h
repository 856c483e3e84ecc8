/* Places a small graph's nodes in a rectangle. The same graph always gets the same places. */
#pragma once

#include <stddef.h>

typedef struct {
    double x, y;
} Point;

typedef struct {
    size_t source, target;
    double strength; /* from 0 to 1: a stronger edge is drawn shorter */
} Edge;

/* A point for each node, between (0, 0) and `corner`, and about `spacing` apart. g_free it. */
Point *layout_graph(size_t node_count, const Edge *edges, size_t edge_count, Point corner,
                    double spacing);
