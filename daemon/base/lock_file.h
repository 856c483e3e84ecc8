/* Keeps a second daemon off a directory or a socket. */
#pragma once

#include "proto/wire/error.h"

/* Holds a lock file until the descriptor is closed or the process ends. Returns -1 if it cannot;
 * if another daemon has it, with an ERROR_CONFLICT that says so of `what`. */
int lock_file_take(const char *path, const char *what, Error *error);
