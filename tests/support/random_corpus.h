/* Seeded random text for kernel tests. */
#pragma once

#include "daemon/learn/model.h"
#include "tests/support/device_fixture.h"

/* Sentences of `shortest` to `longest` words drawn from w0, w1, ... with Zipf-like frequencies,
 * three sentences a document. */
Batch *random_batch(uint32_t sentence_count, uint32_t shortest, uint32_t longest,
                    uint32_t vocabulary_size);

/* ASCII text, one sentence a line, words separated by single spaces; a document a line. */
Batch *batch_of_lines(const char *text);

/* A model with a window of 6 that holds the batch. */
Model *model_of_batch(const Batch *batch);

/* The word id of each of the batch's tokens. The caller frees them. */
uint32_t *batch_word_ids(const Batch *batch, const Counts *counts);
