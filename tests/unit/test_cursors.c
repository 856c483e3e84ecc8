/* The bounds on snapshots that wait for their readers. */
#include <criterion/criterion.h>

#include "daemon/learn/export/cursors.h"

static void note_release(void *queue)
{
    if (queue)
        g_async_queue_push(queue, queue);
}

/* A cursor on one table of ten bytes. `released` may be NULL. */
static char *open_one(Cursors *cursors, GAsyncQueue *released)
{
    GHashTable *tables =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_bytes_unref);
    g_hash_table_insert(tables, "digits",
                        g_bytes_new_with_free_func("0123456789", 10, note_release, released));
    return cursors_open(cursors, tables);
}

static ErrorCode read_table(Cursors *cursors, const char *name, const char *table)
{
    Error error = {0};
    g_autoptr(GBytes) bytes = cursors_table(cursors, name, table, &error);
    cr_assert_eq(bytes == NULL, error.code != ERROR_NONE);
    return error.code;
}

Test(cursors, busy_while_too_many_or_too_much_is_being_read)
{
    const CursorLimits limits[] = {{2, 1000, G_TIME_SPAN_DAY, G_TIME_SPAN_DAY},
                                   {100, 15, G_TIME_SPAN_DAY, G_TIME_SPAN_DAY}};
    for (size_t i = 0; i < G_N_ELEMENTS(limits); i++) {
        g_autoptr(Cursors) cursors = cursors_new(limits[i]);
        g_autofree char *first = open_one(cursors, NULL), *second = open_one(cursors, NULL);
        Error error = {0};
        cr_assert_not(cursors_make_room(cursors, &error));
        cr_assert_eq(error.code, ERROR_BUSY);
        cr_assert(cursors_close(cursors, first));
        cr_assert_not(cursors_close(cursors, first));
        cr_assert(cursors_make_room(cursors, &error));
        cr_assert_eq(read_table(cursors, second, "digits"), ERROR_NONE);
        cr_assert_eq(read_table(cursors, second, "letters"), ERROR_UNKNOWN_NAME);
    }
}

Test(cursors, the_longest_idle_makes_way)
{
    g_autoptr(Cursors) cursors = cursors_new((CursorLimits){2, 1000, G_TIME_SPAN_DAY, 0});
    g_autofree char *first = open_one(cursors, NULL), *second = open_one(cursors, NULL);
    cr_assert_eq(read_table(cursors, first, "digits"), ERROR_NONE);
    cr_assert(cursors_make_room(cursors, &(Error){0}));
    cr_assert_eq(read_table(cursors, first, "digits"), ERROR_NONE);
    cr_assert_eq(read_table(cursors, second, "digits"), ERROR_UNKNOWN_NAME);
}

Test(cursors, an_abandoned_snapshot_is_freed_without_a_further_request)
{
    g_autoptr(GAsyncQueue) released = g_async_queue_new();
    g_autoptr(Cursors) cursors = cursors_new((CursorLimits){2, 1000, 1000, 1000});
    g_autofree char *name = open_one(cursors, released);
    cr_assert_not_null(g_async_queue_timeout_pop(released, G_TIME_SPAN_MINUTE));
    cr_assert_eq(read_table(cursors, name, "digits"), ERROR_UNKNOWN_NAME);
}
