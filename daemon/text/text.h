/* Splits UTF-8 text into sentences and words. Any thread may call these. */
#pragma once

#include "daemon/base/batch.h"
#include "proto/wire/unpack.h"

/* The batch for a validated request that has TEXT_FIELDS, and perhaps submit's further fields.
 * Fails with ERROR_BAD_INPUT, naming the line. */
Batch *text_split_request(const Value *params, Error *error);

/* The word that a spelling counts as: NFC, with case folded. The caller frees it. */
char *text_fold(const char *spelling);
