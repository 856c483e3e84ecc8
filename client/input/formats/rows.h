/* Splits the lines of a table into rows of cells. */
#pragma once

#include <csv.h>
#include <glib.h>
#include <stdbool.h>

typedef struct {
    char separator;
    bool has_quotes; /* as in CSV; without, a quote is a letter like any other */
} Dialect;

typedef enum {
    ROW_WHOLE,
    ROW_OPEN,   /* a quoted cell goes on in the next line */
    ROW_BROKEN, /* text follows a cell's closing quote */
} RowState;

typedef struct {
    GPtrArray *cells; /* of the row so far, without white space around them */
    size_t size;      /* of its lines */
    RowState state;
    Dialect dialect;
    struct csv_parser parser;
} Rows;

void rows_init(Rows *rows, Dialect dialect);
void rows_clear(Rows *rows);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rows, rows_clear)

/* Takes the next line, which starts a row unless one is open. A whole row with no text
 * has no cells. */
RowState rows_feed(Rows *rows, const char *line);
