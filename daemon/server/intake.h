/* The way in. Small requests are decoded on the loop. Large ones are decoded, split and encoded on
 * the pool, many at once; changes still leave here in the order in which they came. */
#pragma once

#include "daemon/server/server.h"

/* A Receiver, whose context is the Server. */
void intake_receive(void *context, Exchange *exchange, GBytes *bytes, bool read_only);
