/* The files that a command's arguments stand for. */
#pragma once

#include "client/input/cutter.h"

typedef struct {
    char *path;
    char *real_path;   /* NULL for a stream: standard input, a pipe, a device */
    uint64_t size;     /* 0 for a stream */
    bool in_directory; /* it was found, not named */
} Input;

/* The Inputs in order, with each directory's files in its place, sorted by name. Fails if any
 * cannot be read, so that a slip of the keyboard shows before anything is sent. A file reached by
 * two paths is listed once, unless `keep_repeats`. */
GArray *input_list(char **paths, bool keep_repeats, Error *error);

/* The path, or "standard input". */
const char *input_name(const Input *input);

/* As cutter_open; but a binary file in a directory gives a warning, and false without an error. */
bool input_open(const Input *input, Cutter *cutter, const Value *options, bool prompt,
                Error *error);
