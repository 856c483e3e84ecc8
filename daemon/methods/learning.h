/* The handlers that change a grammar. */
#pragma once

#include "daemon/engine/call.h"
#include "daemon/learn/rounds.h"

void handle_learn(Call *call);
void handle_rounds(Call *call);
void handle_cluster(Call *call);
void handle_substitute(Call *call);

/* call_commit_grammar for an outcome, whose pools the model then keeps. */
bool commit_outcome(Call *call, Outcome *outcome, unsigned flags);
