#include "daemon/learn/similar/product.h"
#include "tests/support/device_fixture.h"

DEVICE_SUITE(product);

static PackedMatrix *random_matrix(CellKind kind, uint32_t rows, uint32_t bytes, uint8_t **plain)
{
    PackedMatrix *matrix =
        packed_matrix_new(test_task, kind, rows, kind == CELLS_BITS ? 8 * bytes : bytes);
    assert_task_ok();
    g_autofree uint8_t *packed = g_malloc0(buffer_size(matrix->cells));
    *plain = g_malloc((size_t)rows * bytes);
    for (uint32_t row = 0; row < rows; row++)
        for (uint32_t i = 0; i < bytes; i++)
            packed[packed_byte(matrix->steps, row, i)] = (*plain)[row * bytes + i] =
                random_below(256);
    buffer_write(test_task, matrix->cells, 0, buffer_size(matrix->cells), packed);
    return matrix;
}

static void check_product(CellKind kind, uint32_t first, uint32_t rows, uint32_t columns,
                          uint32_t bytes, uint32_t passes)
{
    g_autofree uint8_t *a = NULL, *b = NULL;
    g_autoptr(PackedMatrix) left = random_matrix(kind, first + rows, bytes, &a);
    g_autoptr(PackedMatrix) right = random_matrix(kind, columns, bytes, &b);
    size_t size = (size_t)packed_rows(rows) * right->rows * sizeof(uint32_t);
    g_autoptr(Buffer) buffer = buffer_new(test_task, size);
    for (uint32_t pass = 0; pass < passes; pass++)
        product_multiply(test_task, left, first, rows, right, pass > 0, buffer);
    g_autofree uint32_t *dots = buffer_download(test_task, buffer, size);
    assert_task_ok();

    for (uint32_t i = 0; i < rows; i++) {
        for (uint32_t j = 0; j < columns; j++) {
            uint32_t dot = 0;
            for (uint32_t k = 0; k < bytes; k++) {
                uint32_t x = a[(first + i) * bytes + k], y = b[j * bytes + k];
                dot += kind == CELLS_BITS ? (uint32_t)__builtin_popcount(x & y) : x * y;
            }
            if (dots[i * right->rows + j] != passes * dot)
                cr_assert_fail("dot %u, %u is %u, not %u", i, j, dots[i * right->rows + j],
                               passes * dot);
        }
    }
}

static void check_kind(CellKind kind)
{
    check_product(kind, 0, 70, 3, 5, 1);
    if (test_size(1, 0)) {
        check_product(kind, 128, 2300, 260, 40, 2); /* more than one band of rows */
        check_product(kind, 0, 130, 200, 700, 1);
    }
}

Test(product, portable_kernels_agree_with_plain_loops)
{
    product_forbid_tensor_units(true);
    check_kind(CELLS_BYTES);
    check_kind(CELLS_BITS);
}

Test(product, tensor_units_agree_with_plain_loops)
{
    uint32_t architecture = device_info(test_task->device)->nvidia_architecture;
    if (architecture < 80 || architecture >= 100)
        cr_skip_test("the device has no tensor units for both kinds");
    cr_assert(product_uses_tensor_units(test_task, CELLS_BYTES));
    cr_assert(product_uses_tensor_units(test_task, CELLS_BITS));
    check_kind(CELLS_BYTES);
    check_kind(CELLS_BITS);
}
