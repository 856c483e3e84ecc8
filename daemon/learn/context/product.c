#include "daemon/learn/context/product.h"

#include <string.h>

#include "daemon/device/tensor_path.h"

static const struct {
    const char *names[2]; /* plain, and for a transposed left operand */
    uint32_t tile, work_items;
} kernels[] = {
    [BY_VECTORS] = {{"context/product.by_vectors", "context/product.transposed_by_vectors"},
                    VECTOR_TILE,
                    1},
    [BY_GROUPS] = {{"context/product.by_groups", "context/product.transposed_by_groups"},
                   GROUP_TILE,
                   256},
    [BY_TENSOR_UNITS] = {{"context/product_ptx.by_tensor_units",
                          "context/product_ptx.transposed_by_tensor_units"},
                         GROUP_TILE,
                         256},
};

void matrix_product(Task *task, ProductMethod method, Product product)
{
    uint32_t tile = kernels[method].tile, parts = MAX(product.parts, 1);
    size_t tiles =
        (size_t)((product.rows + tile - 1) / tile) * ((product.columns + tile - 1) / tile);
    launch(task, kernels[method].names[product.is_left_transposed],
           tiles * parts * kernels[method].work_items, product.left.cells, product.left.stride,
           product.right.cells, product.right.stride, product.rows, product.columns,
           product.depth / parts, product.finish, product.gate, product.result.cells,
           product.result.stride);
}

/* Whether the tensor units agree with the portable kernel. Small integers lose nothing by rounding,
 * so the two must give the same bits. */
static bool self_test(Task *task, bool is_left_transposed)
{
    enum { SIDE = GROUP_TILE + SIDE_MULTIPLE, CELLS = SIDE * SIDE, SIZE = CELLS * sizeof(float) };
    g_autofree float *cells = g_new(float, CELLS);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (uint32_t i = 0; i < CELLS; i++)
        cells[i] = (float)g_rand_int_range(random, 1, 100);
    g_autoptr(Buffer) operand = buffer_from(task, cells, SIZE);
    g_autoptr(Buffer) result = buffer_new(task, SIZE);
    Product product = {.left = {operand, SIDE},
                       .right = {operand, SIDE},
                       .result = {result, SIDE},
                       .is_left_transposed = is_left_transposed,
                       .rows = SIDE,
                       .columns = SIDE,
                       .depth = SIDE};
    matrix_product(task, BY_GROUPS, product);
    g_autofree void *expected = buffer_download(task, result, SIZE);
    buffer_fill(task, result, 0, SIZE, 0);
    matrix_product(task, BY_TENSOR_UNITS, product);
    g_autofree void *actual = buffer_download(task, result, SIZE);
    return memcmp(expected, actual, SIZE) == 0;
}

static bool agrees(Task *task, unsigned variant G_GNUC_UNUSED)
{
    return self_test(task, false) && self_test(task, true);
}

ProductMethod matrix_product_method(Task *task)
{
    const TensorPath path = {.kernel = kernels[BY_TENSOR_UNITS].names[0], .agrees = agrees};
    if (!device_info(task->device)->is_gpu)
        return BY_VECTORS;
    return tensor_path_is_best(task, &path) ? BY_TENSOR_UNITS : BY_GROUPS;
}
