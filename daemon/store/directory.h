/* The state directory: its lock, the models' files, scratch files and the job counter. Any thread
 * may call these; all but the two that give paths block. */
#pragma once

#include <glib.h>
#include <stdint.h>

#include "proto/wire/error.h"

typedef struct Directory Directory;

/* Creates and locks the directory, and empties its scratch folder. */
Directory *directory_open(const char *path, Error *error);
void directory_close(Directory *directory);

/* The names of the models that have a file. */
GPtrArray *directory_models(const Directory *directory, Error *error);

/* The caller frees these. */
char *directory_model_path(const Directory *directory, const char *model);
char *directory_scratch_path(const Directory *directory, const char *prefix, const char *name);

/* A number above that of every job so far, in any run; and its raising. */
uint64_t directory_job_limit(const Directory *directory);
bool directory_set_job_limit(const Directory *directory, uint64_t limit, Error *error);
