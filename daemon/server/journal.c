/* One sync runs at a time, and acknowledges all the changes that committed before it began. */
#include "daemon/server/journal.h"

#include <malloc.h>
#include <stdlib.h>
#include <unistd.h>

#include "daemon/base/log.h"

enum {
    QUIET_MICROSECONDS = 2 * G_USEC_PER_SEC,
    LARGE_LOG_BYTES = 512 << 20, /* is checkpointed without waiting for quiet */
    SWEEP_MICROSECONDS = 60 * G_USEC_PER_SEC,
    SCRATCH_IDLE_SECONDS = 600,
};

struct Journal {
    Server *server;
    GQueue waiting, syncing; /* Request */
    Store *checkpointed;     /* now */
    bool is_sweeping;
    int64_t swept_at;
};

Journal *journal_new(Server *server)
{
    Journal *journal = g_new0(Journal, 1);
    journal->server = server;
    return journal;
}

void journal_free(Journal *journal)
{
    g_free(journal);
}

void journal_sync(Store *store)
{
    Error error = {0};
    if (store_sync(store, &error))
        return;
    log_line(LEVEL_ERROR, "%s", error.message);
    _exit(EXIT_FAILURE);
}

static void sync_group(void *data)
{
    const Journal *journal = data;
    const Store *last = NULL;
    for (const GList *item = journal->syncing.head; item; item = item->next) {
        Store *store = ((Request *)item->data)->store_to_sync;
        if (store != last)
            journal_sync(store);
        last = store;
    }
}

static void start_group(Journal *journal);

static void on_group_synced(void *data)
{
    Journal *journal = data;
    while (journal->syncing.length > 0)
        request_finish(g_queue_pop_head(&journal->syncing));
    start_group(journal);
}

static void start_group(Journal *journal)
{
    if (journal->syncing.length > 0 || journal->waiting.length == 0)
        return;
    journal->syncing = journal->waiting;
    g_queue_init(&journal->waiting);
    server_work(journal->server, sync_group, on_group_synced, journal);
}

void journal_acknowledge(Journal *journal, Request *request)
{
    g_queue_push_tail(&journal->waiting, request);
    start_group(journal);
}

unsigned journal_waiting(const Journal *journal)
{
    return journal->waiting.length + journal->syncing.length;
}

static void checkpoint(void *data)
{
    const Journal *journal = data;
    Error error = {0};
    if (!store_checkpoint(journal->checkpointed, &error))
        log_line(LEVEL_WARNING, "a checkpoint failed, which loses nothing: %s", error.message);
    /* A burst of batches is over: its buffers can go back to the system. */
    malloc_trim(0);
}

static void on_checkpointed(void *data)
{
    Journal *journal = data;
    g_clear_pointer(&journal->checkpointed, store_unref);
}

static Store *due_for_checkpoint(Slot *slot, int64_t now)
{
    g_autoptr(Store) store = slot_store(slot);
    bool is_quiet = slot->waiting_changes == 0 && now - slot->changed_at > QUIET_MICROSECONDS;
    bool is_due = store && store_log_bytes(store) > (is_quiet ? 0 : LARGE_LOG_BYTES);
    return is_due ? g_steal_pointer(&store) : NULL;
}

static void sweep(void *journal)
{
    directory_sweep(((Journal *)journal)->server->directory, SCRATCH_IDLE_SECONDS);
}

static void on_swept(void *journal)
{
    ((Journal *)journal)->is_sweeping = false;
}

void journal_tick(Journal *journal)
{
    Server *server = journal->server;
    int64_t now = g_get_monotonic_time();
    Slot *slot = NULL;
    FOR_EACH_SLOT (slot, server->slots) {
        if (!journal->checkpointed && (journal->checkpointed = due_for_checkpoint(slot, now)))
            server_work(server, checkpoint, on_checkpointed, journal);
    }
    /* A job may be a `restore`, whose upload waits in the scratch folder. */
    if (!journal->is_sweeping && !server->running[LANE_LONG] &&
        now - journal->swept_at > SWEEP_MICROSECONDS) {
        journal->is_sweeping = true;
        journal->swept_at = now;
        server_work(server, sweep, on_swept, journal);
    }
}
