/* Quoted cells go through libcsv. */
#include "client/input/formats/rows.h"

#include <string.h>

/* libcsv grows its buffer by this much at a time. */
enum { GROWTH_BYTES = 1 << 16 };

void rows_init(Rows *rows, Dialect dialect)
{
    *rows = (Rows){.cells = g_ptr_array_new_with_free_func(g_free), .dialect = dialect};
    csv_init(&rows->parser, CSV_STRICT);
    csv_set_delim(&rows->parser, dialect.separator);
    csv_set_blk_size(&rows->parser, GROWTH_BYTES);
    csv_set_realloc_func(&rows->parser, g_realloc);
    csv_set_free_func(&rows->parser, g_free);
}

void rows_clear(Rows *rows)
{
    csv_free(&rows->parser);
    g_clear_pointer(&rows->cells, g_ptr_array_unref);
}

static void add_cell(void *cell, size_t size, void *rows)
{
    g_ptr_array_add(((Rows *)rows)->cells, g_strstrip(g_strndup(size ? cell : "", size)));
}

/* The lax mode would let an unclosed quote swallow the rows after it. It serves only for a quote
 * inside a cell that has none around it, as in `a 5" disk`. */
static RowState parse_quoted(Rows *rows, const char *line)
{
    struct csv_parser *parser = &rows->parser;
    for (const char *end = line + strlen(line);
         (line += csv_parse(parser, line, end - line, add_cell, NULL, rows)) < end;) {
        if (parser->quoted) {
            csv_fini(parser, NULL, NULL, NULL);
            return ROW_BROKEN;
        }
        csv_set_opts(parser, 0);
        line += csv_parse(parser, line, 1, add_cell, NULL, rows);
        csv_set_opts(parser, CSV_STRICT);
    }
    csv_parse(parser, "\n", 1, add_cell, NULL, rows);
    return parser->quoted ? ROW_OPEN : ROW_WHOLE;
}

static RowState parse_plain(Rows *rows, const char *line)
{
    for (bool has_more = true; has_more;) {
        const char *end = strchrnul(line, rows->dialect.separator);
        add_cell((char *)line, end - line, rows);
        has_more = *end != '\0';
        line = end + 1;
    }
    return ROW_WHOLE;
}

RowState rows_feed(Rows *rows, const char *line)
{
    if (rows->state != ROW_OPEN) {
        g_ptr_array_set_size(rows->cells, 0);
        rows->size = 0;
    }
    rows->size += strlen(line) + 1;
    rows->state = (rows->dialect.has_quotes ? parse_quoted : parse_plain)(rows, line);
    bool has_text = false;
    for (unsigned index = 0; index < rows->cells->len; index++)
        has_text |= *(char *)rows->cells->pdata[index] != '\0';
    if (rows->state == ROW_WHOLE && !has_text)
        g_ptr_array_set_size(rows->cells, 0);
    return rows->state;
}
