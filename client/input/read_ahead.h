/* Runs a feed on a thread of its own, some megabytes ahead of its reader. */
#pragma once

#include "client/input/byte_source.h"

typedef struct ReadAhead ReadAhead;

/* Until read_ahead_free, only that thread may touch what the feed uses. The feed must not wait for
 * another program, since it cannot be interrupted. */
ReadAhead *read_ahead_new(ByteFeed feed, void *context);
void read_ahead_free(ReadAhead *ahead);

/* Gives what the feed gave, in order; then its end or its error, as often as it is asked. */
ssize_t read_ahead_read(ReadAhead *ahead, void *bytes, size_t size, Error *error);
