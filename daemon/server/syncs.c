#include "daemon/server/syncs.h"

struct Syncs {
    Server *server;
    GQueue waiting, syncing; /* Request */
};

Syncs *syncs_new(Server *server)
{
    Syncs *syncs = g_new0(Syncs, 1);
    syncs->server = server;
    return syncs;
}

static void sync_group(void *data)
{
    const Syncs *syncs = data;
    const Store *last = NULL;
    for (const GList *item = syncs->syncing.head; item; item = item->next) {
        Store *store = ((Request *)item->data)->call->store_to_sync;
        if (store != last)
            sync_or_exit(store);
        last = store;
    }
}

static void start_group(Syncs *syncs);

static void on_group_synced(void *data)
{
    Syncs *syncs = data;
    while (syncs->syncing.length > 0)
        request_finish(g_queue_pop_head(&syncs->syncing));
    start_group(syncs);
}

static void start_group(Syncs *syncs)
{
    if (syncs->syncing.length > 0 || syncs->waiting.length == 0)
        return;
    syncs->syncing = syncs->waiting;
    g_queue_init(&syncs->waiting);
    pool_run(syncs->server, sync_group, on_group_synced, syncs);
}

void syncs_acknowledge(Syncs *syncs, Request *request)
{
    g_queue_push_tail(&syncs->waiting, request);
    start_group(syncs);
}

static unsigned count_of(const GQueue *requests, const NamedModel *named)
{
    unsigned count = 0;
    for (const GList *item = requests->head; item; item = item->next)
        count += !named || ((Request *)item->data)->call->named == named;
    return count;
}

unsigned syncs_waiting(const Syncs *syncs, const NamedModel *named)
{
    return count_of(&syncs->waiting, named) + count_of(&syncs->syncing, named);
}
