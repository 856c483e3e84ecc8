/* The handlers that annotate a client's text. */
#pragma once

#include "daemon/engine/call.h"

void handle_parse(Call *call);
void handle_tag(Call *call);
