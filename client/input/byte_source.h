/* A file's bytes, decompressed if its first ones say gzip, xz, zstd or bzip2. Errors are
 * ERROR_BAD_INPUT (ERROR_CANCELLED if a signal ends a read), and do not name the file. */
#pragma once

#include <glib.h>
#include <stdint.h>
#include <sys/types.h>

#include "proto/wire/error.h"

typedef struct ByteSource ByteSource;

/* "-" is standard input, which stays open. */
ByteSource *byte_source_open(const char *path, Error *error);
/* Bytes that `feed` gives as byte_source_read does, such as those of an archive's member. */
typedef ssize_t (*ByteFeed)(void *context, void *bytes, size_t size, Error *error);
ByteSource *byte_source_new(ByteFeed feed, void *context);
/* The same bytes, read to their end into a temporary file that has no name. Read the copy through
 * byte_source_seekable. */
ByteSource *byte_source_copy(ByteSource *source, Error *error);
void byte_source_close(ByteSource *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ByteSource, byte_source_close)

/* Takes what is read from now on off *allowance, and fails with `refusal` once that is used up. */
void byte_source_limit(ByteSource *source, uint64_t *allowance, const char *refusal);

/* The first few hundred bytes, which stay to be read; perhaps fewer if they hold a line. Call it
 * once, before any read. An error is kept for the read that comes to it. */
const char *byte_source_head(ByteSource *source, size_t *size);

/* After byte_source_head: the descriptor of a regular file that is not compressed, or else -1. */
int byte_source_seekable(const ByteSource *source);

/* As read(2): what is there, up to `size` bytes; 0 at the end, -1 on an error. */
ssize_t byte_source_read(ByteSource *source, void *bytes, size_t size, Error *error);

/* Whether the file has something to read, or its end, within that time. */
bool byte_source_is_ready(const ByteSource *source, int milliseconds);

/* How much of the file itself has been read. */
uint64_t byte_source_position(const ByteSource *source);
