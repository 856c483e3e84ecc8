/* The decoder and validation of requests. An accepted one has every required field, of the right
 * type and range; a refused one gets a reply that a client can read. */
#include "client/lib/json.h"
#include "proto/methods/validate.h"
#include "proto/wire/frame.h"
#include "tests/fuzz/fuzz.h"

static void check_params(const Frame *frame)
{
    const Value *params = message_root(frame->params);
    for (const Field *field = frame->method->fields; field && field->name; field++) {
        const Value *value = value_field(params, field->name);
        g_assert(value ? field_check(field, value, "", &(Error){0})
                       : !field->required && !field->fallback);
    }
    g_autoptr(GString) json = g_string_new(NULL);
    json_append(json, params);
    g_assert(g_utf8_validate(json->str, -1, NULL));
}

static void check_refusal(const Error *error)
{
    g_assert(error->code == ERROR_USAGE || error->code == ERROR_VERSION ||
             error->code == ERROR_UNKNOWN_NAME);
    g_autoptr(GBytes) bytes = frame_error_reply(error);
    g_autoptr(Message) reply = message_decode(bytes, SIZE_MAX, &(Error){0});
    g_assert(reply && *field_string(value_field(message_root(reply), "error"), "message"));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GBytes) bytes = g_bytes_new(data, size);
    Frame frame = {0};
    Error error = {0};
    if (frame_decode(&frame, bytes, &error))
        check_params(&frame);
    else
        check_refusal(&error);
    frame_clear(&frame);
    return 0;
}
