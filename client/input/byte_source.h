/* A file's bytes, decompressed if its first ones say gzip, xz, zstd or bzip2. Errors are
 * ERROR_BAD_INPUT (ERROR_CANCELLED if a signal ends a read), and do not name the file. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

#include "proto/wire/error.h"

typedef struct ByteSource ByteSource;

/* "-" is standard input, which stays open. */
ByteSource *byte_source_open(const char *path, Error *error);
void byte_source_close(ByteSource *source);

/* As read(2): what is there, up to `size` bytes; 0 at the end, -1 on an error. */
ssize_t byte_source_read(ByteSource *source, void *bytes, size_t size, Error *error);

/* Whether the file has something to read, or its end, within that time. */
bool byte_source_is_ready(const ByteSource *source, int milliseconds);

/* How much of the file itself has been read. */
uint64_t byte_source_position(const ByteSource *source);
