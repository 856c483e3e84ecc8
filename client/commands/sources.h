#pragma once

#include "client/cli/command.h"

/* `export text`: writes the corpus, or what --source names of it, a sentence a line. */
bool export_text(Invocation *invocation, const char *path);
