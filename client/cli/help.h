/* lgctl's help, made from the command and method tables. */
#pragma once

#include "client/cli/command.h"

extern const Command help_commands[];

/* Explains one command, or with NULL all of them. */
void help_print(const Invocation *invocation, const Command *command);
