/* Picks the text out of JSON records. A field's path, such as `article.body`, leads through objects
 * and through every item of an array on the way; `*` is any key. An array of strings could be words
 * or paragraphs, so it is read, as paragraphs, only if the path ends with []. */
#include <cJSON.h>
#include <string.h>

#include "client/input/formats/json_records.h"
#include "client/input/formats/shape.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(cJSON, cJSON_Delete)

enum { MOST_LISTED_BYTES = 300 };

typedef struct {
    JsonRecords records;
    char *path;
    bool takes_lists;
    GPtrArray *found; /* the record's strings at the path */
    uint64_t count;   /* of the records so far */
} Json;

static void *open_json(Reading *reading, Error *error)
{
    (void)error;
    Json *json = g_new(Json, 1);
    *json = (Json){.path = g_strdup(reading->field ? reading->field : "text"),
                   .found = g_ptr_array_new()};
    json->takes_lists = g_str_has_suffix(json->path, "[]");
    if (json->takes_lists)
        json->path[strlen(json->path) - 2] = '\0';
    json_records_init(&json->records, reading->file);
    return json;
}

static void close_json(void *reader)
{
    Json *json = reader;
    json_records_clear(&json->records);
    g_ptr_array_unref(json->found);
    g_free(json->path);
    g_free(json);
}

/* Whether the path leads to text, or to null, everywhere. A key may itself have a dot. */
static bool collect(Json *json, cJSON *value, const char *path)
{
    bool takes_all = cJSON_IsObject(value) && *path == '*' && strchr(".", path[1]);
    if (takes_all || (cJSON_IsArray(value) && (*path || json->takes_lists))) {
        path += takes_all ? 1 + (path[1] == '.') : 0;
        bool is_whole = true;
        for (cJSON *item = value->child; item; item = item->next)
            is_whole &= collect(json, item, path);
        return is_whole;
    }
    if (!*path) {
        if (cJSON_IsString(value))
            g_ptr_array_add(json->found, value);
        return cJSON_IsString(value) || cJSON_IsNull(value);
    }
    if (!cJSON_IsObject(value))
        return false;
    for (size_t length = strlen(path); length > 0; length--) {
        g_autofree char *key = strchr(".", path[length]) ? g_strndup(path, length) : NULL;
        cJSON *field = key ? cJSON_GetObjectItemCaseSensitive(value, key) : NULL;
        if (field)
            return collect(json, field, path + length + (path[length] == '.'));
    }
    return false;
}

/* A whole corpus is often wrapped in one object: {"version": 1, "data": [{"text": ...}]}. */
static bool collect_wrapped(Json *json, const cJSON *wrapper)
{
    cJSON *only = NULL;
    for (cJSON *field = wrapper->child; field; field = field->next) {
        if (!cJSON_IsArray(field) || !cJSON_GetObjectItemCaseSensitive(field->child, json->path))
            continue;
        if (only)
            return false;
        only = field;
    }
    return only && collect(json, only, json->path);
}

/* Lists the paths of the record's strings, going by the first item of each array. */
static void list_paths(const cJSON *value, GString *path, GString *list)
{
    size_t before = path->len;
    if (cJSON_IsString(value))
        g_string_append_printf(list, "%s`%s`", list->len ? ", " : "; this one has ", path->str);
    if (cJSON_IsArray(value) && value->child)
        list_paths(value->child, g_string_append(path, cJSON_IsString(value->child) ? "[]" : ""),
                   list);
    for (const cJSON *field = cJSON_IsObject(value) ? value->child : NULL;
         field && list->len < MOST_LISTED_BYTES; field = field->next) {
        g_string_append_printf(g_string_truncate(path, before), "%s%s", before ? "." : "",
                               field->string);
        list_paths(field, path, list);
    }
    g_string_truncate(path, before);
}

static bool refuse_fields(Reading *reading, const Json *json, const cJSON *record, Error *error)
{
    g_autoptr(GString) path = g_string_new(NULL);
    g_autoptr(GString) list = g_string_new(NULL);
    if (!reading->skips_bad_records)
        list_paths(record, path, list);
    /* Once the field has been found, it is the record that is wrong and not the name. */
    return reading_refuse_record(
        reading, json->records.line, error, "record %" G_GUINT64_FORMAT " has no string `%s`%s%s",
        json->count, json->path,
        reading->last_place.end > 2 * json->count ? "" : "; name the field with --text-field",
        list->str);
}

/* Leaves in each string's `valueint` its place among the record's strings and keys. */
static int number_strings(cJSON *value, int next)
{
    next += value->string != NULL;
    if (cJSON_IsString(value))
        value->valueint = next++;
    for (cJSON *item = value->child; item; item = item->next)
        next = number_strings(item, next);
    return next;
}

/* With \n for every line end, and characters for the stand-ins. */
static void append_mended(Reading *reading, GString *text, const char *from)
{
    for (;; from++) {
        size_t length = strcspn(from, "\r\xfe\xff");
        g_string_append_len(text, from, (gssize)length);
        from += length;
        if (!*from)
            return;
        reading->half_characters += (guchar)*from == JSON_HALF_CHARACTER;
        reading->replaced_nuls += (guchar)*from == JSON_NUL;
        if (*from != '\r')
            g_string_append(text, (guchar)*from == JSON_NUL ? " " : "\xef\xbf\xbd");
        else if (from[1] != '\n')
            g_string_append_c(text, '\n');
    }
}

static bool add_found(Reading *reading, const Json *json, Error *error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (json->found->len == 0)
        reading_add_record(reading, "", json->records.line, false);
    for (unsigned index = 0; index < json->found->len; index++) {
        const cJSON *string = json->found->pdata[index];
        uint64_t line = g_array_index(json->records.string_lines, uint64_t, string->valueint);
        if (strchr(string->valuestring, JSON_NUL) && !reading->replaces_nuls)
            return reading_refuse_record(reading, line, error,
                                         "`%s` holds a NUL character (\\u0000), which "
                                         "--replace-bad-bytes reads as a space",
                                         json->path);
        append_mended(reading, g_string_truncate(text, 0), string->valuestring);
        reading_add_record(reading, text->str, line, false);
    }
    return true;
}

static bool read_json(Reading *reading, void *reader, Error *error)
{
    Json *json = reader;
    JsonRecords *records = &json->records;
    if (!json_records_next(records, error))
        return false;
    json->count++;
    g_autoptr(cJSON) record = cJSON_ParseWithOpts(records->text->str, NULL, true);
    if (!record)
        return reading_refuse_record(reading, records->line, error,
                                     "record %" G_GUINT64_FORMAT " is not valid JSON", json->count);
    number_strings(record, 0);
    g_ptr_array_set_size(json->found, 0);
    /* One array of strings holds texts. One on each line could as well hold words. */
    bool is_listed = cJSON_IsString(record) && (records->arrays <= 1 || json->takes_lists);
    bool is_wrapper = json->count == 1 && !records->is_in_array && cJSON_IsObject(record);
    if (collect(json, record, is_listed ? "" : json->path) ||
        (is_wrapper && json->found->len == 0 && collect_wrapped(json, record)))
        return add_found(reading, json, error);
    /* The parts that are whole count, if the user lets the others go. */
    return refuse_fields(reading, json, record, error) && add_found(reading, json, error);
}

const InputFormat json_format = {.names = "json jsonl",
                                 .title = "JSON",
                                 .extensions = "json jsonl ndjson",
                                 .has_records = true,
                                 .open = open_json,
                                 .read = read_json,
                                 .close = close_json};
