/* Launching kernels.
 *
 *     launch(task, "counts/pairs.rehash", slot_count, old_slots, slot_count, new_slots, capacity);
 *
 * queues the kernel `rehash` of kernels/counts/pairs.cl with at least `slot_count` work-items,
 * rounded up to whole groups of the size that the kernel declares; for one group a sentence, ask
 * for sentences times that size. Zero work-items launch nothing. Each argument's C type must be the
 * kernel's: Buffer * (NULL is allowed), uint32_t, int32_t, uint64_t, int64_t, float, bool (as uint)
 * or local_bytes(size). */
#pragma once

#include "daemon/device/buffer.h"

typedef struct {
    enum { ARGUMENT_BUFFER, ARGUMENT_SCALAR, ARGUMENT_LOCAL } kind;
    size_t size;
    union {
        const Buffer *buffer;
        uint32_t bits32;
        uint64_t bits64;
        float real;
    };
} Argument;

void launch_with(Task *task, const char *name, size_t work_items, const Argument *arguments,
                 size_t argument_count);

/* Whether the kernel compiles here. For optional fast paths, whose files end in _ptx.cl. */
bool launch_is_available(Device *device, const char *name);

static inline Argument local_bytes(size_t size)
{
    return (Argument){.kind = ARGUMENT_LOCAL, .size = size};
}

static inline Argument argument_buffer(const Buffer *buffer)
{
    return (Argument){.kind = ARGUMENT_BUFFER, .buffer = buffer};
}

static inline Argument argument_32(uint32_t value)
{
    return (Argument){.kind = ARGUMENT_SCALAR, .size = sizeof value, .bits32 = value};
}

static inline Argument argument_64(uint64_t value)
{
    return (Argument){.kind = ARGUMENT_SCALAR, .size = sizeof value, .bits64 = value};
}

static inline Argument argument_float(float value)
{
    return (Argument){.kind = ARGUMENT_SCALAR, .size = sizeof value, .real = value};
}

static inline Argument argument_itself(Argument argument)
{
    return argument;
}

/* clang-format off */
#define ARGUMENT(value) _Generic((value), \
    Buffer *: argument_buffer, const Buffer *: argument_buffer, void *: argument_buffer, \
    uint32_t: argument_32, int32_t: argument_32, bool: argument_32, \
    uint64_t: argument_64, int64_t: argument_64, \
    float: argument_float, Argument: argument_itself)(value)
#define ARGUMENTS_1(first) ARGUMENT(first)
#define ARGUMENTS_2(first, ...) ARGUMENT(first), ARGUMENTS_1(__VA_ARGS__)
#define ARGUMENTS_3(first, ...) ARGUMENT(first), ARGUMENTS_2(__VA_ARGS__)
#define ARGUMENTS_4(first, ...) ARGUMENT(first), ARGUMENTS_3(__VA_ARGS__)
#define ARGUMENTS_5(first, ...) ARGUMENT(first), ARGUMENTS_4(__VA_ARGS__)
#define ARGUMENTS_6(first, ...) ARGUMENT(first), ARGUMENTS_5(__VA_ARGS__)
#define ARGUMENTS_7(first, ...) ARGUMENT(first), ARGUMENTS_6(__VA_ARGS__)
#define ARGUMENTS_8(first, ...) ARGUMENT(first), ARGUMENTS_7(__VA_ARGS__)
#define ARGUMENTS_9(first, ...) ARGUMENT(first), ARGUMENTS_8(__VA_ARGS__)
#define ARGUMENTS_10(first, ...) ARGUMENT(first), ARGUMENTS_9(__VA_ARGS__)
#define ARGUMENTS_11(first, ...) ARGUMENT(first), ARGUMENTS_10(__VA_ARGS__)
#define ARGUMENTS_12(first, ...) ARGUMENT(first), ARGUMENTS_11(__VA_ARGS__)
#define ARGUMENTS_13(first, ...) ARGUMENT(first), ARGUMENTS_12(__VA_ARGS__)
#define ARGUMENTS_14(first, ...) ARGUMENT(first), ARGUMENTS_13(__VA_ARGS__)
#define ARGUMENTS_15(first, ...) ARGUMENT(first), ARGUMENTS_14(__VA_ARGS__)
#define ARGUMENTS_16(first, ...) ARGUMENT(first), ARGUMENTS_15(__VA_ARGS__)
#define ARGUMENTS_17(first, ...) ARGUMENT(first), ARGUMENTS_16(__VA_ARGS__)
#define ARGUMENTS_18(first, ...) ARGUMENT(first), ARGUMENTS_17(__VA_ARGS__)
#define ARGUMENTS_19(first, ...) ARGUMENT(first), ARGUMENTS_18(__VA_ARGS__)
#define ARGUMENTS_20(first, ...) ARGUMENT(first), ARGUMENTS_19(__VA_ARGS__)
#define ARGUMENTS_PICK(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, count, ...) \
    ARGUMENTS_##count
#define ARGUMENTS(...) (const Argument[]){ARGUMENTS_PICK(__VA_ARGS__, \
    20, 19, 18, 17, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)(__VA_ARGS__)}

#define launch(task, name, work_items, ...) \
    launch_with(task, name, work_items, ARGUMENTS(__VA_ARGS__), \
                sizeof(ARGUMENTS(__VA_ARGS__)) / sizeof(Argument))
/* clang-format on */
