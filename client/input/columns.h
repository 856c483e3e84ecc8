/* Reads a small table of words, as other tools, editors and spreadsheets write them.
 *
 * A line is split at tabs, or else at spaces. If a table needs several columns and its first line
 * has neither, or its heading shows it, it is CSV, with commas or semicolons. Outside CSV a quote
 * can be part of a word, so a column loses its quotes only if all its cells have them. Blank lines
 * are skipped. */
#pragma once

#include "client/input/text_file.h"

typedef struct {
    uint64_t line;
    guint count; /* at least 1 */
    char **cells;
    bool has_spaces; /* between its cells, so that a further cell may be a further word */
} ColumnRow;

/* The file's ColumnRows, or NULL on an error. A heading is left out, with any title above it,
 * and so are the other columns if it names the two that are wanted among them.
 * `heading` is a constant regular expression for the start of one, in lower case, with one space
 * for whatever parts its words and cells: "word class". NULL is for a list of single words. */
GArray *columns_read(TextFile *file, const char *heading, Error *error);
