/* The PEM files of TLS, at either end. */
#pragma once

#include "proto/wire/error.h"

/* The file's text (g_free it), or NULL with an error of that code. */
char *pem_read(const char *path, ErrorCode code, Error *error);

/* Why the TLS library may have refused this text; `otherwise` if it shows no cause. */
const char *pem_fault(const char *text, const char *otherwise);
