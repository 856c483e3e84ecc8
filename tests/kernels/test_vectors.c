#include <math.h>

#include "daemon/learn/vectors/dense_vectors.h"
#include "tests/reference/vectors.h"
#include "tests/support/random_corpus.h"

DEVICE_SUITE(vectors);

static double *densely(const SparseMatrix *matrix)
{
    size_t size = matrix->entry_count * sizeof(uint32_t);
    g_autofree uint32_t *columns = buffer_download(test_task, matrix->columns, size);
    g_autofree float *values = buffer_download(test_task, matrix->values, size);
    double *cells = g_new0(double, matrix->row_count * matrix->column_count);
    for (uint32_t row = 0; row < matrix->row_count; row++)
        for (uint32_t at = matrix->host_starts[row]; at < matrix->host_starts[row + 1]; at++)
            cells[row * matrix->column_count + columns[at]] += values[at];
    return cells;
}

Test(vectors, the_contexts_agree_with_the_reference)
{
    g_autoptr(Batch) batch = random_batch(test_size(300, 12), 1, 12, test_size(90, 12));
    g_autoptr(Model) model = model_of_batch(batch);
    const Counts *counts = model->counts;
    uint32_t words = counts->vocabulary->word_count, rows = words - 2, contexts = words / 2;
    g_autofree uint32_t *ranks = batch_word_ids(batch, counts);
    for (uint32_t i = 0; i < batch->token_count; i++)
        ranks[i] = counts_ranking(test_task, counts)->ranks[ranks[i]];

    g_autoptr(SparseMatrix) matrix = context_matrix(test_task, counts, rows, contexts);
    assert_task_ok();
    g_autofree double *found = densely(matrix);
    g_autofree double *expected =
        reference_context_matrix(batch, ranks, words, counts->window, rows, contexts);
    cr_assert_gt(matrix->entry_count, rows);
    for (uint32_t cell = 0; cell < rows * 3 * contexts; cell++)
        cr_assert_float_eq(found[cell], expected[cell], 1e-4, "cell %u", cell);
}

/* Random cells, which shrink down the rows so that the singular values stand apart. */
static SparseMatrix *random_matrix(uint32_t rows, uint32_t columns)
{
    g_autofree uint64_t *keys = g_new(uint64_t, rows * columns);
    g_autofree float *values = g_new(float, rows *columns);
    uint32_t count = 0;
    for (uint32_t cell = rows * columns; cell-- > 0;) {
        uint32_t row = cell / columns;
        keys[count] = (uint64_t)row << column_bits(columns) | cell % columns;
        values[count] = ((float)random_below(200) - 100) / (float)(row + 1);
        count += random_below(3) > 0;
    }
    g_autoptr(Buffer) device_keys = buffer_from(test_task, keys, count * sizeof *keys);
    g_autoptr(Buffer) device_values = buffer_from(test_task, values, count * sizeof *values);
    return sparse_matrix_new(test_task, rows, columns, device_keys, device_values, count);
}

Test(vectors, the_singular_vectors_agree_with_the_reference)
{
    enum { COUNT = 4 };
    /* The small matrix has a lower rank than the space has columns. */
    uint32_t rows = test_size(150, 7), columns = test_size(1100, 9);
    g_autoptr(SparseMatrix) matrix = random_matrix(rows, columns);
    g_autofree float *found = singular_vectors(test_task, matrix, COUNT, 1);
    assert_task_ok();
    g_autofree double *cells = densely(matrix);
    g_autofree double *expected = reference_singular_vectors(cells, rows, columns, COUNT);
    for (uint32_t vector = 0; vector < COUNT; vector++) {
        double agreement = 0;
        for (uint32_t row = 0; row < rows; row++)
            agreement += found[row * COUNT + vector] * expected[vector * rows + row];
        for (uint32_t row = 0; row < rows; row++)
            cr_assert_float_eq(found[row * COUNT + vector] * copysign(1, agreement),
                               expected[vector * rows + row], 1e-3 * sqrt(fabs(agreement)));
    }
}
