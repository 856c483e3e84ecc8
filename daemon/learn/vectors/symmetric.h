/* Small Gram matrices, on the host. They are symmetric and have no negative eigenvalue, but may
 * have any rank. LAPACK would do this too, but its usual builds start threads before main does,
 * where the daemon's signals must not reach. */
#pragma once

#include <stdint.h>

typedef struct {
    double *cells; /* by rows; both functions put their result here */
    uint32_t side;
} Symmetric;

/* These take a Symmetric, as task_aside gives it. */

/* For the Gram matrix of some columns: rows that each mix those columns into one of an orthonormal
 * set. A column that adds nothing to those before it gets a row of zeros. */
void symmetric_to_orthonormaliser(void *matrix);

/* The eigenvectors as rows, each as long as the root of its eigenvalue, and the longest first. */
void symmetric_to_eigenvectors(void *matrix);

double row_length(const double *row, uint32_t side);
