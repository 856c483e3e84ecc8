/* The benchmark's ceiling: arithmetic that waits for no memory. A turn is 64 operations. */
#include "kernels/base/common.h"

KERNEL(GROUP) multiply_adds(uint turns, float factor, __global float16 *results)
{
    float16 start = (float16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    float16 a = start + (float)get_local_id(0), b = a + 16.0f, c = a + 32.0f, d = a + 48.0f;
    for (uint turn = 0; turn < turns; turn++)
        a = a * factor + 1.0f, b = b * factor + 1.0f, c = c * factor + 1.0f, d = d * factor + 1.0f;
    results[get_global_id(0)] = a + b + c + d;
}
