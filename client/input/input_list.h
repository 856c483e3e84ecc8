/* The files that a command's arguments stand for. */
#pragma once

#include "client/input/archive.h"
#include "client/input/cutter.h"

/* A member of an archive has the paths that it would have if the archive were a directory. */
typedef struct {
    char *path;
    char *real_path;   /* NULL for a stream: standard input, a pipe, a device, or their members */
    uint64_t size;     /* its share of the bytes on disk; 0 for a stream */
    bool in_directory; /* it was found, not named */

    /* Private. */
    Archive *archive;
    unsigned place;
    struct Opened *opened; /* shared by the list */
} Input;

/* The Inputs in order. A directory's files stand in its place, sorted by name, and an archive's in
 * the order that it keeps them. Fails if any cannot be read, so that a slip of the keyboard shows
 * before anything is sent. A file reached by two paths is listed once, unless `keep_repeats`. */
GArray *input_list(char **paths, bool keep_repeats, Error *error);

/* The path, or "standard input". */
const char *input_name(const Input *input);

/* As cutter_open; but a binary file in a directory gives a warning, and false without an error.
 * Open one input at a time, in the list's order. */
bool input_open(const Input *input, Cutter *cutter, const Value *options, bool prompt,
                Error *error);
