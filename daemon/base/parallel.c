#include "daemon/base/parallel.h"

#include <glib.h>

/* Fewer items than this do not pay for starting a thread. */
enum { FEWEST_ITEMS = 1 << 13, MOST_THREADS = 16 };

typedef struct {
    RangeWork *work;
    void *context;
    uint32_t first, end;
    GThread *thread;
} Range;

static void *run_range(void *data)
{
    const Range *range = data;
    range->work(range->context, range->first, range->end);
    return NULL;
}

void parallel_ranges(uint32_t count, RangeWork *work, void *context)
{
    uint64_t parts = CLAMP(count / FEWEST_ITEMS, 1, MIN(g_get_num_processors(), MOST_THREADS));
    Range ranges[MOST_THREADS];
    for (uint64_t i = 0; i < parts; i++) {
        ranges[i] = (Range){work, context, count * i / parts, count * (i + 1) / parts, NULL};
        if (i + 1 < parts)
            ranges[i].thread = g_thread_try_new("range", run_range, &ranges[i], NULL);
        if (!ranges[i].thread)
            run_range(&ranges[i]);
    }
    for (uint64_t i = 0; i < parts; i++)
        if (ranges[i].thread)
            g_thread_join(ranges[i].thread);
}
