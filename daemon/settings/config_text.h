/* A configuration file's bytes, as any editor saves them, read as JSON. Any thread. */
#pragma once

#include <cJSON.h>
#include <glib.h>

#include "proto/wire/error.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(cJSON, cJSON_Delete)

/* UTF-8 with LF line ends and no byte-order mark, or NULL. The caller frees it. */
char *config_text_decode(GBytes *contents, const char *file_name, Error *error);

/* The text's JSON object. A blank text is an empty one. */
cJSON *config_text_parse(const char *text, const char *file_name, Error *error);

/* The line, from 1, on which the object's key of that index stands. */
unsigned config_text_key_line(const char *text, unsigned index);
