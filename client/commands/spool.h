/* `lgctl spool`: submits the files dropped in a directory, each exactly once. */
#pragma once

#include "client/cli/command.h"

extern const Field spool_flags[];
bool spool_run(Invocation *invocation);
