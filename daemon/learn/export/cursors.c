/* Open cursors stand in a queue, the longest idle first. */
#include "daemon/learn/export/cursors.h"

#include <string.h>

typedef struct {
    char *name;
    GHashTable *tables;
    uint64_t bytes;
    int64_t last_read;
} Cursor;

struct Cursors {
    CursorLimits limits;
    GThread *reaper;
    GMutex lock; /* guards all below */
    GCond changed;
    GQueue open;
    uint64_t bytes;
    bool ending;
};

static void release(Cursors *cursors, Cursor *cursor)
{
    g_queue_remove(&cursors->open, cursor);
    cursors->bytes -= cursor->bytes;
    g_hash_table_unref(cursor->tables);
    g_free(cursor->name);
    g_free(cursor);
}

static void *release_idle_cursors(void *context)
{
    Cursors *cursors = context;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&cursors->lock);
    while (!cursors->ending) {
        Cursor *oldest = g_queue_peek_head(&cursors->open);
        int64_t deadline = oldest ? oldest->last_read + cursors->limits.idle_lifetime : 0;
        if (!oldest)
            g_cond_wait(&cursors->changed, &cursors->lock);
        else if (g_get_monotonic_time() < deadline)
            g_cond_wait_until(&cursors->changed, &cursors->lock, deadline);
        else
            release(cursors, oldest);
    }
    return NULL;
}

Cursors *cursors_new(CursorLimits limits)
{
    Cursors *cursors = g_new0(Cursors, 1);
    cursors->limits = limits;
    g_mutex_init(&cursors->lock);
    g_cond_init(&cursors->changed);
    cursors->reaper = g_thread_new("cursors", release_idle_cursors, cursors);
    return cursors;
}

void cursors_free(Cursors *cursors)
{
    g_mutex_lock(&cursors->lock);
    cursors->ending = true;
    g_cond_signal(&cursors->changed);
    g_mutex_unlock(&cursors->lock);
    g_thread_join(cursors->reaper);
    while (cursors->open.length > 0)
        release(cursors, g_queue_peek_head(&cursors->open));
    g_mutex_clear(&cursors->lock);
    g_cond_clear(&cursors->changed);
    g_free(cursors);
}

bool cursors_make_room(Cursors *cursors, Error *error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&cursors->lock);
    while (cursors->open.length >= cursors->limits.most_cursors ||
           cursors->bytes >= cursors->limits.most_bytes) {
        Cursor *oldest = g_queue_peek_head(&cursors->open);
        if (g_get_monotonic_time() - oldest->last_read < cursors->limits.crowded_lifetime)
            return error_set(error, ERROR_BUSY,
                             "%u exports are being read, and hold %" G_GUINT64_FORMAT
                             " MiB: try again when one has ended",
                             cursors->open.length, cursors->bytes >> 20);
        release(cursors, oldest);
    }
    return true;
}

char *cursors_open(Cursors *cursors, GHashTable *tables)
{
    Cursor *cursor = g_new(Cursor, 1);
    *cursor = (Cursor){g_uuid_string_random(), tables, 0, g_get_monotonic_time()};
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, tables);
    for (void *table = NULL; g_hash_table_iter_next(&iterator, NULL, &table);)
        cursor->bytes += g_bytes_get_size(table);

    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&cursors->lock);
    g_queue_push_tail(&cursors->open, cursor);
    cursors->bytes += cursor->bytes;
    g_cond_signal(&cursors->changed);
    return g_strdup(cursor->name);
}

static Cursor *find(const Cursors *cursors, const char *name)
{
    for (GList *link = cursors->open.head; link; link = link->next)
        if (strcmp(((Cursor *)link->data)->name, name) == 0)
            return link->data;
    return NULL;
}

GBytes *cursors_table(Cursors *cursors, const char *name, const char *table, Error *error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&cursors->lock);
    Cursor *cursor = find(cursors, name);
    if (!cursor) {
        error_set(error, ERROR_UNKNOWN_NAME,
                  "the export's snapshot is gone: it was closed or left unread for too long, or "
                  "the daemon restarted. Export again");
        return NULL;
    }
    cursor->last_read = g_get_monotonic_time();
    g_queue_remove(&cursors->open, cursor);
    g_queue_push_tail(&cursors->open, cursor);
    GBytes *bytes = g_hash_table_lookup(cursor->tables, table);
    if (!bytes)
        error_set(error, ERROR_UNKNOWN_NAME, "the snapshot has no table \"%s\"", table);
    return bytes ? g_bytes_ref(bytes) : NULL;
}

bool cursors_close(Cursors *cursors, const char *name)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&cursors->lock);
    Cursor *cursor = find(cursors, name);
    if (!cursor)
        return false;
    release(cursors, cursor);
    return true;
}
