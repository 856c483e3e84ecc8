/* What the daemon does unasked, when it is due: background learning, checkpoints, ending idle
 * transfers, and giving spare device memory back. */
#pragma once

#include "daemon/server/server.h"

Upkeep *upkeep_new(Server *server);
void upkeep_tick(Upkeep *upkeep);
