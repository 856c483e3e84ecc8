/* What a word's spelling says about it, by Unicode's properties alone. Safe on any thread. */
#pragma once

#include "daemon/learn/counts/vocabulary.h"
#include "kernels/classes/abi.h"

/* The SHAPE_* of a folded spelling that is taken to be in lower case. */
uint8_t spelling_shape(const char *spelling);

/* Each word's SHAPE_*, by id, with the capitals that it has in the text. The caller frees them. */
uint8_t *vocabulary_shapes(const Vocabulary *vocabulary);

/* A key for the word's value of each feature before FEATURE_RELATIVE, or 0 where it has none. A
 * count of 0 gives no frequency. */
void spelling_keys(const char *spelling, uint8_t shape, uint64_t count, uint64_t *keys);
