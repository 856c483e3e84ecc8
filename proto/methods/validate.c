/* Types, ranges, choices and defaults, as the method table states them. */
#include "proto/methods/validate.h"

#include <math.h>
#include <string.h>

static const struct {
    const char *name, *phrase, *unit;
} types[] = {
    [FIELD_BOOL] = {"bool", "true or false", ""},
    [FIELD_INTEGER] = {"integer", "a whole number", ""},
    [FIELD_NUMBER] = {"number", "a number", ""},
    [FIELD_STRING] = {"string", "a string", " bytes long"},
    [FIELD_STRINGS] = {"strings", "an array of strings", " items long"},
    [FIELD_BYTES] = {"bytes", "a binary or a string", " bytes long"},
};

const char *field_type_name(FieldType type)
{
    return types[type].name;
}

const Field *field_named(const Field *fields, const char *name)
{
    for (const Field *field = fields; field && field->name; field++)
        if (strcmp(field->name, name) == 0)
            return field;
    return NULL;
}

static bool is_integer(const Value *value)
{
    return value->type == MSGPACK_OBJECT_POSITIVE_INTEGER ||
           value->type == MSGPACK_OBJECT_NEGATIVE_INTEGER;
}

static bool is_string_array(const Value *value)
{
    for (size_t i = 0; i < value_length(value); i++)
        if (!value_string(value_item(value, i)))
            return false;
    return value->type == MSGPACK_OBJECT_ARRAY;
}

static bool has_field_type(const Value *value, FieldType type)
{
    bool is_float = value->type == MSGPACK_OBJECT_FLOAT32 || value->type == MSGPACK_OBJECT_FLOAT64;

    switch (type) {
    case FIELD_BOOL:
        return value->type == MSGPACK_OBJECT_BOOLEAN;
    case FIELD_INTEGER:
        return is_integer(value);
    case FIELD_NUMBER:
        return is_integer(value) || (is_float && isfinite(value->via.f64));
    case FIELD_STRING:
        return value->type == MSGPACK_OBJECT_STR;
    case FIELD_STRINGS:
        return is_string_array(value);
    case FIELD_BYTES:
        return value->type == MSGPACK_OBJECT_STR || value->type == MSGPACK_OBJECT_BIN;
    }
    return false;
}

/* What the range applies to: a number itself, or anything else's length. */
static double measure(const Value *value)
{
    size_t size = 0;
    if (value_bytes(value, &size))
        return (double)size;
    return value->type == MSGPACK_OBJECT_ARRAY ? (double)value_length(value) : value_double(value);
}

bool field_check(const Field *field, const Value *value, const char *label, Error *error)
{
    if (!has_field_type(value, field->type))
        return error_set(error, ERROR_USAGE, "%s must be %s", label, types[field->type].phrase);

    double amount = measure(value);
    bool has_range = field->minimum != 0 || field->maximum != 0;
    bool has_maximum = field->maximum >= field->minimum;
    if (has_range && !has_maximum && amount < field->minimum)
        return error_set(error, ERROR_USAGE, "%s must be at least %.15g%s, not %.15g", label,
                         field->minimum, types[field->type].unit, amount);
    if (has_range && has_maximum && (amount < field->minimum || amount > field->maximum))
        return error_set(error, ERROR_USAGE, "%s must be from %.15g to %.15g%s, not %.15g", label,
                         field->minimum, field->maximum, types[field->type].unit, amount);

    if (!field->choices || !value_string(value))
        return true;
    g_auto(GStrv) choices = g_strsplit(field->choices, "|", -1);
    if (g_strv_contains((const char *const *)choices, value_string(value)))
        return true;
    g_autofree char *listed = g_strjoinv(", ", choices);
    return error_set(error, ERROR_USAGE, "%s must be one of %s, not \"%s\"", label, listed,
                     value_string(value));
}

static bool pack_integer_text(const char *name, const char *text, Packer *packer)
{
    gint64 negative = 0;
    guint64 positive = 0;

    if (g_ascii_string_to_unsigned(text, 10, 0, G_MAXUINT64, &positive, NULL))
        pack_uint(packer, name, positive);
    else if (g_ascii_string_to_signed(text, 10, G_MININT64, G_MAXINT64, &negative, NULL))
        pack_int(packer, name, negative);
    else
        return false;
    return true;
}

bool field_pack_text(const Field *field, const char *text, Packer *packer)
{
    if (field->type == FIELD_INTEGER)
        return pack_integer_text(field->name, text, packer);
    if (field->type == FIELD_BYTES) {
        pack_binary(packer, field->name, text, strlen(text));
    } else if (field->type == FIELD_BOOL) {
        if (strcmp(text, "true") != 0 && strcmp(text, "false") != 0)
            return false;
        pack_bool(packer, field->name, strcmp(text, "true") == 0);
    } else if (field->type == FIELD_NUMBER) {
        char *end = NULL;
        double number = g_ascii_strtod(text, &end);
        if (end == text || *end || !isfinite(number))
            return false;
        pack_double(packer, field->name, number);
    } else if (!g_utf8_validate(text, -1, NULL)) {
        return false;
    } else if (field->type == FIELD_STRINGS) {
        pack_array(packer, field->name);
        pack_string(packer, NULL, text);
        pack_end(packer);
    } else {
        pack_string(packer, field->name, text);
    }
    return true;
}

static bool refuse_unknown(const Field *fields, const char *name, Error *error)
{
    g_autoptr(GString) known = g_string_new(NULL);
    for (const Field *field = fields; field && field->name; field++)
        g_string_append_printf(known, "%s%s", known->len ? ", " : "", field->name);
    return error_set(error, ERROR_USAGE, "unknown field \"%s\" (%s%s)", name,
                     known->len ? "the fields are " : "there are no fields", known->str);
}

static bool check_names(const Field *fields, const Value *given, Error *error)
{
    if (!given || given->type == MSGPACK_OBJECT_NIL)
        return true;
    if (given->type != MSGPACK_OBJECT_MAP)
        return error_set(error, ERROR_USAGE, "\"params\" must be a map");
    for (uint32_t i = 0; i < given->via.map.size; i++) {
        const char *name = value_string(&given->via.map.ptr[i].key);
        if (!field_named(fields, name))
            return refuse_unknown(fields, name, error);
    }
    return true;
}

static bool copy_field(const Field *field, const Value *value, Packer *packer, Error *error)
{
    g_autofree char *label = g_strdup_printf("the field \"%s\"", field->name);

    if (value) {
        if (!field_check(field, value, label, error))
            return false;
        pack_object(packer, field->name, value);
    } else if (field->required) {
        return error_set(error, ERROR_USAGE, "%s is required", label);
    } else if (field->fallback && !field_pack_text(field, field->fallback, packer)) {
        return error_set(error, ERROR_INTERNAL, "%s has a default of the wrong type", label);
    }
    return true;
}

Message *params_validate(const Field *fields, const Value *given, Error *error)
{
    if (!check_names(fields, given, error))
        return NULL;
    g_autoptr(Packer) packer = packer_new();
    for (const Field *field = fields; field && field->name; field++)
        if (!copy_field(field, value_field(given, field->name), packer, error))
            return NULL;
    g_autoptr(GBytes) bytes = packer_finish(packer);
    return message_decode(bytes, SIZE_MAX, error);
}
