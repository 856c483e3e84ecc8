/* Follows only strings and brackets, and leaves the rest of the grammar to cJSON. A broken record
 * must not swallow those after it, so a record also ends at a line end inside a string, and at a
 * line that opens with { where no value can follow. */
#include "client/input/formats/json_records.h"

#include <cJSON.h>
#include <string.h>

#include "proto/prose.h"

enum { ESCAPE_BYTES = 6 }; /* \uXXXX */

void json_records_init(JsonRecords *records, TextFile *file)
{
    *records = (JsonRecords){.text = g_string_new(NULL),
                             .string_lines = g_array_new(FALSE, FALSE, sizeof(uint64_t)),
                             .file = file,
                             .input = g_string_new(NULL),
                             .current_line = 1};
}

void json_records_clear(JsonRecords *records)
{
    g_string_free(records->text, TRUE);
    g_string_free(records->input, TRUE);
    g_array_unref(records->string_lines);
}

/* The unread input: `size` bytes or more, or up to a line's end. It is empty only at the end. */
static const char *look_ahead(JsonRecords *records, size_t size, Error *error)
{
    GString *input = records->input;
    while (input->len - records->used < size && !strchr(input->str + records->used, '\n')) {
        g_string_erase(input, 0, (gssize)records->used);
        records->used = 0;
        if (records->text->len > (size_t)LARGEST_RECORD_MIB << 20)
            text_file_refuse(records->file, records->line, error,
                             "the record is longer than %d MiB, which is the limit; `jq -c` can "
                             "write its parts one a line",
                             LARGEST_RECORD_MIB);
        if (!text_file_read(records->file, input, error))
            break;
    }
    return error->code == ERROR_NONE ? input->str + records->used : "";
}

static void copy(JsonRecords *records, size_t size)
{
    g_string_append_len(records->text, records->input->str + records->used, (gssize)size);
    records->used += size;
}

/* The number in \uXXXX, or -1. */
static int escaped_unit(const char *at)
{
    int unit = 0;
    if (at[0] != '\\' || at[1] != 'u')
        return -1;
    for (int index = 2; index < ESCAPE_BYTES; index++) {
        if (!g_ascii_isxdigit(at[index]))
            return -1;
        unit = unit * 16 + g_ascii_xdigit_value(at[index]);
    }
    return unit;
}

static void copy_escape(JsonRecords *records, Error *error)
{
    enum { HIGH_HALF = 0xd800, LOW_HALF = 0xdc00, HALF_MASK = ~0x3ff };
    const char *at = look_ahead(records, (size_t)2 * ESCAPE_BYTES, error);
    int unit = escaped_unit(at), half = unit & HALF_MASK;
    if (half == HIGH_HALF && (escaped_unit(at + ESCAPE_BYTES) & HALF_MASK) == LOW_HALF) {
        copy(records, (size_t)2 * ESCAPE_BYTES);
    } else if (unit == 0 || half == HIGH_HALF || half == LOW_HALF) {
        g_string_append_c(records->text, (char)(unit == 0 ? JSON_NUL : JSON_HALF_CHARACTER));
        records->used += ESCAPE_BYTES;
    } else if (unit < 0 && *at && at[1] == 'u') {
        /* cJSON would read bad digits as \u0000. This is an escape that it refuses. */
        copy(records, 1);
        g_string_append_c(records->text, '?');
    } else if (*at) {
        copy(records, at[1] == '"' || at[1] == '\\' ? 2 : 1);
    }
}

/* False if its line ends first. */
static bool copy_string(JsonRecords *records, Error *error)
{
    g_array_append_val(records->string_lines, records->current_line);
    copy(records, 1);
    for (const char *at = NULL; *(at = look_ahead(records, 1, error)) && *at != '\n';) {
        if (*at == '\\') {
            copy_escape(records, error);
            continue;
        }
        copy(records, *at == '"' ? 1 : strcspn(at, "\"\\\n"));
        if (*at == '"')
            return true;
    }
    return false;
}

static void copy_other(JsonRecords *records, Error *error)
{
    static const char *const not_numbers[] = {"NaN", "Infinity", "-Infinity"};
    const char *at = records->input->str + records->used;
    for (size_t index = 0; strchr("NI-", *at) && index < G_N_ELEMENTS(not_numbers); index++) {
        size_t length = strlen(not_numbers[index]);
        at = look_ahead(records, length, error);
        if (strncmp(at, not_numbers[index], length) == 0) {
            g_string_append(records->text, "null");
            records->used += length;
            return;
        }
    }
    records->current_line += *at == '\n';
    copy(records, *at != '\0');
}

static bool find_record(JsonRecords *records, Error *error)
{
    for (const char *at = NULL; *(at = look_ahead(records, 1, error));) {
        gunichar character = g_utf8_get_char(at);
        if (*at == (records->is_in_array ? ']' : '[')) {
            records->is_in_array = *at == '[';
            records->arrays += records->is_in_array;
        } else if (!prose_is_space(character) && character != BYTE_ORDER_MARK && *at != ',') {
            return true;
        }
        records->current_line += *at == '\n';
        records->used += g_utf8_next_char(at) - at;
    }
    if (records->is_in_array)
        text_file_refuse(records->file, records->current_line - 1, error,
                         "the JSON array does not end; is the file cut short?");
    return false;
}

static void copy_bracketed(JsonRecords *records, Error *error)
{
    char last = ',';
    int depth = 0;
    for (const char *at = NULL; *(at = look_ahead(records, 1, error));) {
        char next = *at;
        bool opens_line = depth > 0 && records->text->str[records->text->len - 1] == '\n';
        if (next == '{' && opens_line && !strchr("[,:", last))
            return;
        depth += (next == '{' || next == '[') - (next == '}' || next == ']');
        if (depth > CJSON_NESTING_LIMIT)
            text_file_refuse(records->file, records->line, error,
                             "the JSON is nested more than %d deep, which is the limit",
                             CJSON_NESTING_LIMIT);
        if (next != '"')
            copy_other(records, error);
        else if (!copy_string(records, error))
            return;
        if (depth == 0)
            return;
        if (!g_ascii_isspace(next))
            last = next;
    }
}

bool json_records_next(JsonRecords *records, Error *error)
{
    g_string_truncate(records->text, 0);
    g_array_set_size(records->string_lines, 0);
    if (!find_record(records, error))
        return false;
    records->line = records->current_line;
    if (strchr("{[\"", records->input->str[records->used])) {
        copy_bracketed(records, error);
        return error->code == ERROR_NONE;
    }
    const char *ends = records->is_in_array ? ",]\n" : "\n";
    while (!strchr(ends, *look_ahead(records, 1, error)))
        copy_other(records, error);
    return error->code == ERROR_NONE;
}
