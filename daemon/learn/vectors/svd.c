#include "daemon/learn/vectors/svd.h"

#include <math.h>
#include <string.h>

#include "daemon/device/primitives.h"
#include "daemon/learn/context/product.h"
#include "daemon/learn/vectors/symmetric.h"
#include "kernels/vectors/abi.h"

enum {
    SPARE_COLUMNS = 16, /* the last vectors of the space settle slowest, and are not used */
    ITERATIONS = 3,
    GRAM_PARTS = 32, /* sums of fewer rows fill a GPU, and round less */
    ROW_MULTIPLE = GRAM_PARTS * SIDE_MULTIPLE,
    ENTRIES_A_STEP_AND_UNIT = 1 << 17,
};

SparseMatrix *sparse_matrix_new(Task *task, uint32_t row_count, uint32_t column_count, Buffer *keys,
                                Buffer *values, uint32_t entry_count)
{
    if (!task_ok(task))
        return NULL;
    uint32_t bits = column_bits(column_count);
    sort_by_key(task, keys, values, entry_count, bits + g_bit_storage(row_count));
    g_autoptr(SparseMatrix) matrix = g_new(SparseMatrix, 1);
    size_t size = (row_count + (size_t)1) * sizeof(uint32_t);
    *matrix = (SparseMatrix){row_count,
                             column_count,
                             entry_count,
                             NULL,
                             buffer_new(task, size),
                             buffer_new(task, entry_count * sizeof(uint32_t)),
                             buffer_ref(values)};
    launch(task, "vectors/svd.row_starts", row_count + 1, keys, entry_count, bits, row_count,
           matrix->starts);
    launch(task, "vectors/svd.key_columns", entry_count, keys, entry_count, bits, matrix->columns);
    matrix->host_starts = buffer_download(task, matrix->starts, size);
    return task_ok(task) ? g_steal_pointer(&matrix) : NULL;
}

void sparse_matrix_free(SparseMatrix *matrix)
{
    if (!matrix)
        return;
    g_free(matrix->host_starts);
    buffer_free(matrix->starts);
    buffer_free(matrix->columns);
    buffer_free(matrix->values);
    g_free(matrix);
}

static SparseMatrix *transposed(Task *task, const SparseMatrix *matrix)
{
    uint32_t count = matrix->entry_count;
    g_autoptr(Buffer) keys = buffer_new(task, count * sizeof(uint64_t));
    g_autoptr(Buffer) values = buffer_new(task, count * sizeof(float));
    buffer_copy(task, values, 0, matrix->values, 0, count * sizeof(float));
    launch(task, "vectors/svd.transposed_keys", count, matrix->starts, matrix->row_count,
           matrix->columns, count, column_bits(matrix->row_count), keys);
    return sparse_matrix_new(task, matrix->column_count, matrix->row_count, keys, values, count);
}

/* Two dense matrices of one width, between which the work goes back and forth. */
typedef struct {
    Task *task;
    uint32_t width;
    uint32_t rows; /* that `current` holds; up to a whole ROW_MULTIPLE the rest are zero */
    Buffer *current, *next;
    uint64_t entries_done, entries_in_all;
} Space;

static uint32_t padded_rows(uint32_t rows)
{
    return (rows + ROW_MULTIPLE - 1) / ROW_MULTIPLE * ROW_MULTIPLE;
}

static size_t bytes_of(const Space *space, uint32_t rows)
{
    return (size_t)rows * space->width * sizeof(float);
}

static void move_on(Space *space, uint32_t rows)
{
    Buffer *done = space->next;
    space->next = space->current;
    space->current = done;
    space->rows = rows;
}

/* The tensor units round too much for a Gram matrix. */
static void multiply(const Space *space, Product product)
{
    bool is_gpu = device_info(space->task->device)->is_gpu;
    matrix_product(space->task, is_gpu ? BY_GROUPS : BY_VECTORS, product);
    task_step(space->task, "vectors", space->entries_done, space->entries_in_all);
}

static void multiply_by_sparse(Space *space, const SparseMatrix *matrix)
{
    Task *task = space->task;
    const uint32_t *starts = matrix->host_starts;
    uint32_t rows = matrix->row_count, chunks = space->width / CHUNK_FLOATS;
    uint64_t a_step = (uint64_t)ENTRIES_A_STEP_AND_UNIT * device_info(task->device)->compute_units;
    buffer_fill(task, space->next, bytes_of(space, rows), bytes_of(space, padded_rows(rows) - rows),
                0);
    for (uint32_t first = 0, end = 0; first < rows && task_ok(task); first = end) {
        while (end < rows && starts[end] - starts[first] < a_step)
            end++;
        launch(task, "vectors/svd.sparse_product", (size_t)(end - first) * chunks, matrix->starts,
               matrix->columns, matrix->values, first, end, space->current, chunks, space->next);
        space->entries_done += starts[end] - starts[first];
        task_step(task, "vectors", space->entries_done, space->entries_in_all);
    }
    move_on(space, rows);
}

