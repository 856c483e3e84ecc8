/* A stored grammar must follow when words leave the model: its classes name words by id, and its
 * context model and its edits spell them. */
#pragma once

#include <stdbool.h>

#include "daemon/learn/counts/vocabulary.h"

/* The words that stay keep their order. */
typedef struct {
    const bool *stays; /* by old id */
    uint32_t word_count;
    /* Of the corpus's first so many tokens, how many stay. */
    uint64_t (*tokens_staying)(uint64_t tokens, const void *context);
    const void *context;
    const Vocabulary *staying;
} WordRemoval;

/* The stored grammar without the words that go. NULL if it has classes and no word of them stays.
 * It needs no device, and leaves bytes that it cannot read as they are. */
GBytes *grammar_without_words(GBytes *stored, const WordRemoval *removal);
