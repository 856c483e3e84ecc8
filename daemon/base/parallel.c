/* A loop is cut into parts, which the caller and some pooled threads claim one by one. The caller
 * waits only for parts that were claimed, so a busy pool slows a loop but never holds it up. */
#include "daemon/base/parallel.h"

#include <glib.h>
#include <string.h>

/* Fewer items than this do not pay for waking a thread. */
enum { FEWEST_ITEMS = 1 << 12, MOST_THREADS = 16 };
enum { PAGE_BYTES = 4096, PART_BYTES = 512 << 10 };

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
    static size_t count; /* GLib reads a file for it */
    if (g_once_init_enter(&count))
        g_once_init_leave(&count, MIN(g_get_num_processors(), MOST_THREADS));
    return count;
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

typedef struct {
    char *target;
    const char *source;
    size_t size;
} Copy;

static void copy_parts(void *context, uint32_t first, uint32_t end)
{
    const Copy *copy = context;
    size_t start = (size_t)first * PART_BYTES;
    memcpy(copy->target + start, copy->source + start,
           MIN((size_t)end * PART_BYTES, copy->size) - start);
}

void parallel_copy(void *target, const void *source, size_t size)
{
    parallel_each((size + PART_BYTES - 1) / PART_BYTES, copy_parts, &(Copy){target, source, size});
}

static void touch_parts(void *bytes, uint32_t first, uint32_t end)
{
    for (size_t at = (size_t)first * PART_BYTES; at < (size_t)end * PART_BYTES; at += PAGE_BYTES)
        ((char *)bytes)[at] = 0;
}

void parallel_touch(void *bytes, size_t size)
{
    parallel_each(size / PART_BYTES, touch_parts, bytes);
}
