/* The `substitute` command. */
#pragma once

#include "client/cli/command.h"

bool run_substitute(Invocation *invocation);
