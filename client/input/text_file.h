/* Users' files as clean UTF-8 lines, whatever their compression, encoding and line ends. Every
 * reader of users' text goes through this. Errors are ERROR_BAD_INPUT, and name the file and line.
 */
#pragma once

#include <glib.h>
#include <stdint.h>

#include "proto/error.h"

typedef struct TextFile TextFile;

/* "-" is standard input. `encoding` may be NULL: UTF-8, or what a byte-order mark says. */
TextFile *text_file_open(const char *path, const char *encoding, Error *error);
void text_file_close(TextFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TextFile, text_file_close)

/* The next line without its end, valid until the next call. NULL at the end, or on an error. */
const char *text_file_line(TextFile *file, Error *error);
uint64_t text_file_line_number(const TextFile *file);
