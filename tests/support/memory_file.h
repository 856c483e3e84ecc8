/* A file that has a path but is on no disk, and goes with its process. */
#pragma once

#include <stddef.h>

/* The path of a file with these bytes. The next call replaces them. */
const char *memory_file(const void *bytes, size_t size);
