/* Arrays of unsigned numbers as binaries: little-endian, and all of 1, 2 or 4 bytes, whichever is
 * enough for the largest. A reader knows their count, and so their width. */
#pragma once

#include "proto/wire/pack.h"
#include "proto/wire/unpack.h"

void pack_numbers(Packer *packer, const char *key, const uint32_t *numbers, size_t count);

/* The caller frees them. NULL if the field is missing, or does not hold `count` numbers. */
uint32_t *field_numbers(const Value *map, const char *key, size_t count);
