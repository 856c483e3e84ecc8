/* cJSON reads. Writing is done here, since cJSON rounds counts above 2^53 and passes on the C1
 * control characters. */
#include "client/lib/json.h"

#include <cJSON.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "proto/wire/pack.h"

enum { MAX_DEPTH = 8 };

bool value_is_float(const Value *value)
{
    return value &&
           (value->type == MSGPACK_OBJECT_FLOAT32 || value->type == MSGPACK_OBJECT_FLOAT64);
}

bool value_is_number(const Value *value)
{
    return value_is_float(value) || (value && (value->type == MSGPACK_OBJECT_POSITIVE_INTEGER ||
                                               value->type == MSGPACK_OBJECT_NEGATIVE_INTEGER));
}

bool is_control_character(gunichar character)
{
    return character < 0x20 || (character >= 0x7f && character < 0xa0) ||
           (character >= 0x2028 && character <= 0x202e) ||
           (character >= 0x2066 && character <= 0x2069);
}

void json_append_string(GString *json, const char *text)
{
    g_string_append_c(json, '"');
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (character == '"' || character == '\\')
            g_string_append_c(json, '\\');
        if (character == '\n')
            g_string_append(json, "\\n");
        else if (is_control_character(character))
            g_string_append_printf(json, "\\u%04x", character);
        else
            g_string_append_unichar(json, character);
    }
    g_string_append_c(json, '"');
}

static void append_float(GString *json, double number)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    if (g_ascii_strtod(g_ascii_formatd(text, sizeof text, "%.15g", number), NULL) != number)
        g_ascii_dtostr(text, sizeof text, number);
    g_string_append(json, isfinite(number) ? text : "null");
}

static void append_container(GString *json, const Value *value)
{
    bool is_map = value->type == MSGPACK_OBJECT_MAP;
    size_t count = is_map ? value->via.map.size : value_length(value);

    g_string_append_c(json, is_map ? '{' : '[');
    for (size_t i = 0; i < count; i++) {
        if (i > 0)
            g_string_append_c(json, ',');
        if (is_map) {
            json_append(json, &value->via.map.ptr[i].key);
            g_string_append_c(json, ':');
        }
        json_append(json, is_map ? &value->via.map.ptr[i].val : value_item(value, i));
    }
    g_string_append_c(json, is_map ? '}' : ']');
}

static void append_binary(GString *json, const Value *value)
{
    size_t size = 0;
    const void *data = value_bytes(value, &size);
    g_autofree char *encoded = g_base64_encode(data, size);
    json_append_string(json, encoded);
}

void json_append(GString *json, const Value *value)
{
    switch (value ? value->type : MSGPACK_OBJECT_NIL) {
    case MSGPACK_OBJECT_BOOLEAN:
        g_string_append(json, value_bool(value) ? "true" : "false");
        break;
    case MSGPACK_OBJECT_POSITIVE_INTEGER:
        g_string_append_printf(json, "%" PRIu64, value_uint(value));
        break;
    case MSGPACK_OBJECT_NEGATIVE_INTEGER:
        g_string_append_printf(json, "%" PRId64, value_int(value));
        break;
    case MSGPACK_OBJECT_FLOAT32:
    case MSGPACK_OBJECT_FLOAT64:
        append_float(json, value_double(value));
        break;
    case MSGPACK_OBJECT_STR:
        json_append_string(json, value_string(value));
        break;
    case MSGPACK_OBJECT_BIN:
        append_binary(json, value);
        break;
    case MSGPACK_OBJECT_ARRAY:
    case MSGPACK_OBJECT_MAP:
        append_container(json, value);
        break;
    default:
        g_string_append(json, "null");
    }
}

static bool pack_children(Packer *packer, const cJSON *parent, int depth, Error *error)
{
    if (depth > MAX_DEPTH)
        return error_set(error, ERROR_USAGE, "the JSON is nested deeper than %d", MAX_DEPTH);
    for (const cJSON *item = parent->child; item; item = item->next) {
        const char *key = cJSON_IsObject(parent) ? item->string : NULL;
        double number = item->valuedouble;
        if (cJSON_IsObject(item) || cJSON_IsArray(item)) {
            (cJSON_IsObject(item) ? pack_map : pack_array)(packer, key);
            if (!pack_children(packer, item, depth + 1, error))
                return false;
            pack_end(packer);
        } else if (cJSON_IsNumber(item) && !isfinite(number)) {
            return error_set(error, ERROR_USAGE, "the JSON holds a number that is too large");
        } else if (cJSON_IsNumber(item) && number == trunc(number) && fabs(number) <= 0x1p53) {
            pack_int(packer, key, (int64_t)number);
        } else if (cJSON_IsNumber(item)) {
            pack_double(packer, key, number);
        } else if (cJSON_IsBool(item)) {
            pack_bool(packer, key, cJSON_IsTrue(item));
        } else {
            pack_string(packer, key, cJSON_GetStringValue(item));
        }
    }
    return true;
}

/* cJSON would end the string there without a word. */
static bool has_escaped_nul(const char *json)
{
    for (const char *at = json; *at; at++)
        if (*at == '\\' && at[1] && strncmp(++at, "u0000", 5) == 0)
            return true;
    return false;
}

GBytes *json_to_msgpack(const char *json, Error *error)
{
    const char *end = json;
    cJSON *root = cJSON_ParseWithOpts(json, &end, true);
    g_autoptr(Packer) packer = packer_new();
    bool packed = false;

    if (!root)
        error_set(error, ERROR_USAGE, "the parameters are not JSON: see byte %td", end - json + 1);
    else if (!cJSON_IsObject(root))
        error_set(error, ERROR_USAGE, "the parameters must be a JSON object");
    else if (has_escaped_nul(json))
        error_set(error, ERROR_USAGE, "the JSON holds a NUL character");
    else
        packed = pack_children(packer, root, 0, error);
    cJSON_Delete(root);
    return packed ? packer_finish(packer) : NULL;
}
