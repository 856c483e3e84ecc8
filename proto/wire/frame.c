/* Checks a request's envelope, and wraps replies in theirs. */
#include "proto/wire/frame.h"

#include <inttypes.h>
#include <string.h>
#include <xxhash.h>

#include "proto/methods/validate.h"

enum { MAX_NAME_BYTES = 64 };

static const Field envelope_fields[] = {
    {.name = "v", .type = FIELD_INTEGER, .required = true},
    {.name = "method", .type = FIELD_STRING, .required = true},
    {.name = "model", .type = FIELD_STRING},
    {.name = "id", .type = FIELD_STRING, .minimum = 1, .maximum = 256},
    {0},
};

bool frame_check_name(const char *name, const char *what, Error *error)
{
    size_t length = strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_.-");
    if (length > 0 && length <= MAX_NAME_BYTES && !name[length] && !strchr(".-", name[0]))
        return true;
    return error_set(error, ERROR_USAGE,
                     "%s must be 1 to %d of A-Z, a-z, 0-9, _, . and -, and not start with . or -: "
                     "\"%.200s\"",
                     what, MAX_NAME_BYTES, name);
}

static bool check_envelope(const Value *root, Error *error)
{
    /* The version comes first: another one may have other fields. */
    const Value *version = value_field(root, "v");
    if (version && version->type == MSGPACK_OBJECT_POSITIVE_INTEGER &&
        value_uint(version) != PROTOCOL_VERSION)
        return error_set(error, ERROR_VERSION, "this daemon speaks protocol %d, not %" PRIu64,
                         PROTOCOL_VERSION, value_uint(version));

    for (const Field *field = envelope_fields; field->name; field++) {
        const Value *value = value_field(root, field->name);
        g_autofree char *label = g_strdup_printf("the request's \"%s\"", field->name);
        if (!value && field->required)
            return error_set(error, ERROR_USAGE, "%s is required", label);
        if (value && !field_check(field, value, label, error))
            return false;
    }
    if (value_int(version) != PROTOCOL_VERSION)
        return error_set(error, ERROR_USAGE, "the request's \"v\" must be %d", PROTOCOL_VERSION);

    for (uint32_t i = 0; i < root->via.map.size; i++) {
        const char *key = value_string(&root->via.map.ptr[i].key);
        if (!field_named(envelope_fields, key) && strcmp(key, "params") != 0)
            return error_set(error, ERROR_USAGE,
                             "a request has v, method, model, id and params, but no \"%.200s\"",
                             key);
    }
    return true;
}

static XXH128_hash_t hash_field(const char *name, const Value *value)
{
    size_t size = 0;
    const void *data = value_bytes(value, &size);
    g_autoptr(GBytes) packed = NULL;
    if (!data) {
        g_autoptr(Packer) packer = packer_new();
        pack_object(packer, "", value);
        packed = packer_finish(packer);
        data = g_bytes_get_data(packed, &size);
    }
    return XXH3_128bits_withSeed(data, size, XXH3_64bits(name, strlen(name)));
}

/* Stores keep this hash, so it must never change. It is a sum, so that the fields' order does not
 * matter, and leaves the defaults out, so that a release may add fields. */
static void hash_payload(Frame *frame, const Value *given)
{
    XXH128_hash_t sum = XXH3_128bits(frame->method->name, strlen(frame->method->name));
    for (const Field *field = frame->method->fields; field && field->name; field++) {
        const Value *value = value_field(given, field->name);
        if (!value)
            continue;
        XXH128_hash_t hash = hash_field(field->name, value);
        sum.low64 += hash.low64;
        sum.high64 += hash.high64;
    }
    XXH128_canonical_t canonical;
    XXH128_canonicalFromHash(&canonical, sum);
    memcpy(frame->hash, canonical.digest, sizeof frame->hash);
}

bool frame_decode(Frame *frame, GBytes *bytes, Error *error)
{
    if (g_bytes_get_size(bytes) > FRAME_MAX_BYTES)
        return error_set(error, ERROR_USAGE, "the request has %zu bytes, and the limit is %d MiB",
                         g_bytes_get_size(bytes), FRAME_MAX_BYTES >> 20);
    g_autoptr(Message) message = message_decode(bytes, FRAME_MAX_VALUES, error);
    if (!message || !check_envelope(message_root(message), error))
        return false;

    const Value *root = message_root(message);
    frame->method = method_named(field_string(root, "method"));
    if (!frame->method)
        return error_set(error, ERROR_UNKNOWN_NAME, "there is no method \"%.200s\"",
                         field_string(root, "method"));
    const char *model = field_string(root, "model");
    if (model && !frame_check_name(model, "a model's name", error))
        return false;
    frame->model = g_strdup(model ? model : FRAME_DEFAULT_MODEL);
    frame->id = g_strdup(field_string(root, "id"));
    frame->params = params_validate(frame->method->fields, value_field(root, "params"), error);
    if (frame->params && frame->id)
        hash_payload(frame, value_field(root, "params"));
    return frame->params != NULL;
}

void frame_clear(Frame *frame)
{
    g_free(frame->model);
    g_free(frame->id);
    message_free(frame->params);
    *frame = (Frame){0};
}

static Packer *reply_new(bool ok)
{
    Packer *packer = packer_new();
    pack_uint(packer, "v", PROTOCOL_VERSION);
    pack_bool(packer, "ok", ok);
    return packer;
}

GBytes *frame_reply(GBytes *result)
{
    g_autoptr(Packer) packer = reply_new(true);
    pack_encoded(packer, "result", result);
    return packer_finish(packer);
}

void frame_pack_error(Packer *packer, const Error *error)
{
    pack_map(packer, "error");
    pack_string(packer, "code", error_code_name(error->code));
    pack_string(packer, "message", error->message);
    pack_end(packer);
}

GBytes *frame_error_reply(const Error *error)
{
    g_autoptr(Packer) packer = reply_new(false);
    frame_pack_error(packer, error);
    return packer_finish(packer);
}

static void copy_fields(Packer *packer, const Message *map, const Message *left_out)
{
    const Value *root = map ? message_root(map) : NULL;
    for (uint32_t i = 0; root && i < root->via.map.size; i++) {
        const char *key = value_string(&root->via.map.ptr[i].key);
        if (!left_out || !value_field(message_root(left_out), key))
            pack_object(packer, key, &root->via.map.ptr[i].val);
    }
}

GBytes *frame_extend(GBytes *map, GBytes *extra)
{
    Error error = {0};
    g_autoptr(Message) first = message_decode(map, SIZE_MAX, &error);
    g_autoptr(Message) second = message_decode(extra, SIZE_MAX, &error);
    if (!first)
        return g_bytes_ref(map);
    g_autoptr(Packer) packer = packer_new();
    copy_fields(packer, first, second);
    copy_fields(packer, second, NULL);
    return packer_finish(packer);
}
