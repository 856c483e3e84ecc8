/* The method table's other half: proto/methods says what each method takes and returns, and these
 * rows say how it runs. */
#pragma once

#include "daemon/engine/handler.h"
#include "proto/methods/methods.h"

/* The method's row, or NULL. `host_handlers` are the rows of those methods that only the engine's
 * host can answer, such as `jobs`; it may be NULL. */
const Handler *handler_of(const Method *method, const Handler *host_handlers);
