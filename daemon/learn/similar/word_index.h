/* What `similar` searches: the words' vectors, ranks and counts at one moment.
 *
 * Making it takes a pass over all the sections, so it is kept until the text has grown by 1%. The
 * vector of the word that is asked about is always made from today's sections. */
#pragma once

#include "daemon/learn/similar/neighbours.h"

typedef struct {
    uint64_t least_count; /* of a candidate */
    double threshold;
    uint32_t offset, limit;
} SimilarQuery;

/* As neighbours_of_vector, among the words. */
GArray *model_similar_words(Task *task, Model *model, uint32_t word, SimilarQuery query,
                            uint32_t *total);
