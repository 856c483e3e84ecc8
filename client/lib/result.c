/* A call's result, and its two encodings, each made when it is first asked for. */
#include "client/lib/result.h"

#include <math.h>

#include "client/lib/internal.h"
#include "client/lib/json.h"

typedef struct {
    GString *msgpack, *json;
} Encodings;

struct lgd_result {
    Message *message;
    const Value *value;
    Encodings *encodings; /* apart, so that a const result can fill them in */
};

static const Value empty_map = {.type = MSGPACK_OBJECT_MAP};

lgd_result *result_new(Message *message, const Value *value)
{
    lgd_result *result = g_new(lgd_result, 1);
    *result = (lgd_result){message, value ? value : &empty_map, g_new0(Encodings, 1)};
    return result;
}

const Value *result_value(const lgd_result *result)
{
    return result->value;
}

static void clear_encodings(Encodings *encodings)
{
    if (encodings->msgpack)
        g_string_free(encodings->msgpack, TRUE);
    if (encodings->json)
        g_string_free(encodings->json, TRUE);
    *encodings = (Encodings){0};
}

void result_narrow(lgd_result *result, const char *key)
{
    const Value *value = value_field(result->value, key);
    result->value = value ? value : &empty_map;
    clear_encodings(result->encodings);
}

void lgd_result_free(lgd_result *result)
{
    if (!result)
        return;
    clear_encodings(result->encodings);
    g_free(result->encodings);
    message_free(result->message);
    g_free(result);
}

Message *result_into_message(lgd_result *result, Error *error)
{
    Message *message = NULL;
    if (result->value->type == MSGPACK_OBJECT_MAP)
        message_narrow(message = g_steal_pointer(&result->message), result->value);
    else
        error_set(error, ERROR_INTERNAL, "the daemon's result is not a msgpack map");
    lgd_result_free(result);
    return message;
}

static int append(void *bytes, const char *data, size_t size)
{
    if (size > 0)
        g_string_append_len(bytes, data, (gssize)size);
    return 0;
}

const void *lgd_result_msgpack(const lgd_result *result, size_t *size)
{
    Encodings *encodings = result->encodings;
    if (!encodings->msgpack) {
        msgpack_packer writer;
        encodings->msgpack = g_string_new(NULL);
        msgpack_packer_init(&writer, encodings->msgpack, append);
        msgpack_pack_object(&writer, *result->value);
    }
    *size = encodings->msgpack->len;
    return encodings->msgpack->str;
}

const char *lgd_result_json(const lgd_result *result)
{
    Encodings *encodings = result->encodings;
    if (!encodings->json) {
        encodings->json = g_string_new(NULL);
        json_append(encodings->json, result->value);
    }
    return encodings->json->str;
}

int64_t lgd_result_integer(const lgd_result *result, const char *key)
{
    return field_int(result->value, key);
}

double lgd_result_number(const lgd_result *result, const char *key)
{
    const Value *value = value_field(result->value, key);
    return value_is_number(value) ? value_double(value) : NAN;
}

const char *lgd_result_string(const lgd_result *result, const char *key)
{
    return field_string(result->value, key);
}
