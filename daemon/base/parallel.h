/* Loops over many items on all the host's cores. */
#pragma once

#include <stdint.h>

typedef void RangeWork(void *context, uint32_t first, uint32_t end);

/* Calls `work` on ranges that together cover 0 to before `count`, and returns when all are done.
 * A short loop stays on the caller's thread. */
void parallel_ranges(uint32_t count, RangeWork *work, void *context);
/* The same for a few items that each take long: a range is one item. */
void parallel_each(uint32_t count, RangeWork *work, void *context);
