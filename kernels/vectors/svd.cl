/* The steps of a randomised SVD that are no dense product. Every sum runs in one work-item, in the
 * order of the entries, so a device always gives the same bits. */
#include "kernels/base/common.h"
#include "kernels/vectors/abi.h"

KERNEL(GROUP) random_signs(ulong cell_count, __global float *cells)
{
    ulong cell = get_global_id(0);
    if (cell < cell_count)
        cells[cell] = mix64(cell + 1) >> 63 ? 1.0f : -1.0f;
}

/* result = sparse x dense, for the rows from first_row to before end_row. */
KERNEL(64)
sparse_product(__global const uint *starts, __global const uint *columns,
               __global const float *values, uint first_row, uint end_row,
               __global const float16 *dense, uint chunks, __global float16 *result)
{
    uint row = first_row + (uint)(get_global_id(0) / chunks), chunk = get_global_id(0) % chunks;
    if (row >= end_row)
        return;
    uint entry = starts[row], end = starts[row + 1];
    dense += chunk;
    float16 sum = 0;
    /* Four loads at a time, since a common word's row is long and each load is a long wait. */
    for (; entry + 4 <= end; entry += 4) {
        float16 first = dense[(ulong)columns[entry] * chunks];
        float16 second = dense[(ulong)columns[entry + 1] * chunks];
        float16 third = dense[(ulong)columns[entry + 2] * chunks];
        float16 fourth = dense[(ulong)columns[entry + 3] * chunks];
        sum += values[entry] * first + values[entry + 1] * second + values[entry + 2] * third +
               values[entry + 3] * fourth;
    }
    for (; entry < end; entry++)
        sum += values[entry] * dense[(ulong)columns[entry] * chunks];
    result[(ulong)row * chunks + chunk] = sum;
}

/* Keys that sort the entries by column: the column above the row. */
KERNEL(GROUP)
transposed_keys(__global const uint *starts, uint row_count, __global const uint *columns,
                uint entry_count, uint row_bits, __global ulong *keys)
{
    uint entry = get_global_id(0);
    if (entry < entry_count)
        keys[entry] = (ulong)columns[entry] << row_bits | range_holding(starts, row_count, entry);
}

/* Of sorted keys, each a row above `column_bits` of a column. */
KERNEL(GROUP)
row_starts(__global const ulong *keys, uint entry_count, uint column_bits, uint row_count,
           __global uint *starts)
{
    uint row = get_global_id(0), low = 0;
    if (row > row_count)
        return;
    for (uint high = entry_count; low < high;) {
        uint middle = low + (high - low) / 2;
        if (keys[middle] >> column_bits < row)
            low = middle + 1;
        else
            high = middle;
    }
    starts[row] = low;
}

KERNEL(GROUP)
key_columns(__global const ulong *keys, uint entry_count, uint column_bits, __global uint *columns)
{
    uint entry = get_global_id(0);
    if (entry < entry_count)
        columns[entry] = (uint)(keys[entry] & ((1ul << column_bits) - 1));
}
