/* What travels in pages: exports, backups and uploads. Clients can vanish or never finish, so each
 * transfer has an owner and expires. No client can take all the places, and neither can the clients
 * of read-only addresses together. Any thread may call these. */
#pragma once

#include <glib.h>
#include <stdint.h>

#include "proto/wire/error.h"

/* Who sent a call: a process on this machine, or another host. */
typedef struct {
    char name[64];
    bool is_read_only;
} Client;

/* No further transfer starts while so many are open, or so many bytes of memory are held. */
typedef struct {
    uint32_t count;
    uint64_t bytes;
} Quota;

typedef struct {
    Quota all, read_only, a_client, a_read_only_client;
    int64_t idle_lifetime;    /* microseconds without a page, after which a transfer ends */
    int64_t crowded_lifetime; /* the same, when a new one needs its place */
} TransferLimits;

typedef struct Transfers Transfers;

/* `limits` is NULL for those in the manual. */
Transfers *transfers_new(const TransferLimits *limits);
void transfers_free(Transfers *transfers);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Transfers, transfers_free)

/* Call it before making what is to be added. Fails with ERROR_BUSY. */
bool transfers_make_room(Transfers *transfers, const Client *client, Error *error);

/* An export. It takes over `tables`, a map from names to GBytes. */
void transfers_add_tables(Transfers *transfers, const Client *client, const char *name,
                          GHashTable *tables);
/* A file, which its path names and which is deleted at the end. */
void transfers_add_file(Transfers *transfers, const Client *client, const char *path,
                        bool is_upload);

/* Counts as use. False if there is no such transfer. */
bool transfers_touch(Transfers *transfers, const char *name);
/* A new reference to an export's table, or NULL after ERROR_UNKNOWN_NAME. Counts as use. */
GBytes *transfers_table(Transfers *transfers, const char *name, const char *table, Error *error);

/* False if there was no such transfer. */
bool transfers_end(Transfers *transfers, const char *name);
/* Ends the idle ones. Uploads are spared while a job may be waiting to use them. */
void transfers_expire(Transfers *transfers, bool spares_uploads);
