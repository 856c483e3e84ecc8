/* Parallel building blocks: prefix sums, sorting and gathering. */
#pragma once

#include "daemon/device/launch.h"

/* Replaces `count` uints by their exclusive prefix sums, and writes the total after them: the
 * buffer holds count + 1. The total must fit 32 bits. */
void prefix_sum(Task *task, Buffer *values, uint32_t count);

/* A stable ascending sort of `count` ulong keys by their low `key_bits` bits. `values`, a uint
 * for each key, move with them, and may be NULL. */
void sort_by_key(Task *task, Buffer *keys, Buffer *values, uint32_t count, uint32_t key_bits);

/* The uints 0 to count - 1. */
Buffer *buffer_sequence(Task *task, uint32_t count);

/* source[indices[first + i]] for i < count, of 4-byte or 8-byte elements. */
Buffer *gather_uints(Task *task, const Buffer *source, const Buffer *indices, uint32_t first,
                     uint32_t count);
Buffer *gather_ulongs(Task *task, const Buffer *source, const Buffer *indices, uint32_t first,
                      uint32_t count);
