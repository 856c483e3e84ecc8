/* Works out from a table's first lines how it is written, and which column holds the text. */
#pragma once

#include "client/input/formats/rows.h"

typedef enum { QUOTES_UNKNOWN, QUOTES_USED, QUOTES_UNUSED } Quoting;

typedef struct {
    Dialect dialect;
    unsigned width;
    unsigned first_row; /* the first that holds text, counting those that have cells from 0 */
    int column;         /* of the text, or -1 if that is not clear */
    bool is_named;      /* a heading names the column as asked, or as text is usually named */
    bool has_heading;
    GPtrArray *top; /* the cells of the heading, or else of the first row; NULL with no rows */

    /* The evidence that it is a table at all. */
    unsigned rows, even_rows; /* from the top on; those that have the width */
    bool has_key, has_prose;  /* a column of single words or numbers; one of phrases */
} Layout;

/* `field` is the column's name or number, or NULL. QUOTES_UNUSED means tabs as well. */
Layout layout_of(char **lines, const char *field, Quoting quoting);
void layout_clear(Layout *layout);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Layout, layout_clear)
