/* For one thread at a time. */
#include "client/output/sheet.h"

#include <csv.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "client/lib/json.h"
#include "client/output/terminal.h"

static char cell_separator; /* 0 unless a sheet is wanted */
static bool is_begun, is_inside_row, is_on_terminal;

void sheet_choose(char separator)
{
    cell_separator = separator;
    is_on_terminal = isatty(STDOUT_FILENO);
}

bool sheet_is_wanted(void)
{
    return cell_separator != '\0';
}

bool sheet_is_begun(void)
{
    return is_begun;
}

static void begin_cell(FILE *stream)
{
    if (is_inside_row)
        putc(cell_separator, stream);
    else
        terminal_progress_end();
    is_begun = is_inside_row = true;
}

void sheet_end_row(FILE *stream)
{
    putc('\n', stream);
    is_inside_row = false;
}

/* Spreadsheets pass over leading blanks, and some take the full-width signs too. */
static bool needs_mark(const char *text)
{
    gunichar first = g_utf8_get_char_validated(text + strspn(text, "' \t\r\n"), -1);
    return first != 0 && g_utf8_strchr("=+-@＝＋－＠", -1, first);
}

void sheet_text(FILE *stream, const char *text)
{
    begin_cell(stream);
    if (!text)
        return;
    g_autofree char *safe = stream == stdout && is_on_terminal ? terminal_safe(text) : NULL;
    g_autofree char *cell = g_strconcat(needs_mark(text) ? "'" : "", safe ? safe : text, NULL);
    if (strpbrk(cell, cell_separator == ',' ? "\",;\t\r\n" : "\"\t\r\n"))
        csv_fwrite(stream, cell, strlen(cell));
    else
        fputs(cell, stream);
}

void sheet_count(FILE *stream, uint64_t count)
{
    begin_cell(stream);
    fprintf(stream, "%" PRIu64, count);
}

/* A spreadsheet keeps 15 digits. */
void sheet_number(FILE *stream, double number)
{
    begin_cell(stream);
    if (isfinite(number))
        fprintf(stream, "%.15g", number);
}

/* A list has spaces between its items. */
static void append_plain(GString *text, const Value *value)
{
    if (value_string(value)) {
        g_string_append(text, value_string(value));
    } else if (value->type == MSGPACK_OBJECT_ARRAY) {
        for (size_t i = 0; i < value_length(value); i++)
            append_plain(g_string_append(text, i > 0 ? " " : ""), value_item(value, i));
    } else {
        json_append(text, value);
    }
}

void sheet_value(FILE *stream, const Value *value)
{
    if (!value || value->type == MSGPACK_OBJECT_NIL) {
        sheet_text(stream, NULL);
    } else if (value->type == MSGPACK_OBJECT_POSITIVE_INTEGER) {
        sheet_count(stream, value_uint(value));
    } else if (value_is_number(value)) {
        sheet_number(stream, value_double(value));
    } else {
        g_autoptr(GString) text = g_string_new(NULL);
        append_plain(text, value);
        sheet_text(stream, text->str);
    }
}

void sheet_heading(FILE *stream, const char *columns)
{
    g_auto(GStrv) keys = g_strsplit(columns, " ", -1);
    for (char **key = keys; *key; key++)
        sheet_text(stream, *key);
    sheet_end_row(stream);
}

void sheet_print_rows(const Value *rows, const char *columns)
{
    g_auto(GStrv) keys = g_strsplit(columns, " ", -1);
    sheet_heading(stdout, columns);
    for (size_t row = 0; row < value_length(rows); row++) {
        for (char **key = keys; *key; key++)
            sheet_value(stdout, value_field(value_item(rows, row), *key));
        sheet_end_row(stdout);
    }
}

/* Prints the values or, if there is a prefix, their keys: those of an inner map as `outer.inner`.
 */
static void print_leaves(const Value *map, const char *prefix)
{
    for (uint32_t i = 0; i < map->via.map.size; i++) {
        const Value *value = &map->via.map.ptr[i].val;
        bool is_map = value->type == MSGPACK_OBJECT_MAP;
        g_autofree char *key = prefix ? g_strconcat(prefix, value_string(&map->via.map.ptr[i].key),
                                                    is_map ? "." : "", NULL)
                                      : NULL;
        if (is_map)
            print_leaves(value, key);
        else if (key)
            sheet_text(stdout, key);
        else
            sheet_value(stdout, value);
    }
}

void sheet_print_fields(const Value *map)
{
    print_leaves(map, "");
    sheet_end_row(stdout);
    print_leaves(map, NULL);
    sheet_end_row(stdout);
}
