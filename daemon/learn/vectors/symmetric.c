/* Both begin with the Cholesky factor R, of which the matrix is R'R. The inverse of R' makes the
 * columns orthonormal. Rotating R's rows in pairs until they are orthogonal, which is the one-sided
 * Jacobi method, leaves R'R as it is, and so ends in the eigenvectors. */
#include "daemon/learn/vectors/symmetric.h"

#include <glib.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* The sums were taken in floats, so a column with a smaller share of its own is rounding error. */
static const double LEAST_NEW_SHARE = 1e-5;
static const double SETTLED_COSINE = 1e-6;
enum { MOST_SWEEPS = 30, SUMS = 4 };

/* Several sums at once, which the compiler may not make of one. The side is a multiple of SUMS. */
static double dot(const double *one, const double *other, uint32_t side)
{
    double sums[SUMS] = {0};
    for (uint32_t i = 0; i < side; i += SUMS)
        for (uint32_t sum = 0; sum < SUMS; sum++)
            sums[sum] += one[i + sum] * other[i + sum];
    return sums[0] + sums[1] + sums[2] + sums[3];
}

double row_length(const double *row, uint32_t side)
{
    return sqrt(dot(row, row, side));
}

static double *row_of(const Symmetric *matrix, uint32_t row)
{
    return matrix->cells + (size_t)row * matrix->side;
}

static void subtract(double *row, double times, const double *other, uint32_t first, uint32_t end)
{
    for (uint32_t i = first; i < end; i++)
        row[i] -= times * other[i];
}

static void scale(double *row, double times, uint32_t side)
{
    for (uint32_t i = 0; i < side; i++)
        row[i] *= times;
}

static void factorise(const Symmetric *matrix)
{
    for (uint32_t i = 0; i < matrix->side; i++) {
        double *row = row_of(matrix, i), whole = row[i];
        memset(row, 0, i * sizeof *row);
        for (uint32_t above = 0; above < i; above++)
            subtract(row, row_of(matrix, above)[i], row_of(matrix, above), i, matrix->side);
        scale(row, row[i] > LEAST_NEW_SHARE * whole ? 1 / sqrt(row[i]) : 0, matrix->side);
    }
}

void symmetric_to_orthonormaliser(void *matrix)
{
    const Symmetric *inverse = matrix;
    uint32_t side = inverse->side;
    factorise(inverse);
    g_autofree double *cells = g_memdup2(inverse->cells, (size_t)side * side * sizeof *cells);
    const Symmetric factor = {cells, side};
    for (uint32_t i = 0; i < side; i++) {
        double *row = row_of(inverse, i), pivot = row_of(&factor, i)[i];
        memset(row, 0, side * sizeof *row);
        row[i] = 1;
        for (uint32_t above = 0; above < i; above++)
            subtract(row, row_of(&factor, above)[i], row_of(inverse, above), 0, above + 1);
        scale(row, pivot > 0 ? 1 / pivot : 0, side);
    }
}

/* `squares` are the two rows' squared lengths. Returns whether they needed it. */
static bool make_orthogonal(double *restrict one, double *restrict other, double *squares[2],
                            uint32_t side)
{
    double product = dot(one, other, side);
    if (fabs(product) <= SETTLED_COSINE * sqrt(fabs(*squares[0] * *squares[1])))
        return false;
    double ratio = (*squares[1] - *squares[0]) / (2 * product);
    double tangent = copysign(1, ratio) / (fabs(ratio) + hypot(1, ratio));
    double cosine = 1 / hypot(1, tangent), sine = cosine * tangent;
    for (uint32_t i = 0; i < side; i += SUMS) {
        for (uint32_t cell = i; cell < i + SUMS; cell++) {
            double first = one[cell];
            one[cell] = cosine * first - sine * other[cell];
            other[cell] = sine * first + cosine * other[cell];
        }
    }
    *squares[0] -= tangent * product;
    *squares[1] += tangent * product;
    return true;
}

static int longest_first(const void *first, const void *second, void *side)
{
    double one = row_length(first, *(uint32_t *)side),
           other = row_length(second, *(uint32_t *)side);
    return (one < other) - (one > other);
}

void symmetric_to_eigenvectors(void *matrix)
{
    const Symmetric *rows = matrix;
    uint32_t side = rows->side;
    g_autofree double *squares = g_new(double, side);
    factorise(rows);
    bool has_moved = true;
    for (int sweep = 0; sweep < MOST_SWEEPS && has_moved; sweep++) {
        has_moved = false;
        for (uint32_t i = 0; i < side; i++)
            squares[i] = dot(row_of(rows, i), row_of(rows, i), side);
        for (uint32_t i = 0; i < side; i++)
            for (uint32_t j = i + 1; j < side; j++)
                has_moved |= make_orthogonal(row_of(rows, i), row_of(rows, j),
                                             (double *[]){&squares[i], &squares[j]}, side);
    }
    qsort_r(rows->cells, side, side * sizeof(double), longest_first, &side);
}
