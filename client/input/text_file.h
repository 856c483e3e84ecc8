/* Users' files as clean UTF-8 lines, whatever their compression, encoding and line ends. Every
 * reader of users' text goes through this. Errors are ERROR_BAD_INPUT, and name the file and line.
 */
#pragma once

#include <glib.h>
#include <stdint.h>

#include "client/input/byte_source.h"

typedef struct TextFile TextFile;

/* "-" is standard input. `encoding` may be NULL: UTF-8, or what a byte-order mark says. */
TextFile *text_file_open(const char *path, const char *encoding, Error *error);
/* Takes the source over, even if it fails. */
TextFile *text_file_new(ByteSource *source, const char *name, const char *encoding, Error *error);
void text_file_close(TextFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TextFile, text_file_close)

/* For a command that has --replace-bad-bytes, which errors then name. With `replace`, a byte that
 * is no text reads as U+FFFD, and NUL as a space. Call it before any read. */
void text_file_offer_repair(TextFile *file, bool replace);
uint64_t text_file_replaced_bytes(const TextFile *file);

/* If the file's lines end with LF, a CR is then a space and ends none. Call it before any read. */
void text_file_keep_lines(TextFile *file);

/* The next line without its end, valid until the next call. NULL at the end, or on an error. */
const char *text_file_line(TextFile *file, Error *error);
uint64_t text_file_line_number(const TextFile *file);

/* The path, or "standard input". */
const char *text_file_name(const TextFile *file);

/* Sets ERROR_BAD_INPUT, with the file's name and the line before the message. Returns false. */
bool text_file_refuse(const TextFile *file, uint64_t line, Error *error, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* For reading in bulk, in place of lines: appends some whole characters. Every line, the last too,
 * ends with \n. False at the end, or on an error. */
bool text_file_read(TextFile *file, GString *text, Error *error);

/* The start of the text, which is still to be read: `size` bytes or more, unless it is shorter. */
const char *text_file_start(TextFile *file, size_t size, Error *error);

/* Whether text_file_start could get more of it without waiting. */
bool text_file_has_more(const TextFile *file);

/* After an error: whether its cause is a NUL byte near the start, or a type such as PDF. */
bool text_file_is_binary(const TextFile *file);

/* Whether a read would return within that time. */
bool text_file_is_ready(const TextFile *file, int milliseconds);

/* How many of the file's own bytes have been read. */
uint64_t text_file_position(const TextFile *file);

/* The extension before that of any compression, such as "jsonl"; "" if there is none. Free it. */
char *text_path_extension(const char *path);
/* Whether the path has this extension, given with its dot. */
bool text_path_has_extension(const char *path, const char *extension);

size_t text_count_lines(const char *text, size_t size);
/* Whether the daemon would take a line from `start` to `end` for a blank one. */
bool text_has_no_words(const char *start, const char *end, bool tokenized);
/* Whether there is only white space from `start` to `end`. */
bool text_is_blank(const char *start, const char *end);
