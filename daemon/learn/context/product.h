/* Products of float matrices, which are nearly all of the context model's work. */
#pragma once

#include "daemon/device/launch.h"
#include "kernels/context/product_abi.h"

typedef enum { BY_VECTORS, BY_GROUPS, BY_TENSOR_UNITS } ProductMethod;

/* Stored by rows; `stride` is the distance between two. */
typedef struct {
    const Buffer *cells;
    uint32_t stride;
} Matrix;

/* result = left x right. All sides are multiples of SIDE_MULTIPLE, as is depth / parts. */
typedef struct {
    Matrix left, right, result;
    bool is_left_transposed; /* it is stored as depth x rows */
    uint32_t rows, columns, depth;
    uint32_t parts;     /* if more than 1, each stretch of the depth has a result of its own */
    uint32_t finish;    /* FINISH_* */
    const Buffer *gate; /* for FINISH_GATE; laid out as the result */
} Product;

/* The method for the task's device, which is always the same one: the methods round differently.
 * Tensor units must first pass a self-test. */
ProductMethod matrix_product_method(Task *task);

void matrix_product(Task *task, ProductMethod method, Product product);

static inline uint32_t padded_side(uint32_t count)
{
    return (count + SIDE_MULTIPLE - 1) / SIDE_MULTIPLE * SIDE_MULTIPLE;
}
