/* Checks a request's parameters, or a command's flags, against a list of fields. Any thread. */
#pragma once

#include "proto/methods/methods.h"
#include "proto/wire/pack.h"
#include "proto/wire/unpack.h"

/* A copy of `given` with the defaults filled in, or NULL after an ERROR_USAGE that names the
 * field. Both `fields` and `given` may be NULL. A nil value counts as not given. */
Message *params_validate(const Field *fields, const Value *given, Error *error);

/* Checks one value's type, range and choices. The message says what the value must be, and calls
 * the field `label`. */
bool field_check(const Field *field, const Value *value, const char *label, Error *error);

/* Packs `text`, as a user would type it, under the field's name and with its type. False, with
 * nothing packed, if it is not of that type. */
bool field_pack_text(const Field *field, const char *text, Packer *packer);

const Field *field_named(const Field *fields, const char *name);
/* "bool", "integer", "number", "string", "strings" or "bytes". */
const char *field_type_name(FieldType type);
