#include "daemon/engine/transfers.h"

#include <string.h>
#include <unistd.h>

#define GIB (UINT64_C(1) << 30)

static const TransferLimits usual_limits = {
    .all = {32, 8 * GIB},
    .read_only = {12, 4 * GIB},
    .a_client = {16, 4 * GIB},
    .a_read_only_client = {4, 2 * GIB},
    .idle_lifetime = 10 * G_TIME_SPAN_MINUTE,
    .crowded_lifetime = G_TIME_SPAN_MINUTE,
};

typedef struct {
    char *name;
    Client owner;
    GHashTable *tables; /* NULL for a file */
    bool is_upload;
    uint64_t bytes;
    int64_t used_at;
} Transfer;

struct Transfers {
    TransferLimits limits;
    GMutex lock;
    GQueue open; /* the longest idle first */
};

static void transfer_free(void *data)
{
    Transfer *transfer = data;
    if (transfer->tables)
        g_hash_table_unref(transfer->tables);
    else
        unlink(transfer->name);
    g_free(transfer->name);
    g_free(transfer);
}

static void end(Transfers *transfers, Transfer *transfer)
{
    g_queue_remove(&transfers->open, transfer);
    transfer_free(transfer);
}

Transfers *transfers_new(const TransferLimits *limits)
{
    Transfers *transfers = g_new0(Transfers, 1);
    transfers->limits = limits ? *limits : usual_limits;
    g_mutex_init(&transfers->lock);
    return transfers;
}

void transfers_free(Transfers *transfers)
{
    g_queue_clear_full(&transfers->open, transfer_free);
    g_mutex_clear(&transfers->lock);
    g_free(transfers);
}

/* The transfers that share a quota. */
typedef struct {
    const char *client; /* NULL for any */
    bool only_read_only;
    Quota quota;
    const char *whose;
} Group;

static bool belongs_to(const Transfer *transfer, const Group *group)
{
    return (!group->client || strcmp(transfer->owner.name, group->client) == 0) &&
           (!group->only_read_only || transfer->owner.is_read_only);
}

/* An upload may be waiting for its job, and so keeps its place for its whole lifetime. */
static bool may_make_way(const Transfers *transfers, const Transfer *transfer)
{
    const TransferLimits *limits = &transfers->limits;
    return g_get_monotonic_time() - transfer->used_at >=
           (transfer->is_upload ? limits->idle_lifetime : limits->crowded_lifetime);
}

static bool make_room_in(Transfers *transfers, const Group *group, Error *error)
{
    for (;;) {
        Quota used = {0};
        Transfer *idlest = NULL;
        for (const GList *item = transfers->open.tail; item; item = item->prev) {
            Transfer *transfer = item->data;
            if (!belongs_to(transfer, group))
                continue;
            used.count++;
            used.bytes += transfer->bytes;
            idlest = may_make_way(transfers, transfer) ? transfer : idlest;
        }
        if (used.count < group->quota.count && used.bytes < group->quota.bytes)
            return true;
        if (!idlest)
            return error_set(error, ERROR_BUSY,
                             "too many exports, backups and uploads of %s are under way (%u, with "
                             "%" G_GUINT64_FORMAT " MiB in memory): try again when one has ended",
                             group->whose, used.count, used.bytes >> 20);
        end(transfers, idlest);
    }
}

bool transfers_make_room(Transfers *transfers, const Client *client, Error *error)
{
    const TransferLimits *limits = &transfers->limits;
    bool is_read_only = client->is_read_only;
    const Group own = {client->name, is_read_only,
                       is_read_only ? limits->a_read_only_client : limits->a_client, "this client"};
    const Group read_only = {NULL, true, limits->read_only, "read-only clients"};
    const Group all = {NULL, false, limits->all, "all clients"};
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&transfers->lock);
    return make_room_in(transfers, &own, error) &&
           (!is_read_only || make_room_in(transfers, &read_only, error)) &&
           make_room_in(transfers, &all, error);
}

static void add(Transfers *transfers, const char *name, Transfer transfer)
{
    transfer.name = g_strdup(name);
    transfer.used_at = g_get_monotonic_time();
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&transfers->lock);
    g_queue_push_tail(&transfers->open, g_memdup2(&transfer, sizeof transfer));
}

void transfers_add_tables(Transfers *transfers, const Client *client, const char *name,
                          GHashTable *tables)
{
    uint64_t bytes = 0;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, tables);
    for (void *table = NULL; g_hash_table_iter_next(&iterator, NULL, &table);)
        bytes += g_bytes_get_size(table);
    add(transfers, name, (Transfer){.owner = *client, .tables = tables, .bytes = bytes});
}

void transfers_add_file(Transfers *transfers, const Client *client, const char *path,
                        bool is_upload)
{
    add(transfers, path, (Transfer){.owner = *client, .is_upload = is_upload});
}

static Transfer *find_and_touch(Transfers *transfers, const char *name)
{
    for (GList *item = transfers->open.head; item; item = item->next) {
        Transfer *transfer = item->data;
        if (strcmp(transfer->name, name) != 0)
            continue;
        transfer->used_at = g_get_monotonic_time();
        g_queue_unlink(&transfers->open, item);
        g_queue_push_tail_link(&transfers->open, item);
        return transfer;
    }
    return NULL;
}

bool transfers_touch(Transfers *transfers, const char *name)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&transfers->lock);
    return find_and_touch(transfers, name) != NULL;
}

GBytes *transfers_table(Transfers *transfers, const char *name, const char *table, Error *error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&transfers->lock);
    const Transfer *transfer = find_and_touch(transfers, name);
    if (!transfer || !transfer->tables) {
        error_set(error, ERROR_UNKNOWN_NAME,
                  "the export's snapshot is gone: it was closed or left unread for too long, or "
                  "the daemon restarted. Export again");
        return NULL;
    }
    GBytes *bytes = g_hash_table_lookup(transfer->tables, table);
    if (!bytes)
        error_set(error, ERROR_UNKNOWN_NAME, "the snapshot has no table \"%s\"", table);
    return bytes ? g_bytes_ref(bytes) : NULL;
}

bool transfers_end(Transfers *transfers, const char *name)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&transfers->lock);
    Transfer *transfer = find_and_touch(transfers, name);
    if (!transfer)
        return false;
    end(transfers, transfer);
    return true;
}

void transfers_expire(Transfers *transfers, bool spares_uploads)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&transfers->lock);
    int64_t oldest_kept = g_get_monotonic_time() - transfers->limits.idle_lifetime;
    for (GList *item = transfers->open.head, *next = NULL; item; item = next) {
        Transfer *transfer = item->data;
        next = item->next;
        if (transfer->used_at <= oldest_kept && !(transfer->is_upload && spares_uploads))
            end(transfers, transfer);
    }
}
