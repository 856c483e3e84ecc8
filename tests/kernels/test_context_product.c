#include "daemon/learn/context/product.h"
#include "tests/support/device_fixture.h"

DEVICE_SUITE(context_product);

/* Small integers, so that no method rounds. Each row has spare cells after it. */
static Buffer *random_matrix(uint32_t rows, uint32_t columns, Matrix *matrix, float **cells)
{
    size_t stride = columns + SIDE_MULTIPLE;
    *cells = g_new(float, rows *stride);
    for (size_t i = 0; i < rows * stride; i++)
        (*cells)[i] = (float)random_below(17) - 8;
    Buffer *buffer = buffer_from(test_task, *cells, rows * stride * sizeof(float));
    *matrix = (Matrix){buffer, stride};
    return buffer;
}

static float plain_sum(const Product *product, const float *left, const float *right, uint32_t row,
                       uint32_t column)
{
    uint32_t depth = product->depth / product->parts, first = row / product->rows * depth;
    size_t stride = product->left.stride, line = row % product->rows;
    float sum = 0;
    for (size_t deep = first; deep < first + depth; deep++)
        sum += left[product->is_left_transposed ? deep * stride + line : line * stride + deep] *
               right[deep * product->right.stride + column];
    return sum;
}

static void check_product(ProductMethod method, Product product)
{
    uint32_t rows = product.rows * product.parts;
    bool flips = product.is_left_transposed;
    g_autofree float *a = NULL, *b = NULL, *gates = NULL, *before = NULL;
    g_autoptr(Buffer) left = random_matrix(flips ? product.depth : product.rows,
                                           flips ? product.rows : product.depth, &product.left, &a);
    g_autoptr(Buffer) right = random_matrix(product.depth, product.columns, &product.right, &b);
    g_autoptr(Buffer) gate = random_matrix(rows, product.columns, &product.result, &gates);
    g_autoptr(Buffer) result = random_matrix(rows, product.columns, &product.result, &before);
    cr_assert(left && right);
    product.gate = gate;
    matrix_product(test_task, method, product);
    g_autofree float *actual = buffer_download(test_task, result, buffer_size(result));
    assert_task_ok();

    for (uint32_t at = 0; at < rows * product.result.stride; at++) {
        uint32_t row = at / product.result.stride, column = at % product.result.stride;
        float sum = column < product.columns ? plain_sum(&product, a, b, row, column) : 0;
        bool is_cut = (product.finish == FINISH_RECTIFY && sum < 0) ||
                      (product.finish == FINISH_GATE && gates[at] <= 0);
        float expected = column >= product.columns ? before[at] : is_cut ? 0 : sum;
        if (actual[at] != expected)
            cr_assert_fail("cell %u, %u is %g, not %g", row, column, actual[at], expected);
    }
}

static void check_method(ProductMethod method)
{
    check_product(
        method,
        (Product){.rows = 32, .columns = 32, .depth = 32, .parts = 1, .finish = FINISH_GATE});
    check_product(method, (Product){.rows = test_size(160, 32),
                                    .columns = test_size(288, 32),
                                    .depth = test_size(192, 64),
                                    .parts = 2,
                                    .is_left_transposed = true});
    if (test_size(1, 0))
        check_product(
            method,
            (Product){
                .rows = 288, .columns = 224, .depth = 96, .parts = 1, .finish = FINISH_RECTIFY});
}

Test(context_product, vector_tiles_agree_with_plain_loops)
{
    check_method(BY_VECTORS);
}

Test(context_product, group_tiles_agree_with_plain_loops)
{
    check_method(BY_GROUPS);
}

Test(context_product, tensor_units_agree_with_plain_loops)
{
    if (device_info(test_task->device)->nvidia_architecture < 80)
        cr_skip_test("the device has no tensor units");
    cr_assert_eq(matrix_product_method(test_task), BY_TENSOR_UNITS);
    check_method(BY_TENSOR_UNITS);
}
