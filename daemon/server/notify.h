/* Tells the service manager how we are. Without $NOTIFY_SOCKET these calls do nothing. */
#pragma once

#include "daemon/server/server.h"

uint64_t notify_interval_milliseconds(void);
void notify_tick(Server *server);
void notify_ready(Server *server);
void notify_reloading(void);
void notify_stopping(void);
