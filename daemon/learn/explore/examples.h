/* Finds the corpus sentences that show a word or a pair. */
#pragma once

#include "daemon/learn/counts/counts.h"

typedef struct {
    uint32_t word;  /* NO_ID for any sentence */
    uint32_t right; /* NO_ID, or a word that follows `word` within the model's window */
    uint32_t shortest, longest;
    uint32_t offset, limit;
} ExampleQuery;

/* The page's sentences, as uint32_t places in the corpus, in order. Never NULL. */
GArray *examples_find(Task *task, const Counts *counts, const ExampleQuery *query, uint32_t *total);
