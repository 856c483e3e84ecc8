/* CSV and TSV: one column's cells are the records. */
#include <string.h>

#include "client/input/formats/layout.h"
#include "client/input/formats/shape.h"

enum { MOST_LISTED_COLUMNS = 12 };

typedef struct {
    Layout layout;
    Rows rows;
    uint64_t rows_read, row_line;
} Table;

static bool refuse_layout(const Reading *reading, const Layout *layout, Error *error)
{
    g_autoptr(GString) list = g_string_new(NULL);
    for (unsigned column = 0; column < MIN(layout->width, MOST_LISTED_COLUMNS); column++)
        g_string_append_printf(list, "%s%u `%.40s`", column ? ", " : "", column + 1,
                               (char *)layout->top->pdata[column]);
    g_autofree char *cause = reading->field
                                 ? g_strdup_printf("the table has no column `%s`", reading->field)
                                 : g_strdup("it is not clear which column holds the text");
    return error_set(error, ERROR_BAD_INPUT,
                     "%s: %s; give its name or number with --text-field (%s). --input-format text "
                     "reads the file as it stands",
                     text_file_name(reading->file), cause, list->str);
}

static void *open_with(Reading *reading, Quoting quoting, Error *error)
{
    const char *sample = text_file_start(reading->file, 1, error);
    /* The layout needs a heading and a row, however long that is. */
    while (sample && text_count_lines(sample, strlen(sample)) < 2 &&
           strlen(sample) < (size_t)LARGEST_RECORD_MIB << 20) {
        size_t size = strlen(sample);
        sample = text_file_start(reading->file, 2 * size + 1, error);
        if (sample && strlen(sample) == size)
            break;
    }
    g_auto(GStrv) lines = shape_first_lines(sample ? sample : "");
    Table *table = g_new0(Table, 1);
    Layout *layout = &table->layout;
    *layout = layout_of(lines, reading->field, quoting);
    rows_init(&table->rows, layout->dialect);
    if (layout->column < 0 && layout->top)
        refuse_layout(reading, layout, error);
    else if (layout->first_row > layout->has_heading)
        reading_notice(reading, "what stands above the table is passed over as its title");
    if (layout->column < 0 || reading->field || layout->width == 1)
        return table;
    const char *heading = layout->top->pdata[layout->column];
    if (!layout->has_heading)
        reading_notice(reading, "reading column %d of %u; --text-field names another",
                       layout->column + 1, layout->width);
    else if (g_ascii_strcasecmp(heading, "text") != 0)
        reading_notice(reading, "reading the column `%s`; --text-field names another", heading);
    return table;
}

static void *open_table(Reading *reading, Error *error)
{
    return open_with(reading, QUOTES_UNKNOWN, error);
}

static void *open_csv(Reading *reading, Error *error)
{
    return open_with(reading, QUOTES_USED, error);
}

static void *open_tsv(Reading *reading, Error *error)
{
    return open_with(reading, QUOTES_UNUSED, error);
}

static void close_table(void *reader)
{
    Table *table = reader;
    layout_clear(&table->layout);
    rows_clear(&table->rows);
    g_free(table);
}

/* Files that were joined each bring their heading. */
static bool repeats_heading(const Table *table)
{
    const GPtrArray *cells = table->rows.cells, *heading = table->layout.top;
    bool is_same = table->layout.has_heading && cells->len == heading->len;
    for (unsigned column = 0; is_same && column < cells->len; column++)
        is_same = strcmp(cells->pdata[column], heading->pdata[column]) == 0;
    return is_same;
}

static bool add_row(Reading *reading, const Table *table, Error *error)
{
    const GPtrArray *cells = table->rows.cells;
    unsigned width = cells->len, column = MAX(table->layout.column, 0);
    while (width > table->layout.width && !*(char *)cells->pdata[width - 1])
        width--;
    if (width <= column || width > table->layout.width)
        return reading_refuse_record(reading, table->row_line, error,
                                     "this row has %u %s, where the table has %u", width,
                                     width == 1 ? "cell" : "cells", table->layout.width);
    uint64_t line = table->row_line;
    for (unsigned before = 0; before < column; before++)
        line += text_count_lines(cells->pdata[before], strlen(cells->pdata[before]));
    reading_add_record(reading, cells->pdata[column], line, true);
    return true;
}

static bool read_table(Reading *reading, void *reader, Error *error)
{
    Table *table = reader;
    const char *line = text_file_line(reading->file, error);
    bool is_open = table->rows.state == ROW_OPEN;
    if (is_open && (!line || table->rows.size > (size_t)LARGEST_RECORD_MIB << 20))
        return text_file_refuse(reading->file, table->row_line, error,
                                "a quote opens here, and none closes it within the file or %d MiB",
                                LARGEST_RECORD_MIB);
    if (!line)
        return false;
    if (!is_open)
        table->row_line = text_file_line_number(reading->file);
    RowState state = rows_feed(&table->rows, line);
    if (state == ROW_OPEN || (state == ROW_WHOLE && table->rows.cells->len == 0) ||
        table->rows_read++ < table->layout.first_row || repeats_heading(table))
        return true;
    if (state == ROW_WHOLE)
        return add_row(reading, table, error);
    return reading_refuse_record(
        reading, table->row_line, error, "text follows a cell's closing quote%s",
        table->layout.dialect.separator == '\t' ? "; --input-format tsv takes quotes as text" : "");
}

#define TABLE .title = "a table", .has_records = true, .read = read_table, .close = close_table

const InputFormat table_format = {TABLE, .extensions = "csv tsv psv", .open = open_table};
const InputFormat csv_format = {TABLE, .names = "csv", .open = open_csv};
const InputFormat tsv_format = {TABLE, .names = "tsv", .open = open_tsv};
