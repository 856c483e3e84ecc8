/* Where the daemon and its clients find each other when no address is given. Any thread. */
#pragma once

#include "proto/wire/error.h"

/* Where the system's daemon listens. */
#define ADDRESS_SYSTEM "ipc:///run/lgd/lgd.sock"

/* $LGD_URL; else ipc://$XDG_RUNTIME_DIR/lgd/lgd.sock; else ipc:///tmp/lgd-UID/lgd.sock. The caller
 * g_frees it. */
char *address_default(void);

/* For a client: the default, or ADDRESS_SYSTEM if $LGD_URL is unset and only the system's socket
 * is there. The caller g_frees it. */
char *address_find(void);

/* The path within an ipc:// address; NULL for any other. */
const char *address_path(const char *url);

/* Anyone can make /tmp/lgd-UID first, and so pose as the daemon. This fails, with ERROR_DENIED, if
 * the address lies in that directory and it exists but is not this user's alone. */
bool address_check_private(const char *url, Error *error);
