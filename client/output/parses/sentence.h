/* One sentence of a `parse` result, ready to be printed or drawn. */
#pragma once

#include "proto/wire/unpack.h"

typedef struct {
    uint32_t left, right; /* places counted from 0; left < right */
    uint32_t level;       /* from 1: above every shorter arc that it overlaps */
} Arc;

/* The strings belong to the result. */
typedef struct {
    uint32_t length, arc_count, levels;
    const char **words;
    const char **classes; /* NULL for a word without one */
    uint32_t *heads;      /* counted from 1, with 0 for the root; NULL if too long to parse */
    Arc *arcs;            /* by left end, then right end */
} Sentence;

Sentence *sentence_new(const Value *parsed);
void sentence_free(Sentence *sentence);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sentence, sentence_free)

/* The columns that a word takes, with its class beneath it. */
size_t sentence_word_width(const Sentence *sentence, uint32_t place);
