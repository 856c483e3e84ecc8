/* Answers many short queries with one run on the device, which takes about as long for a hundred
 * sentences as for one. Each gets the answer that it would have got alone. */
#pragma once

#include "daemon/engine/call.h"

/* For a call that is bound. */
bool call_may_gather(const Call *call);
/* Whether two such calls on one model ask the same of their texts. */
bool calls_ask_alike(const Call *one, const Call *other);
/* In place of call_run for each. */
void calls_run_together(const GPtrArray *calls);
