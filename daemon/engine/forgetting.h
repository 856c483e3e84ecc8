/* Takes sources out of a model. */
#pragma once

#include "daemon/engine/call.h"

/* The whole of a job: it packs the result and commits. `names` ends with NULL. With a stage, which
 * must hold that many pieces, its text takes their place. */
void call_forget(Call *call, const char *const *names, const char *stage, uint64_t staged_pieces);
