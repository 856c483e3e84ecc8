/* Reads a user's word classes: `word TAB class` (mkcls, ClusterCat), or Brown's
 * `bits TAB word TAB count`. The first line tells which. */
#pragma once

#include "proto/wire/error.h"
#include "proto/wire/pack.h"

/* Packs the parallel lists `words` and `names`. Returns their length, or 0 with
 * ERROR_BAD_INPUT, naming the line. */
size_t class_file_pack(const char *path, const char *encoding, Packer *params, Error *error);
/* The same file, as `words` and `classes`. */
size_t move_file_pack(const char *path, const char *encoding, Packer *params, Error *error);
/* A file of `class TAB name`, as `classes` and `names`. */
size_t name_file_pack(const char *path, const char *encoding, Packer *params, Error *error);
