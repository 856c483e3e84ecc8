#include "tests/reference/vectors.h"

#include <math.h>
#include <string.h>

static double positive_information(double together, double one, double other, double all)
{
    return together > 0 ? fmax(0, log(together * all / (one * other))) : 0;
}

double *reference_context_matrix(const Batch *batch, const uint32_t *ranks, uint32_t words,
                                 uint32_t window, uint32_t rows, uint32_t contexts)
{
    g_autofree double *near = g_new0(double, words *words), *next = g_new0(double, words *words);
    g_autofree double *near_totals = g_new0(double, words), *counts = g_new0(double, words);
    double near_total = 0;
    for (uint32_t sentence = 0; sentence < batch->sentence_count; sentence++) {
        uint32_t first = batch->sentence_starts[sentence];
        uint32_t end = batch->sentence_starts[sentence + 1];
        for (uint32_t i = first; i < end; i++) {
            counts[ranks[i]]++;
            for (uint32_t j = first; j < end; j++) {
                bool is_near = i != j && MAX(i, j) - MIN(i, j) <= window;
                near[ranks[i] * words + ranks[j]] += is_near;
                near_totals[ranks[i]] += is_near;
                near_total += is_near;
                next[ranks[i] * words + ranks[j]] += j == i + 1;
            }
        }
    }
    double *matrix = g_new(double, rows * 3 * contexts), tokens = batch->token_count;
    for (uint32_t word = 0; word < rows; word++) {
        for (uint32_t other = 0; other < contexts; other++) {
            double *cell = matrix + word * 3 * contexts + other;
            cell[0] = positive_information(near[word * words + other], near_totals[word],
                                           near_totals[other], near_total);
            cell[contexts] = 0.75 * positive_information(next[other * words + word], counts[word],
                                                         counts[other], tokens);
            cell[2 * contexts] = 0.75 * positive_information(next[word * words + other],
                                                             counts[word], counts[other], tokens);
        }
    }
    return matrix;
}

/* The power method on the rows' products, from which each vector is then taken out. */
double *reference_singular_vectors(const double *matrix, uint32_t rows, uint32_t columns,
                                   uint32_t count)
{
    enum { ITERATIONS = 500 };
    g_autofree double *products = g_new0(double, rows *rows), *image = g_new(double, rows);
    double *vectors = g_new(double, count *rows);
    for (uint32_t i = 0; i < rows; i++)
        for (uint32_t j = 0; j < rows; j++)
            for (uint32_t k = 0; k < columns; k++)
                products[i * rows + j] += matrix[i * columns + k] * matrix[j * columns + k];
    for (double *vector = vectors; vector < vectors + count * rows; vector += rows) {
        double eigenvalue = 0;
        for (uint32_t i = 0; i < rows; i++)
            vector[i] = sin(i + 1);
        for (int iteration = 0; iteration < ITERATIONS; iteration++) {
            memset(image, 0, rows * sizeof *image);
            for (uint32_t i = 0; i < rows; i++)
                for (uint32_t j = 0; j < rows; j++)
                    image[i] += products[i * rows + j] * vector[j];
            eigenvalue = 0;
            for (uint32_t i = 0; i < rows; i++)
                eigenvalue = hypot(eigenvalue, image[i]);
            for (uint32_t i = 0; i < rows; i++)
                vector[i] = image[i] / eigenvalue;
        }
        for (uint32_t i = 0; i < rows; i++)
            vector[i] *= sqrt(eigenvalue);
        for (uint32_t i = 0; i < rows; i++)
            for (uint32_t j = 0; j < rows; j++)
                products[i * rows + j] -= vector[i] * vector[j];
    }
    return vectors;
}
