/* Reads msgpack from anyone, safely, and picks values out of it. */
#pragma once

#include <glib.h>
#include <msgpack.h>
#include <stdint.h>

#include "proto/wire/error.h"

typedef msgpack_object Value;

/* A decoded map. Every string in it is UTF-8 without NUL, and NUL-terminated; no map has a key
 * twice or one that is no string. Binaries point into the bytes, which the message keeps alive,
 * and are not aligned. */
typedef struct Message Message;

/* Refuses, with ERROR_USAGE, anything else, and more than `max_items` values in all. */
Message *message_decode(GBytes *bytes, size_t max_items, Error *error);
const Value *message_root(const Message *message);
/* Makes a map within the message its root. */
void message_narrow(Message *message, const Value *value);
void message_free(Message *message);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Message, message_free)

/* These take NULL and values of the wrong type, and then give NULL, 0 or false. */
const Value *value_field(const Value *map, const char *key); /* NULL for nil too */
size_t value_length(const Value *array);
const Value *value_item(const Value *array, size_t index);
const char *value_string(const Value *value);
uint64_t value_uint(const Value *value);
int64_t value_int(const Value *value);
double value_double(const Value *value); /* integers too */
bool value_bool(const Value *value);
const void *value_bytes(const Value *value, size_t *size); /* of a binary or a string */

#define field_string(map, key) value_string(value_field(map, key))
#define field_uint(map, key) value_uint(value_field(map, key))
#define field_int(map, key) value_int(value_field(map, key))
#define field_double(map, key) value_double(value_field(map, key))
#define field_bool(map, key) value_bool(value_field(map, key))
#define field_bytes(map, key, size) value_bytes(value_field(map, key), size)

/* An aligned copy (g_free it) of a binary field of exactly `size` bytes, or NULL. */
void *field_copy(const Value *map, const char *key, size_t size);
