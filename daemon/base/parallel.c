/* A loop is cut into parts, which the caller and some pooled threads claim one by one. The caller
 * waits only for parts that were claimed, so a busy pool slows a loop but never holds it up. */
#include "daemon/base/parallel.h"

#include <glib.h>

/* Fewer items than this do not pay for waking a thread. */
enum { FEWEST_ITEMS = 1 << 13, MOST_THREADS = 16 };

/* Counted by reference, since a helper may come after the loop has ended. */
typedef struct {
    RangeWork *work;
    void *context;
    uint64_t count, parts;
    _Atomic uint64_t claimed;
    GAsyncQueue *finished; /* a token for each part */
} Loop;

static void loop_clear(void *loop)
{
    g_async_queue_unref(((Loop *)loop)->finished);
}

static void claim_parts(Loop *loop)
{
    for (uint64_t part = 0; (part = loop->claimed++) < loop->parts;) {
        loop->work(loop->context, loop->count * part / loop->parts,
                   loop->count * (part + 1) / loop->parts);
        g_async_queue_push(loop->finished, loop);
    }
}

static void help(void *loop, void *unused G_GNUC_UNUSED)
{
    claim_parts(loop);
    g_atomic_rc_box_release_full(loop, loop_clear);
}

static uint32_t thread_count(void)
{
    return MIN(g_get_num_processors(), MOST_THREADS);
}

static void *start_helpers(void *unused G_GNUC_UNUSED)
{
    return g_thread_pool_new(help, NULL, (int)thread_count(), TRUE, NULL);
}

static void run_loop(uint32_t count, uint32_t parts, RangeWork *work, void *context)
{
    static GOnce helpers = G_ONCE_INIT;
    if (parts <= 1) {
        work(context, 0, count);
        return;
    }
    Loop *loop = g_atomic_rc_box_new(Loop);
    *loop = (Loop){work, context, count, parts, 0, g_async_queue_new()};
    for (uint32_t left = MIN(parts, thread_count()) - 1; left > 0; left--)
        g_thread_pool_push(g_once(&helpers, start_helpers, NULL), g_atomic_rc_box_acquire(loop),
                           NULL);
    claim_parts(loop);
    for (uint32_t part = 0; part < parts; part++)
        g_async_queue_pop(loop->finished);
    g_atomic_rc_box_release_full(loop, loop_clear);
}

void parallel_ranges(uint32_t count, RangeWork *work, void *context)
{
    enum { PARTS_A_THREAD = 2 }; /* so that others can stand in for a thread that starts late */
    run_loop(count, MIN(count / FEWEST_ITEMS, PARTS_A_THREAD * MOST_THREADS), work, context);
}

void parallel_each(uint32_t count, RangeWork *work, void *context)
{
    run_loop(count, count, work, context);
}
