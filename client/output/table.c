/* Results as aligned columns, and as a key a line. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "client/lib/json.h"
#include "client/output/sheet.h"
#include "client/output/terminal.h"

enum { WIDEST_COLUMN = 48 }; /* one huge word must not push every row apart */

static void append_cell(GString *cell, const Value *value)
{
    if (!value || value->type == MSGPACK_OBJECT_NIL) {
        g_string_append_c(cell, '-');
    } else if (value_string(value)) {
        g_string_append(cell, value_string(value));
    } else if (value_is_float(value)) {
        double number = value_double(value);
        g_string_append_printf(cell, number != 0 && fabs(number) < 0.001 ? "%.2e" : "%.3f", number);
    } else if (value->type == MSGPACK_OBJECT_BOOLEAN) {
        g_string_append(cell, value_bool(value) ? "yes" : "no");
    } else if (value->type == MSGPACK_OBJECT_ARRAY) {
        for (size_t i = 0; i < value_length(value); i++) {
            g_string_append(cell, i > 0 ? " " : "");
            append_cell(cell, value_item(value, i));
        }
    } else {
        json_append(cell, value);
    }
}

static char *cell_text(const Value *value)
{
    g_autoptr(GString) cell = g_string_new(NULL);
    append_cell(cell, value);
    return terminal_safe(cell->str);
}

typedef struct {
    const char *key;
    size_t width;
    bool numeric;
} Column;

static Column measure_column(const Value *rows, const char *key)
{
    Column column = {key, strlen(key), false};
    for (size_t row = 0; row < value_length(rows); row++) {
        const Value *value = value_field(value_item(rows, row), key);
        g_autofree char *text = cell_text(value);
        column.width = MAX(column.width, MIN(terminal_width(text), WIDEST_COLUMN));
        column.numeric |= value_is_number(value);
    }
    return column;
}

/* A NULL row is the heading. */
static void print_row(const Value *row, const Column *columns, size_t count)
{
    g_autoptr(GString) line = g_string_new(NULL);

    for (const Column *column = columns; column < columns + count; column++) {
        g_autofree char *text =
            row ? cell_text(value_field(row, column->key)) : g_strdup(column->key);
        int padding = (int)(column->width - MIN(column->width, terminal_width(text)));
        g_string_append_printf(line, "%*s%s%*s  ", column->numeric ? padding : 0, "", text,
                               column->numeric ? 0 : padding, "");
    }
    terminal_print("%s\n", g_strchomp(line->str));
}

static void print_aligned(const Value *rows, const char *columns)
{
    g_auto(GStrv) keys = g_strsplit(columns, " ", -1);
    size_t count = g_strv_length(keys);
    g_autofree Column *layout = g_new(Column, count);

    for (size_t i = 0; i < count; i++)
        layout[i] = measure_column(rows, keys[i]);
    print_row(NULL, layout, count);
    for (size_t row = 0; row < value_length(rows); row++)
        print_row(value_item(rows, row), layout, count);
}

void terminal_table(const Value *result, const char *rows_key, const char *columns)
{
    const Value *rows = value_field(result, rows_key);
    (sheet_is_wanted() ? sheet_print_rows : print_aligned)(rows, columns);
    if (value_field(result, "next"))
        terminal_warn("%zu of %" PRIu64 " shown; for more, add --offset %" PRIu64 " or --limit",
                      value_length(rows), field_uint(result, "total"), field_uint(result, "next"));
}

static bool is_map(const Value *value)
{
    return value && value->type == MSGPACK_OBJECT_MAP;
}

static void print_fields(const Value *map, int indent)
{
    const msgpack_object_map *entries = &map->via.map;
    int width = 0;

    for (uint32_t i = 0; i < entries->size; i++)
        width = MAX(width, (int)strlen(value_string(&entries->ptr[i].key)));
    for (uint32_t i = 0; i < entries->size; i++) {
        const char *key = value_string(&entries->ptr[i].key);
        const Value *value = &entries->ptr[i].val;
        if (is_map(value)) {
            terminal_print("%*s%s\n", indent, "", key);
            print_fields(value, indent + 2);
            continue;
        }
        g_autofree char *text = cell_text(value);
        terminal_print("%*s%-*s  %s\n", indent, "", width, key, text);
    }
}

void terminal_fields(const Value *map)
{
    if (is_map(map) && sheet_is_wanted())
        sheet_print_fields(map);
    else if (is_map(map))
        print_fields(map, 0);
}
