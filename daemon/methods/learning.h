/* The handlers that change a grammar. */
#pragma once

#include "daemon/engine/call.h"

void handle_learn(Call *call);
void handle_rounds(Call *call);
void handle_cluster(Call *call);
void handle_substitute(Call *call);
