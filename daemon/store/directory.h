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

/* Removes the scratch files that have not been touched for so long. Returns how many stay. */
unsigned directory_sweep(const Directory *directory, int64_t idle_seconds);

/* A number above that of every job so far, in any run; and its raising. */
uint64_t directory_job_limit(const Directory *directory);
bool directory_set_job_limit(const Directory *directory, uint64_t limit, Error *error);

/* Holds a lock file until the descriptor is closed or the process ends. Returns -1 if it cannot;
 * if another daemon has it, with an ERROR_CONFLICT that says so of `what`. */
int lock_file_take(const char *path, const char *what, Error *error);
