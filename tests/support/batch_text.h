/* Batches as strings, for comparing them. */
#pragma once

#include "daemon/base/batch.h"

/* Appends a line for each sentence: its spellings, with spaces between. */
void batch_append_text(const Batch *batch, GString *text);

/* Everything that a batch holds. Two batches are equal if these are. The caller frees it. */
char *batch_describe(const Batch *batch);
