/* Dense word vectors: the leading singular vectors of a matrix of words and their contexts.
 * README.md gives the method and its scores. They rest on the counts alone, so they need no
 * `learn`. */
#pragma once

#include "daemon/learn/counts/counts.h"
#include "daemon/learn/vectors/svd.h"

enum { MOST_DENSE_DIMENSIONS = 1024 };

/* A row for each of the commonest words, by rank. Its columns are three blocks of `context_count`
 * words: those within the window, the left neighbours, and the right ones. */
SparseMatrix *context_matrix(Task *task, const Counts *counts, uint32_t row_count,
                             uint32_t context_count);

/* Rows of floats of length 1, by rank, for the words seen so often. A word with no context has
 * zeros. */
GBytes *dense_vectors(Task *task, const Counts *counts, uint64_t minimum_count,
                      uint32_t dimensions);
