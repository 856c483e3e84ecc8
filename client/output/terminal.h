/* Output for people. Words from a corpus reach the terminal only through these. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* The text with control and bidirectional-override characters written as \u{1b}. Free it. */
char *terminal_safe(const char *text);
/* Its width in columns. */
size_t terminal_width(const char *text);
/* How wide standard output is; SIZE_MAX if it is no terminal. */
size_t terminal_columns(void);

/* printf to standard output, and a line on standard error, with all but the format made safe. */
void terminal_print(const char *format, ...) G_GNUC_PRINTF(1, 2);
void terminal_warn(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* A progress bar on standard error, if that is a terminal. A total of 0 is unknown. */
void terminal_progress(const char *label, uint64_t done, uint64_t total);
void terminal_progress_end(void);

/* Prints result[rows_key], an array of maps, as aligned columns under the given keys
 * ("word count mi"), and a note on standard error if there is a further page. With --csv or --tsv,
 * this and the next print a sheet (sheet.h). */
struct msgpack_object;
void terminal_table(const struct msgpack_object *result, const char *rows_key, const char *columns);
/* Prints a map, a key a line. */
void terminal_fields(const struct msgpack_object *map);
