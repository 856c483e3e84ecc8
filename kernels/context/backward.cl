/* The context model's gradients and steps, all but the products. An error is the derivative of the
 * batch's bits, the words' and the groups' together, by one number. */
#include "kernels/context/network.h"

/* The derivative of a row's bits by its own word's score. */
static inline float own_error(float bits)
{
    return exp2(-bits) - 1;
}

/* Completes the outputs' errors. The queries' hold what the candidates brought, and get the own
 * word's part. `token_groups` are the groups to predict. A work-item a row. */
KERNEL(64)
finish_errors(__global const uint *cells, __global const uint *tokens,
              __global const uint *token_groups, __global const Symbol *symbols,
              __global const float *table, uint width, __global const uint *places, uint count,
              uint rows, __global const float *outputs, __global const float *bits,
              __global float *errors)
{
    uint row = get_global_id(0);
    if (row >= rows)
        return;
    uint place = row < count ? places[row] : NO_ID;
    uint cell = place == NO_ID ? BOUNDARY_CELL : cells[PLACE_OF(place)];
    float error = own_error(bits[row]);
    errors += row * (width + CONTEXT_GROUPS);
    for (uint at = 0; at < width; at += CHUNK)
        CHUNK_AT(errors, at) += error * vector_chunk(table, width, symbols + CELL_SYMBOL(cell), at);

    float8 shares[GROUP_CHUNKS];
    group_shares(outputs, width, row, shares);
#pragma unroll
    for (uint i = 0; i < GROUP_CHUNKS; i++)
        CHUNK_AT(errors, width + i * CHUNK) = cell == BOUNDARY_CELL ? 0.0f : shares[i];
    if (cell != BOUNDARY_CELL)
        errors[width + token_groups[tokens[PLACE_OF(place)]]] -= 1;
}

/* In a row of the table's gradients, the first numbers of all chunks come first, then the second
 * ones, and so on. Neighbouring work-items then add to neighbouring cells. */
static inline uint gradient_cell(uint width, uint row, uint first, uint i)
{
    return row * width + i * (width / CHUNK) + first / CHUNK;
}

static inline void add_gradients(__global int *gradients, uint width, __global const Symbol *symbol,
                                 uint first, float8 errors)
{
    int numbers[CHUNK];
    vstore8(convert_int8(clamp(errors * GRADIENT_UNIT, -0x1p30f, 0x1p30f)), 0, numbers);
    for (uint feature = 0; feature < WORD_FEATURES; feature++)
#pragma unroll
        for (uint i = 0; i < CHUNK; i++)
            atomic_add(gradients + gradient_cell(width, symbol->rows[feature], first, i),
                       numbers[i]);
}

/* Adds to the table's gradients what each cell from `first_place` to before `end_place` brought
 * about: as a neighbour in the windows of the `count` rows, whose places are a run from `start`,
 * and as its own row's word. A work-item a chunk of a cell. */
KERNEL(GROUP)
blame_cells(__global const uint *cells, __global const Symbol *symbols, uint width, uint reach,
            __global const uint *places, uint start, uint count, uint first_place, uint end_place,
            __global const float *input_errors, __global const float *outputs,
            __global const float *bits, __global int *gradients)
{
    uint place = first_place + get_global_id(0) * CHUNK / width;
    uint first = get_global_id(0) * CHUNK % width, row = place - start; /* it may wrap */
    if (place >= end_place)
        return;
    float8 sum = 0.0f;
    if (row < count)
        sum = own_error(bits[row]) * CHUNK_AT(outputs, row * (width + CONTEXT_GROUPS) + first);
    for (uint step = 1; step <= reach && place + step < start + count; step++) {
        if (row + step < count)
            sum +=
                CHUNK_AT(input_errors, ((row + step) * 2 * reach + reach - step) * width + first);
        if (cells[place + step] == BOUNDARY_CELL)
            break;
    }
    for (uint step = 1; step <= reach && place >= start + step; step++) {
        if (row - step < count && !(places[row - step] & PLACE_HIDES_RIGHT))
            sum += CHUNK_AT(input_errors,
                            ((row - step) * 2 * reach + reach + step - 1) * width + first);
        if (cells[place - step] == BOUNDARY_CELL)
            break;
    }
    add_gradients(gradients, width, symbols + CELL_SYMBOL(cells[place]), first, sum);
}

