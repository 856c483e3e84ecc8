/* Tables as CSV or TSV, for --csv and --tsv. Both quote cells as RFC 4180 does.
 *
 * A spreadsheet runs a cell that starts with =, +, - or @ as a formula, so such text gets an
 * apostrophe in front. So does text that has only apostrophes before one of them, which lets a
 * program take the mark off again. Numbers are written whole, and never marked. */
#pragma once

#include <stdio.h>

#include "proto/wire/unpack.h"

/* Makes every later table a sheet, with a comma or a tab. Standard output then carries nothing
 * else: terminal_print goes to standard error. */
void sheet_choose(char separator);
bool sheet_is_wanted(void);
/* Whether any row has been written. */
bool sheet_is_begun(void);

/* Each writes the next cell of a row. NULL, nil and not-a-number are empty cells. */
void sheet_text(FILE *stream, const char *text);
void sheet_value(FILE *stream, const Value *value);
void sheet_count(FILE *stream, uint64_t count);
void sheet_number(FILE *stream, double number);
void sheet_end_row(FILE *stream);

/* A whole row of the names in `columns`, which has spaces between them. */
void sheet_heading(FILE *stream, const char *columns);
/* To standard output: an array of maps under those columns; one map as a heading and a row. */
void sheet_print_rows(const Value *rows, const char *columns);
void sheet_print_fields(const Value *map);
