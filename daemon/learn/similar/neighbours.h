/* The nearest vectors by cosine: of one symbol, or of every symbol of an index. Equal cosines keep
 * the candidates' order. A cosine of 0 makes no neighbour, and nothing is its own. */
#pragma once

#include "daemon/learn/similar/cosine_index.h"

typedef struct {
    uint32_t id;     /* a symbol or a place, as each function says */
    uint32_t cosine; /* in millionths */
} Neighbour;

/* A symbol's vector, which may be newer than those that it is compared with. */
typedef struct {
    uint32_t symbol;
    const ConnectorVectors *vectors;
    uint32_t row;
} Probe;

/* The symbols among `count` candidates (uints) that reach the threshold, best first: a page of
 * Neighbour, and in *total how many there are. */
GArray *neighbours_of_vector(Task *task, const ConnectorVectors *vectors, Probe probe,
                             const Buffer *candidates, uint32_t count, double threshold,
                             uint32_t offset, uint32_t limit, uint32_t *total);

typedef struct {
    GArray *starts;     /* uint32_t: an offset for each place answered, and the end */
    GArray *neighbours; /* Neighbour, with places for ids; each list best first */
} NeighbourLists;

/* For `count` places from `first`, the best `top` (UINT32_MAX for all) that reach the threshold.
 * It stops early after the place that brings the neighbours to `enough`. */
NeighbourLists *neighbours_of_places(Task *task, const CosineIndex *index, uint32_t first,
                                     uint32_t count, uint32_t top, double threshold,
                                     uint32_t enough);
void neighbour_lists_free(NeighbourLists *lists);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NeighbourLists, neighbour_lists_free)

typedef struct {
    uint32_t connector;
    double share; /* of the cosine; all the shares add up to 1 */
} SharedConnector;

/* The connectors that two words share, by falling share and then by rank: a page of
 * SharedConnector, how many there are, and the words' cosine in millionths. */
GArray *shared_connectors(Task *task, const ConnectorVectors *vectors, const Ranking *ranking,
                          uint32_t word, uint32_t other, uint32_t offset, uint32_t limit,
                          uint32_t *total, uint32_t *cosine);