static inline float8 sum_of_parts(__global const float *parts, uint part_count, uint size, uint at)
{
    float8 sum = 0.0f;
#pragma unroll 4
    for (uint part = 0; part < part_count; part++)
        sum += CHUNK_AT(parts, part * size + at);
    return sum;
}

/* Adds the errors of the candidates' vectors, which come in parts. A work-item a chunk. */
KERNEL(GROUP)
blame_candidates(__global const uint *candidates, uint count, __global const Symbol *symbols,
                 uint width, __global const float *errors, uint part_count, __global int *gradients)
{
    uint at = get_global_id(0) * CHUNK;
    if (at < count * width && candidates[at / width] != NO_ID)
        add_gradients(gradients, width, symbols + candidates[at / width], at % width,
                      sum_of_parts(errors, part_count, count * width, at));
}

/* A step of Adam, which returns the new weights. They also shrink by `rate` times `decay`.
 * `moments` holds each chunk's means, then its squares. Neither fades into denormal numbers, which
 * are slow on a CPU. */
static inline float8 step_chunk(__global float *weights, __global float *moments, uint at,
                                float8 gradient, float rate, float decay)
{
    const float TINY = 1e-20f;
    float8 mean = MEAN_DECAY * CHUNK_AT(moments, 2 * at) + (1 - MEAN_DECAY) * gradient + TINY;
    float8 square = SQUARE_DECAY * CHUNK_AT(moments, 2 * at + CHUNK) +
                    (1 - SQUARE_DECAY) * gradient * gradient + TINY;
    float8 before = CHUNK_AT(weights, at);
    CHUNK_AT(moments, 2 * at) = mean;
    CHUNK_AT(moments, 2 * at + CHUNK) = square;
    return CHUNK_AT(weights, at) =
               before - rate * (mean / (sqrt(square) + LEAST_GRADIENT) + decay * before);
}

/* It leaves the gradients 0. A work-item a chunk. */
KERNEL(GROUP)
step_table(__global float *table, uint size, uint width, __global int *gradients,
           __global float *moments, float rate, float decay)
{
    uint at = get_global_id(0) * CHUNK;
    if (at >= size)
        return;
    int numbers[CHUNK];
#pragma unroll
    for (uint i = 0; i < CHUNK; i++)
        numbers[i] = gradients[gradient_cell(width, at / width, at % width, i)];
    float8 gradient = convert_float8(vload8(0, numbers)) * (1 / GRADIENT_UNIT);
    step_chunk(table, moments, at, gradient, rate, decay);
#pragma unroll
    for (uint i = 0; i < CHUNK; i++)
        if (numbers[i])
            gradients[gradient_cell(width, at / width, at % width, i)] = 0;
}

/* It also keeps the transposed weights, by which errors pass back. A work-item a chunk, and
 * neighbours take the chunks of one column. */
KERNEL(GROUP)
step_layer(__global float *weights, uint rows, uint columns, __global const float *gradients,
           uint part_count, __global float *moments, float rate, float decay,
           __global float *transposed)
{
    uint row = get_global_id(0) % rows, column = get_global_id(0) / rows * CHUNK;
    if (column >= columns)
        return;
    uint at = row * columns + column;
    float8 gradient = sum_of_parts(gradients, part_count, rows * columns, at);
    float numbers[CHUNK];
    vstore8(step_chunk(weights, moments, at, gradient, rate, decay), 0, numbers);
#pragma unroll
    for (uint i = 0; i < CHUNK; i++)
        transposed[(column + i) * rows + row] = numbers[i];
}
