/* Cosine k-means: each member joins the cluster whose mean direction is nearest to its own. */
#pragma once

#include "daemon/learn/similar/vectors.h"

typedef struct {
    uint32_t count, cluster_count;
    const uint32_t *symbols;     /* the most important first */
    const uint32_t *importances; /* each member's weight, from 1 to MOST_IMPORTANCE */
    uint32_t *clusters;          /* below cluster_count, or NO_ID */
} Members;

enum { MOST_IMPORTANCE = 32767 };

/* Gives each cluster one of the leading members, and the others NO_ID. One by one, it takes the
 * member that brings the others nearest to a seed. Clusters stay empty once nothing is gained. */
void means_seed(Task *task, const ConnectorVectors *vectors, Members *members);

/* Moves the members until none moves, or `most_sweeps` times, looking only at these connectors. */
void means_refine(Task *task, const ConnectorVectors *vectors, const GArray *connectors,
                  uint32_t most_sweeps, Members *members);
