/* A snapshot's words with their classes, for the formats that look words up by spelling. */
#pragma once

#include "client/output/export/export.h"

#define LEXICON_TABLES "word_names word_counts word_classes form_names forms class_names"

typedef struct {
    const char *spelling;
    uint64_t count;
    uint32_t word;        /* its rank */
    uint32_t class_id;    /* or NO_CLASS */
    uint64_t first_count; /* of the sentences that it starts; 0 for a folded word */
} Entry;

/* An Entry for each folded word, or for each spelling that the corpus has; by the word's rank.
 * Empty on failure. */
GArray *lexicon_entries(Export *export, bool folded);
