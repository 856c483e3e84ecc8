/* `lgctl eval`: scores the model, or a file of parses, against a treebank. */
#pragma once

#include "client/cli/command.h"

bool run_eval(Invocation *invocation);
