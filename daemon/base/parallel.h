/* Loops over many items on all the host's cores. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef void RangeWork(void *context, uint32_t first, uint32_t end);

/* Calls `work` on ranges that together cover 0 to before `count`, and returns when all are done.
 * A short loop stays on the caller's thread. */
void parallel_ranges(uint32_t count, RangeWork *work, void *context);
/* The same for a few items that each take long: a range is one item. */
void parallel_each(uint32_t count, RangeWork *work, void *context);

/* As memcpy. One core cannot use all of the memory's bandwidth. */
void parallel_copy(void *target, const void *source, size_t size);
/* Brings in the pages of new memory, by writing a zero to each. A page's first use costs several
 * times more than filling it. */
void parallel_touch(void *bytes, size_t size);
