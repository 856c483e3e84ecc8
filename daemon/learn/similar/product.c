/* Picks and launches the kernel for a product of packed matrices. */
#include "daemon/learn/similar/product.h"

#include <string.h>

#include "daemon/device/tensor_path.h"

enum { GROUP = 256 };

typedef struct {
    const char *name;
    uint32_t height, width; /* of a group's tile */
} ProductKernel;

static const ProductKernel portable_kernels[] = {
    [CELLS_BYTES] = {"similar/product.bytes", 128, 128},
    [CELLS_BITS] = {"similar/product.bits", 64, 64},
};
static const ProductKernel tensor_kernels[] = {
    [CELLS_BYTES] = {"similar/product_ptx.bytes", 256, 128},
    [CELLS_BITS] = {"similar/product_ptx.bits", 256, 128},
};

static bool tensor_units_forbidden;

static size_t matrix_bytes(const PackedMatrix *matrix)
{
    return (size_t)matrix->rows * matrix->steps * STEP_WORDS * sizeof(uint32_t);
}

PackedMatrix *packed_matrix_new(Task *task, CellKind kind, uint32_t rows, uint32_t columns)
{
    uint64_t per_run = (uint64_t)PACKED_STEP_MULTIPLE * STEP_WORDS * (kind == CELLS_BITS ? 32 : 4);
    g_autoptr(PackedMatrix) matrix = g_new0(PackedMatrix, 1);
    matrix->kind = kind;
    matrix->rows = packed_rows(rows);
    matrix->steps = (MAX(columns, 1) + per_run - 1) / per_run * PACKED_STEP_MULTIPLE;
    matrix->cells = buffer_zeroed(task, matrix_bytes(matrix));
    return task_ok(task) ? g_steal_pointer(&matrix) : NULL;
}

void packed_matrix_free(PackedMatrix *matrix)
{
    if (matrix)
        buffer_free(matrix->cells);
    g_free(matrix);
}

/* A CPU takes some tenths of a second between steps, and a GPU less. Every core gets a tile. */
static size_t tiles_a_step(const Task *task, const ProductKernel *kernel, const PackedMatrix *left)
{
    enum { CPU_WORK_A_CORE = 1 << 24 };
    static const size_t GPU_WORK_A_UNIT = (size_t)1 << 31;
    const DeviceInfo *info = device_info(task->device);
    size_t tile_work = (size_t)kernel->height * kernel->width * left->steps;
    return info->compute_units *
           MAX((info->is_gpu ? GPU_WORK_A_UNIT : CPU_WORK_A_CORE) / tile_work, 1);
}

static void multiply_with(Task *task, const ProductKernel *kernel, const PackedMatrix *left,
                          uint32_t first_row, uint32_t rows, const PackedMatrix *right,
                          bool accumulate, Buffer *dots)
{
    size_t tiles =
        (size_t)((rows + kernel->height - 1) / kernel->height) * (right->rows / kernel->width);
    size_t part = tiles_a_step(task, kernel, left);
    for (size_t first = 0; first < tiles; first += part) {
        if (first > 0 && !task_step(task, "products", first, tiles))
            return;
        launch(task, kernel->name, MIN(part, tiles - first) * GROUP, left->cells, right->cells,
               left->steps, first_row, rows, right->rows, (uint32_t)first, accumulate, dots);
    }
}

/* Whether the tensor units agree with the portable kernel on a random matrix. */
static bool agrees(Task *task, unsigned variant)
{
    CellKind kind = variant;
    enum { ROWS = 4 * PACKED_ROW_MULTIPLE, BYTES = 256, RESULT_ROWS = ROWS - PACKED_ROW_MULTIPLE };
    g_autoptr(PackedMatrix) matrix =
        packed_matrix_new(task, kind, ROWS, kind == CELLS_BITS ? BYTES * 8 : BYTES);
    if (!matrix)
        return false;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autofree uint32_t *cells = g_malloc(matrix_bytes(matrix));
    for (size_t i = 0; i < matrix_bytes(matrix) / sizeof *cells; i++)
        cells[i] = g_rand_int(random);
    buffer_write(task, matrix->cells, 0, matrix_bytes(matrix), cells);

    size_t size = (size_t)RESULT_ROWS * ROWS * sizeof(uint32_t);
    g_autoptr(Buffer) portable = buffer_zeroed(task, size);
    g_autoptr(Buffer) tensor = buffer_zeroed(task, size);
    for (int pass = 0; pass < 2; pass++) {
        multiply_with(task, &portable_kernels[kind], matrix, PACKED_ROW_MULTIPLE, RESULT_ROWS,
                      matrix, pass > 0, portable);
        multiply_with(task, &tensor_kernels[kind], matrix, PACKED_ROW_MULTIPLE, RESULT_ROWS, matrix,
                      pass > 0, tensor);
    }
    g_autofree void *expected = buffer_download(task, portable, size);
    g_autofree void *actual = buffer_download(task, tensor, size);
    return memcmp(expected, actual, size) == 0;
}

/* A few hundred tiles, each deep enough that the products outweigh the writing of the result. */
static void trial(Task *task, unsigned variant, bool by_tensor_units)
{
    enum { ROWS = 2048, BYTES = 4096 };
    CellKind kind = variant;
    g_autoptr(PackedMatrix) matrix =
        packed_matrix_new(task, kind, ROWS, kind == CELLS_BITS ? BYTES * 8 : BYTES);
    g_autoptr(Buffer) dots = buffer_new(task, (size_t)ROWS * ROWS * sizeof(uint32_t));
    const ProductKernel *kernels = by_tensor_units ? tensor_kernels : portable_kernels;
    if (!matrix)
        return;
    /* The portable kernel would skip zeros. */
    buffer_fill(task, matrix->cells, 0, matrix_bytes(matrix), 1);
    multiply_with(task, &kernels[kind], matrix, 0, ROWS, matrix, false, dots);
}

bool product_uses_tensor_units(Task *task, CellKind kind)
{
    const TensorPath path = {tensor_kernels[kind].name, kind, agrees, trial};
    return !tensor_units_forbidden && tensor_path_is_best(task, &path);
}

void product_forbid_tensor_units(bool forbidden)
{
    tensor_units_forbidden = forbidden;
}

void product_multiply(Task *task, const PackedMatrix *left, uint32_t first_row, uint32_t row_count,
                      const PackedMatrix *right, bool accumulate, Buffer *dots)
{
    if (!task_ok(task))
        return;
    const ProductKernel *kernels =
        product_uses_tensor_units(task, left->kind) ? tensor_kernels : portable_kernels;
    multiply_with(task, &kernels[left->kind], left, first_row, packed_rows(row_count), right,
                  accumulate, dots);
}
