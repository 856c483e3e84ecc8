/* The leading singular vectors of a sparse matrix, by a randomised SVD.
 *
 * Random columns are multiplied by the matrix and its transpose in turns, and made orthonormal
 * after each product. They soon span nearly the same space as the leading singular vectors. Within
 * that small space the problem is a dense one, which the host solves. */
#pragma once

#include "daemon/device/launch.h"

typedef struct {
    uint32_t row_count, column_count, entry_count;
    uint32_t *host_starts;
    Buffer *starts;  /* row_count + 1 offsets into the other two */
    Buffer *columns; /* uints, rising within a row */
    Buffer *values;  /* floats */
} SparseMatrix;

/* The bits that a key needs for its column. */
static inline uint32_t column_bits(uint32_t column_count)
{
    return g_bit_storage(column_count);
}

/* From entries in any order. Each key is a ulong, the row above column_bits of the column, and they
 * are distinct. It sorts both buffers, and takes a reference to the values. */
SparseMatrix *sparse_matrix_new(Task *task, uint32_t row_count, uint32_t column_count, Buffer *keys,
                                Buffer *values, uint32_t entry_count);
void sparse_matrix_free(SparseMatrix *matrix);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SparseMatrix, sparse_matrix_free)

/* Row by row on the host (g_free it): the first `count` left singular vectors as columns, each
 * times its singular value to that power. Past the matrix's rank they are zero. */
float *singular_vectors(Task *task, const SparseMatrix *matrix, uint32_t count, double power);
