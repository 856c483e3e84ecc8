/* The matrix of words and contexts, and its singular vectors, the slow way. */
#pragma once

#include <stdint.h>

#include "daemon/base/batch.h"

/* Dense, by rows: `rows` words by three blocks of `contexts`. `ranks` has one for each token. */
double *reference_context_matrix(const Batch *batch, const uint32_t *ranks, uint32_t words,
                                 uint32_t window, uint32_t rows, uint32_t contexts);

/* The first `count` left singular vectors as rows, each as long as its singular value. */
double *reference_singular_vectors(const double *matrix, uint32_t rows, uint32_t columns,
                                   uint32_t count);
