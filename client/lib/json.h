/* Between msgpack and JSON. Any thread. */
#pragma once

#include "proto/wire/unpack.h"

/* Appends a value (NULL is null) as one line. Integers are exact, binaries become Base64, and
 * whatever could drive a terminal is escaped. */
void json_append(GString *json, const Value *value);
void json_append_string(GString *json, const char *text);

/* A JSON object as a msgpack map, or NULL after an ERROR_USAGE. */
GBytes *json_to_msgpack(const char *json, Error *error);

bool value_is_float(const Value *value);
bool value_is_number(const Value *value);
/* Control characters, line separators, and the characters that override text's direction. */
bool is_control_character(gunichar character);
