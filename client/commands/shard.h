#pragma once

#include "client/cli/command.h"

/* Gives the chosen model the grammar in that file. Returns the result of `import`, or NULL. */
Message *import_grammar(Invocation *invocation, const char *path);
