/* What a word's spelling says about it, by Unicode's properties alone. Safe on any thread. */
#pragma once

#include "daemon/learn/counts/vocabulary.h"
#include "kernels/classes/abi.h"

/* The SHAPE_* of a folded spelling that is taken to be in lower case. */
uint8_t spelling_shape(const char *spelling);

/* Each word's SHAPE_*, by id, with the capitals that it has in the text. The caller frees them. */
uint8_t *vocabulary_shapes(const Vocabulary *vocabulary);

/* A key for the word's value of each feature before FEATURE_RELATIVE, or 0 where it has none. A
 * count of 0 gives no frequency, and FEATURE_ENDINGS is left 0. */
void spelling_keys(const char *spelling, uint8_t shape, uint64_t count, uint64_t *keys);

/* The key for FEATURE_ENDINGS: "walks" beside "walked" has that of "talks" beside "talked". */
uint64_t spelling_endings_key(const char *spelling, const char *sibling);