/* The products of the columns with each other. The caller frees them. */
static double *gram_matrix(const Space *space)
{
    size_t cells = (size_t)space->width * space->width, size = GRAM_PARTS * cells * sizeof(float);
    g_autoptr(Buffer) device_parts = buffer_new(space->task, size);
    multiply(space, (Product){.left = {space->current, space->width},
                              .right = {space->current, space->width},
                              .result = {device_parts, space->width},
                              .is_left_transposed = true,
                              .rows = space->width,
                              .columns = space->width,
                              .depth = padded_rows(space->rows),
                              .parts = GRAM_PARTS});
    g_autofree float *parts = buffer_download(space->task, device_parts, size);
    double *gram = g_new0(double, cells);
    for (size_t part = 0; part < GRAM_PARTS; part++)
        for (size_t cell = 0; cell < cells; cell++)
            gram[cell] += parts[part * cells + cell];
    return gram;
}

/* Multiplies from the right by the transpose of `mix`: each of its rows makes a column. */
static void mix_columns(Space *space, const double *mix)
{
    uint32_t width = space->width;
    g_autofree float *cells = g_new(float, (size_t)width *width);
    for (uint32_t row = 0; row < width; row++)
        for (uint32_t column = 0; column < width; column++)
            cells[row * width + column] = (float)mix[column * width + row];
    g_autoptr(Buffer) right = buffer_from(space->task, cells, bytes_of(space, width));
    multiply(space, (Product){.left = {space->current, width},
                              .right = {right, width},
                              .result = {space->next, width},
                              .rows = padded_rows(space->rows),
                              .columns = width,
                              .depth = width});
    move_on(space, space->rows);
}

static void multiply_and_orthonormalise(Space *space, const SparseMatrix *matrix)
{
    multiply_by_sparse(space, matrix);
    g_autofree double *gram = gram_matrix(space);
    Symmetric problem = {gram, space->width};
    task_aside(space->task, "vectors", symmetric_to_orthonormaliser, &problem);
    mix_columns(space, gram);
}

/* With the columns Q in hand and Z = the transposed matrix times Q, Z'Z has the squared singular
 * values as its eigenvalues, and its eigenvectors turn Q into the singular vectors. */
static void rotate_to_singular_vectors(Space *space, const SparseMatrix *transpose, double power)
{
    uint32_t rows = space->rows, width = space->width;
    multiply_by_sparse(space, transpose);
    g_autofree double *gram = gram_matrix(space);
    move_on(space, rows);
    task_aside(space->task, "vectors", symmetric_to_eigenvectors, &(Symmetric){gram, width});
    for (double *row = gram; row < gram + (size_t)width * width; row += width) {
        double singular_value = row_length(row, width);
        for (uint32_t i = 0; i < width && singular_value > 0; i++)
            row[i] *= pow(singular_value, power - 1);
    }
    mix_columns(space, gram);
}

float *singular_vectors(Task *task, const SparseMatrix *matrix, uint32_t count, double power)
{
    g_autoptr(SparseMatrix) transpose = transposed(task, matrix);
    if (!transpose)
        return NULL;
    Space space = {.task = task,
                   .width = padded_side(count + SPARE_COLUMNS),
                   .entries_in_all = (2 * ITERATIONS + 2) * (uint64_t)matrix->entry_count};
    size_t size = bytes_of(&space, padded_rows(MAX(matrix->row_count, matrix->column_count)));
    g_autoptr(Buffer) one = space.current = buffer_new(task, size);
    g_autoptr(Buffer) other = space.next = buffer_new(task, size);
    uint64_t cells = (uint64_t)matrix->column_count * space.width;
    launch(task, "vectors/svd.random_signs", cells, cells, space.current);

    multiply_and_orthonormalise(&space, matrix);
    for (int iteration = 0; iteration < ITERATIONS; iteration++) {
        multiply_and_orthonormalise(&space, transpose);
        multiply_and_orthonormalise(&space, matrix);
    }
    rotate_to_singular_vectors(&space, transpose, power);
    if (!task_ok(task))
        return NULL;
    float *vectors = buffer_download(task, space.current, bytes_of(&space, matrix->row_count));
    for (size_t row = 1; row < matrix->row_count; row++)
        memmove(vectors + row * count, vectors + row * space.width, count * sizeof *vectors);
    return vectors;
}
