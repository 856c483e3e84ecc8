/* Finds corpus sentences that show each of a word's senses. */
#pragma once

#include "daemon/learn/model.h"

typedef struct {
    uint32_t sense;           /* an index into the word's */
    uint32_t sentence, place; /* in the corpus, and in that sentence */
} SenseExample;

/* Up to `wanted` SenseExamples for each sense, from the word's first few thousand sentences. Short
 * ones are preferred. Never NULL. */
GArray *sense_examples_find(Task *task, Model *model, uint32_t word, const WordSenses *senses,
                            uint32_t wanted);
