/* Slow, obvious parsers. Scores are a symmetric square of `length` rows; each parser returns its
 * links as LINK(left, right) in rising order, in a GArray of uint32_t. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint32_t length;
    int32_t *scores;
} Square;

GArray *reference_mst(Square square);
GArray *reference_planar(Square square);
GArray *reference_tmfg(Square square);

/* The best total over every set of links that is a spanning tree, by trying them all. */
int64_t reference_best_tree_total(Square square, bool may_cross);

void sort_links(GArray *links);
