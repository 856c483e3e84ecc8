/* The request ids of the latest drops, which cannot be receipts: those go with the model's file.
 * Without them, a `drop` sent again would delete a new model of the same name. */
#pragma once

#include "proto/wire/error.h"

typedef struct Drops Drops;

/* From the state directory, which the caller has locked. A missing file is an empty list. */
Drops *drops_load(const char *state);
void drops_free(Drops *drops);

/* Any thread; never waits for the disk. */
bool drops_contain(Drops *drops, const char *model, const char *id);
/* Blocks; one thread at a time. After a failure the id is still known until the process ends. */
bool drops_add(Drops *drops, const char *model, const char *id, Error *error);
