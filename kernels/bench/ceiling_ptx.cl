/* The benchmark's ceilings for tensor units. A turn is eight instructions. */
#include "kernels/base/common.h"
#include "kernels/similar/mma.h"

static inline uint sum_of_four(const uint *values)
{
    return values[0] + values[1] + values[2] + values[3];
}

#define DEFINE_CEILING(name, instruction)                                              \
    KERNEL(GROUP) name(uint turns, float factor, __global uint *results)               \
    {                                                                                  \
        uint bits = (uint)mix64(get_global_id(0) + as_uint(factor));                   \
        uint4 a = bits * (uint4)(3, 5, 7, 11);                                         \
        uint2 b = bits * (uint2)(13, 17);                                              \
        uint sums[8][4] = {{0}}, total = 0;                                            \
        for (uint turn = 0; turn < turns; turn++) {                                    \
            _Pragma("unroll") for (uint i = 0; i < 8; i++) instruction(sums[i], a, b); \
        }                                                                              \
        _Pragma("unroll") for (uint i = 0; i < 8; i++) total += sum_of_four(sums[i]);  \
        results[get_global_id(0)] = total;                                             \
    }

DEFINE_CEILING(bytes, MMA_BYTES)
DEFINE_CEILING(bits, MMA_BITS)
