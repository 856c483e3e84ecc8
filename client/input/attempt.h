/* A name for text that has none of its own, such as standard input. Each run gets a new name, so
 * that the same text sent twice counts twice; but the name of a run that did not succeed goes to
 * the next run with the same description, which can then resume.
 *
 * A name is an empty file in $XDG_STATE_HOME/lgd/unfinished, locked while its run lives. */
#pragma once

#include <stdbool.h>

typedef struct {
    char *name;
    bool adopted; /* from an earlier run */
    char *path;   /* NULL if the file could not be made, so that no rerun can resume */
    int lock;
} Attempt;

Attempt *attempt_begin(const char *description);

/* Frees the attempt. Unless it is `finished`, the next one may adopt its name. */
void attempt_end(Attempt *attempt, bool finished);
