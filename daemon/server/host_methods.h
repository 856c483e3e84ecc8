/* The methods that ask about the server itself: its jobs and its metrics. */
#pragma once

#include "daemon/engine/handler.h"

extern const Handler host_handlers[];
