/* Group sync. One sync runs at a time, beside the lanes, and acknowledges all the changes that
 * committed before it began. So many small changes share one wait for the disk. */
#pragma once

#include "daemon/server/request.h"

Syncs *syncs_new(Server *server);
/* Finishes the request once its call's `store_to_sync` is on the disk. */
void syncs_acknowledge(Syncs *syncs, Request *request);
/* How many requests wait for that, of one model or, for NULL, of all. */
unsigned syncs_waiting(const Syncs *syncs, const NamedModel *named);
