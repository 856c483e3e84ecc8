/* The stores' slow disk work, kept off the lanes: group syncs, checkpoints, and sweeping scratch
 * files. Only the loop's thread calls these, unless a comment says otherwise. */
#pragma once

#include "daemon/server/request.h"

Journal *journal_new(Server *server);
void journal_free(Journal *journal);

/* Finishes the request once its `store_to_sync` is on the disk. */
void journal_acknowledge(Journal *journal, Request *request);
/* How many requests wait for that. */
unsigned journal_waiting(const Journal *journal);

/* Starts a checkpoint or a sweep if one is due. */
void journal_tick(Journal *journal);

/* Blocks; for any thread. After a failed sync nobody knows what the disk holds, and a second try
 * may report success falsely, so this ends the process: the restart reads what is there. */
void journal_sync(Store *store);
