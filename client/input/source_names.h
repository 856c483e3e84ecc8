/* The names by which a model knows its sources, and what a user may type for them. */
#pragma once

#include "client/cli/command.h"

/* A file's real path or, if that is not UTF-8, its URI. The caller frees it. */
char *source_name_of_path(const char *path);

/* The names of all the model's sources, as the keys of a tree; NULL on failure. */
GTree *source_names_held(Invocation *invocation);

/* Adds the names that an argument stands for: itself, else the file at that path, else all in that
 * directory or archive. The files need not exist any more. Fails if there is none. */
bool source_names_find(GTree *held, const char *argument, GPtrArray *found, Error *error);
