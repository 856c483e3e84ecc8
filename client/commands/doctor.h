/* `lgctl doctor`: looks for what keeps the daemon from working, or from using a GPU. */
#pragma once

#include "client/cli/command.h"

bool run_doctor(Invocation *invocation);
