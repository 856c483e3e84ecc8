/* Carries a file to the daemon in pages, since the daemon opens no path that a client names. */
#pragma once

#include "client/command.h"

/* Sends the file, or standard input for -. Returns the upload's name, to be freed, or NULL. */
char *upload_file(Invocation *invocation, const char *path);
