/* Splits a table's lines into cells, and takes off its quotes and its heading. */
#include "client/input/columns.h"

#include <string.h>

static bool is_quoted(const char *cell)
{
    size_t length = strlen(cell);
    return length > 2 && cell[0] == '"' && cell[length - 1] == '"';
}

static void unquote(char *cell)
{
    char *to = cell;
    for (const char *from = cell + 1; from[0] && from[1];
         from += 1 + (from[0] == '"' && from[1] == '"'))
        *to++ = *from;
    *to = '\0';
}

/* Without a separator, tabs or spaces are one. Empty cells are left out. */
static ColumnRow split_line(const char *line, char separator)
{
    bool is_csv = separator != '\0';
    if (!is_csv)
        separator = strchr(line, '\t') ? '\t' : ' ';
    GPtrArray *cells = g_ptr_array_new();
    for (const char *start = line; *start;) {
        const char *end = start;
        for (bool in_quotes = false; *end && (in_quotes || *end != separator); end++)
            in_quotes ^= is_csv && *end == '"';
        g_autofree char *cell = g_strstrip(g_strndup(start, end - start));
        if (is_csv && is_quoted(cell))
            unquote(cell);
        if (*cell)
            g_ptr_array_add(cells, g_steal_pointer(&cell));
        start = end + (*end != '\0');
    }
    guint count = cells->len;
    g_ptr_array_add(cells, NULL);
    return (ColumnRow){.count = count,
                       .cells = (char **)g_ptr_array_free(cells, FALSE),
                       .has_spaces = separator == ' '};
}

static char csv_separator(const char *first_line)
{
    g_autofree char *line = g_strstrip(g_strdup(first_line));
    /* From the end, since the first word may itself be a comma or a semicolon. */
    const char *separator = strpbrk(line, " \t") ? NULL : strpbrk(g_strreverse(line), ",;");
    return separator ? *separator : '\0';
}

static void unquote_column(GArray *rows, guint column)
{
    ColumnRow *first = (ColumnRow *)rows->data, *end = first + rows->len;
    for (const ColumnRow *row = first; row < end; row++)
        if (column >= row->count || !is_quoted(row->cells[column]))
            return;
    for (ColumnRow *row = first; row < end; row++)
        unquote(row->cells[column]);
}

static bool is_heading(const ColumnRow *row, const char *const *headings)
{
    g_autofree char *joined = g_strjoinv(" ", row->cells);
    g_autoptr(GString) text = g_string_ascii_down(g_string_new(joined));
    g_string_replace(text, "\"", "", 0);
    return g_strv_contains(headings, text->str);
}

static void clear_row(void *row)
{
    g_strfreev(((ColumnRow *)row)->cells);
}

GArray *columns_read(TextFile *file, const char *const *headings, Error *error)
{
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(ColumnRow));
    char separator = '\0';
    bool is_first = true;

    g_array_set_clear_func(rows, clear_row);
    for (const char *line = NULL; (line = text_file_line(file, error));) {
        if (text_is_blank(line, line + strlen(line)))
            continue;
        if (is_first && headings)
            separator = csv_separator(line);
        ColumnRow row = split_line(line, separator);
        row.line = text_file_line_number(file);
        if (row.count == 0 || (is_first && headings && is_heading(&row, headings)))
            clear_row(&row);
        else
            g_array_append_val(rows, row);
        is_first = false;
    }
    guint width = rows->len > 0 && !separator ? g_array_index(rows, ColumnRow, 0).count : 0;
    for (guint column = 0; column < width; column++)
        unquote_column(rows, column);
    return error->code == ERROR_NONE ? g_steal_pointer(&rows) : NULL;
}
