/* A file that appears whole or not at all: it is written beside its path, and renamed. */
#pragma once

#include <glib.h>
#include <stdio.h>

#include "proto/wire/error.h"

typedef struct OutputFile OutputFile;

/* "-" and NULL are standard output. */
OutputFile *output_file_open(const char *path, Error *error);
FILE *output_file_stream(const OutputFile *file);
/* Checks that every write succeeded, syncs, and puts the file in place. */
bool output_file_commit(OutputFile *file, Error *error);
/* Removes the file unless it was committed. */
void output_file_free(OutputFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OutputFile, output_file_free)
