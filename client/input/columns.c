/* Splits a table's lines into cells, and takes off its quotes and its heading. */
#include "client/input/columns.h"

#include <string.h>

#include "client/input/formats/shape.h"

enum { MOST_TITLE_LINES = 10, MOST_NAMED_COLUMNS = 32 };

/* A set of columns, with a bit for each. */
#define ALL_COLUMNS UINT32_MAX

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
static ColumnRow split_line(const char *line, char separator, uint32_t columns)
{
    bool is_csv = separator != '\0';
    if (!is_csv)
        separator = strchr(line, '\t') ? '\t' : ' ';
    GPtrArray *cells = g_ptr_array_new();
    for (const char *start = line; *start; columns >>= columns != ALL_COLUMNS) {
        const char *end = start;
        for (bool in_quotes = false; *end && (in_quotes || *end != separator); end++)
            in_quotes ^= is_csv && *end == '"';
        g_autofree char *cell = g_strstrip(g_strndup(start, end - start));
        if (is_csv && is_quoted(cell))
            unquote(cell);
        if (*cell && (columns & 1))
            g_ptr_array_add(cells, g_steal_pointer(&cell));
        start = end + (*end != '\0');
    }
    guint count = cells->len;
    g_ptr_array_add(cells, NULL);
    return (ColumnRow){.count = count,
                       .cells = (char **)g_ptr_array_free(cells, FALSE),
                       .has_spaces = separator == ' '};
}

static char separator_in(const char *first_line)
{
    g_autofree char *line = g_strstrip(g_strdup(first_line));
    /* From the end, since the first word may itself be a comma or a semicolon. */
    const char *separator = strpbrk(line, " \t") ? NULL : strpbrk(g_strreverse(line), ",;");
    return separator ? *separator : '\0';
}

/* A heading that we do not know may have spaces, and then the line below it tells. */
static char csv_separator(char **lines)
{
    while (*lines && text_is_blank(*lines, *lines + strlen(*lines)))
        lines++;
    if (!*lines || strchr(*lines, '\t'))
        return '\0';
    char own = separator_in(*lines), below = lines[1] ? separator_in(lines[1]) : '\0';
    return !own && below && strchr(*lines, below) ? below : own;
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

static void clear_row(void *row)
{
    g_strfreev(((ColumnRow *)row)->cells);
}

static bool is_heading(const char *line, const char *heading)
{
    g_autofree char *lower = g_strdelimit(g_ascii_strdown(line, -1), "\t,;\"_-", ' ');
    g_autoptr(GString) words = g_string_new(g_strstrip(lower));
    while (g_string_replace(words, "  ", " ", 0) > 0)
        continue;
    return pattern_matches(heading, words->str, words->len);
}

static guint count_cells(const char *line, char separator)
{
    ColumnRow row = split_line(line, separator, ALL_COLUMNS);
    clear_row(&row);
    return row.count;
}

/* The columns that a line names as a heading: all of them, two among others, or none. An index
 * that pandas or R wrote has no name. */
static uint32_t named_columns(const char *line, const char *mark, const char *heading)
{
    bool has_index = mark && mark == line + strspn(line, "\"");
    if (!has_index && is_heading(line, heading))
        return ALL_COLUMNS;
    if (!mark)
        return 0;
    g_auto(GStrv) cells = g_strsplit(line, (char[]){*mark, '\0'}, MOST_NAMED_COLUMNS);
    for (unsigned first = 0; cells[first]; first++)
        for (unsigned second = first + 1; cells[second]; second++) {
            g_autofree char *both = g_strjoin(" ", cells[first], cells[second], NULL);
            if (is_heading(both, heading))
                return 1U << first | 1U << second;
        }
    return 0;
}

typedef struct {
    uint64_t line; /* 0 if there is none */
    char separator;
    uint32_t columns;
} Heading;

/* Only lines of one cell may stand above a heading. A lone line of words is none, since `left
 * right` is also a pair. */
static Heading find_heading(char **lines, const char *heading)
{
    Heading none = {.separator = heading ? csv_separator(lines) : '\0', .columns = ALL_COLUMNS};
    for (unsigned index = 0; heading && lines[index] && index < MOST_TITLE_LINES; index++) {
        const char *line = lines[index], *mark = strpbrk(line, "\t,;");
        uint32_t columns = named_columns(line, mark, heading);
        if (!columns || (!mark && !lines[index + 1]))
            continue;
        for (unsigned above = 0; above < index; above++)
            if (count_cells(lines[above], mark ? *mark : '\0') > 1)
                return none;
        return (Heading){index + 1, mark && *mark != '\t' ? *mark : '\0', columns};
    }
    return none;
}

GArray *columns_read(TextFile *file, const char *heading, Error *error)
{
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(ColumnRow));
    const char *sample = text_file_start(file, SAMPLE_BYTES, error);
    g_auto(GStrv) first_lines = shape_first_lines(sample ? sample : "");
    Heading top = find_heading(first_lines, heading);

    g_array_set_clear_func(rows, clear_row);
    for (const char *line = NULL; (line = text_file_line(file, error));) {
        if (text_file_line_number(file) <= top.line || text_is_blank(line, line + strlen(line)))
            continue;
        ColumnRow row = split_line(line, top.separator, top.columns);
        row.line = text_file_line_number(file);
        if (row.count == 0)
            clear_row(&row);
        else
            g_array_append_val(rows, row);
    }
    guint width = rows->len > 0 && !top.separator ? g_array_index(rows, ColumnRow, 0).count : 0;
    for (guint column = 0; column < width; column++)
        unquote_column(rows, column);
    return error->code == ERROR_NONE ? g_steal_pointer(&rows) : NULL;
}
