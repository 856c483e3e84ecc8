/* Holds snapshots while clients read them. Clients can vanish, so the snapshots' number, size and
 * idle time are bounded. Any thread may call these. */
#pragma once

#include <glib.h>
#include <stdint.h>

#include "proto/wire/error.h"

typedef struct {
    uint32_t most_cursors;
    uint64_t most_bytes;      /* no further snapshot is taken while this much is held */
    int64_t idle_lifetime;    /* microseconds without a read, after which a cursor is released */
    int64_t crowded_lifetime; /* the same, when a new cursor needs its room */
} CursorLimits;

typedef struct Cursors Cursors;

/* Starts a thread that releases idle cursors; freeing ends it. */
Cursors *cursors_new(CursorLimits limits);
void cursors_free(Cursors *cursors);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cursors, cursors_free)

/* Call it before taking a snapshot. Fails with ERROR_BUSY. */
bool cursors_make_room(Cursors *cursors, Error *error);

/* Takes over `tables` (name -> GBytes), and returns the cursor's name. The caller frees that. */
char *cursors_open(Cursors *cursors, GHashTable *tables);

/* A new reference to a table, or NULL after ERROR_UNKNOWN_NAME. */
GBytes *cursors_table(Cursors *cursors, const char *name, const char *table, Error *error);

/* False if there was no such cursor. */
bool cursors_close(Cursors *cursors, const char *name);
