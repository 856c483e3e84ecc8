/* Picks the text out of JSON Lines records. */
#include "client/input/json_lines.h"

#include <cJSON.h>
#include <string.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(cJSON, cJSON_Delete)

/* cJSON would end a string at \u0000 without a word. It gets a byte that UTF-8 lacks instead. */
#define NUL_ESCAPE "\\u0000"
enum { NUL_STAND_IN = 0xff };

static cJSON *parse_record(const char *line)
{
    g_autofree char *copy = strstr(line, NUL_ESCAPE) ? g_strdup(line) : NULL;
    for (char *at = copy; at && (at = strchr(at, '\\')) && at[1]; at += 2)
        if (strncmp(at, NUL_ESCAPE, strlen(NUL_ESCAPE)) == 0)
            memset(at, NUL_STAND_IN, strlen(NUL_ESCAPE));
    return cJSON_ParseWithOpts(copy ? copy : line, NULL, true);
}

static const cJSON *find_field(const cJSON *record, const char *field)
{
    const cJSON *found = cJSON_GetObjectItemCaseSensitive(record, field);
    if (found)
        return found;
    g_auto(GStrv) path = g_strsplit(field, ".", -1);
    found = record;
    for (char **name = path; *name && found; name++)
        found = cJSON_IsObject(found) ? cJSON_GetObjectItemCaseSensitive(found, *name) : NULL;
    return found;
}

static void refuse_record(const TextFile *file, const cJSON *record, const char *field,
                          Error *error)
{
    g_autoptr(GString) others = g_string_new(NULL);
    for (const cJSON *item = record->child; item; item = item->next)
        if (cJSON_IsString(item))
            g_string_append_printf(others, "%s`%s`", others->len ? ", " : "; this one has ",
                                   item->string);
    text_file_refuse(file, text_file_line_number(file), error,
                     "the record has no string `%s`; name the field with --text-field%s", field,
                     others->str);
}

static char *with_even_line_ends(const char *text)
{
    char *even = g_strdup(text), *to = strchr(even, '\r');
    if (!to)
        return even;
    for (const char *from = to; *from; from++)
        if (*from != '\r' || from[1] != '\n')
            *to++ = *from == '\r' ? '\n' : *from;
    *to = '\0';
    return even;
}

char *json_lines_next(TextFile *file, const char *field, Error *error)
{
    const char *line = text_file_line(file, error);
    while (line && text_is_blank(line, line + strlen(line)))
        line = text_file_line(file, error);
    if (!line)
        return NULL;
    uint64_t number = text_file_line_number(file);
    g_autoptr(cJSON) record = parse_record(line);
    if (!record || !cJSON_IsObject(record)) {
        text_file_refuse(file, number, error,
                         "this is not JSON Lines, which has one whole object on each line%s",
                         line[strspn(line, " \t")] == '[' ? "; `jq -c '.[]'` converts an array"
                                                          : "");
        return NULL;
    }
    const cJSON *found = find_field(record, field);
    const char *text = cJSON_IsNull(found) ? "" : cJSON_GetStringValue(found);
    if (!text) {
        refuse_record(file, record, field, error);
        return NULL;
    }
    if (!g_utf8_validate(text, -1, NULL)) {
        text_file_refuse(file, number, error, "`%s` holds a NUL character (" NUL_ESCAPE ")", field);
        return NULL;
    }
    return with_even_line_ends(text);
}

bool json_lines_opens(const char *text)
{
    if (*text != '{')
        return false;
    g_autofree char *line = g_strndup(text, strcspn(text, "\n"));
    g_autoptr(cJSON) record = parse_record(line);
    return record && record->child;
}
