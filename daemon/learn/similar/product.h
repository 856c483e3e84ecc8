/* Exact products of matrices of bytes or of bits: every row of one with every row of another.
 * NVIDIA's tensor units do the work where they are right and faster; portable kernels do the rest.
 */
#pragma once

#include "daemon/device/launch.h"
#include "kernels/similar/packed_matrix.h"

typedef enum { CELLS_BYTES, CELLS_BITS } CellKind;

/* Laid out by kernels/similar/packed_matrix.h, and padded with zeros. */
typedef struct {
    CellKind kind;
    uint32_t rows, steps; /* after padding */
    Buffer *cells;
} PackedMatrix;

static inline uint32_t packed_rows(uint32_t rows)
{
    return (rows + PACKED_ROW_MULTIPLE - 1) / PACKED_ROW_MULTIPLE * PACKED_ROW_MULTIPLE;
}

/* All zeros. */
PackedMatrix *packed_matrix_new(Task *task, CellKind kind, uint32_t rows, uint32_t columns);
void packed_matrix_free(PackedMatrix *matrix);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PackedMatrix, packed_matrix_free)

/* Sets, or with `accumulate` adds to, `dots`: packed_rows(row_count) x right->rows uints, for the
 * rows of `left` from `first_row`, a multiple of PACKED_ROW_MULTIPLE. The matrices have the same
 * kind and columns. A dot product of bytes must be below 2^24. */
void product_multiply(Task *task, const PackedMatrix *left, uint32_t first_row, uint32_t row_count,
                      const PackedMatrix *right, bool accumulate, Buffer *dots);

/* Whether tensor units multiply this kind. The first call for a device tests and times them. */
bool product_uses_tensor_units(Task *task, CellKind kind);
/* For tests and benchmarks of the portable kernels; it holds for the whole process. */
void product_forbid_tensor_units(bool forbidden);
