/* The files of one export. None appears before all are written and synced. A new directory appears
 * by one rename; in one that exists, only the export's own files are replaced. */
#pragma once

#include "client/output/output_file.h"

typedef struct Destination Destination;

/* `names` (NULL ends them) are files in the directory `path`; or else endings for `path`, of which
 * the first is "". The first file is put in place last. NULL on failure. */
Destination *destination_open(const char *path, bool is_directory, const char *const *names,
                              Error *error);
/* Removes whatever was not committed. */
void destination_free(Destination *destination);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Destination, destination_free)

FILE *destination_stream(const Destination *destination, size_t index);
/* Where the files will be, as strings. */
const GPtrArray *destination_paths(const Destination *destination);

bool destination_commit(Destination *destination, Error *error);
