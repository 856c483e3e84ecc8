/* A daemon for one command, as --local and --from need. It listens on a private socket, and ends
 * with lgctl however lgctl ends. Start it before any thread. */
#pragma once

#include <glib.h>

#include "proto/wire/error.h"

typedef struct OwnDaemon OwnDaemon;

/* Returns once it is ready. `state` is NULL for a directory that ends with it, and `device` may be
 * NULL. While another command's daemon has that directory, this one waits. */
OwnDaemon *own_daemon_start(const char *state, const char *device, Error *error);
const char *own_daemon_url(const OwnDaemon *daemon);
/* Returns once it has ended. */
void own_daemon_stop(OwnDaemon *daemon);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OwnDaemon, own_daemon_stop)
