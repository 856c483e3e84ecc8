/* Carries a file to the daemon in pages, since the daemon opens no path that a client names. */
#pragma once

#include "client/cli/command.h"

/* Sends the file, or standard input for -, and calls the method on it with the command's flags.
 * An error does not name the file. */
Message *upload_and_call(Invocation *invocation, const char *path, const char *method);
