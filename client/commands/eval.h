/* `lgctl eval`: scores the model, or a file of parses, against a treebank. */
#pragma once

#include "client/command.h"

bool run_eval(Invocation *invocation);
