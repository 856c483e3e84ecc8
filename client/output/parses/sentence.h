/* One sentence of a result of `tag`, `parse` or `score`, ready to be printed or drawn. */
#pragma once

#include "proto/wire/unpack.h"

typedef struct {
    uint32_t left, right; /* places counted from 0; left < right */
    uint32_t level;       /* from 1: above every shorter arc that it overlaps */
} Arc;

/* The strings belong to the result. */
typedef struct {
    uint32_t length, arc_count, levels;
    uint32_t line; /* in the request's text, from 1 */
    bool is_too_long;
    const char **words;
    const char **classes; /* NULL for a word without one */
    uint32_t *heads;      /* counted from 1, with 0 for the root; NULL if too long to parse */
    const char **tags, **relations; /* each NULL unless the model was taught them */
    Arc *arcs;                      /* by left end, then right end */
    uint32_t *surprises;            /* in thousandths of a bit; NULL unless it was scored */
} Sentence;

enum { SURPRISE_UNITS_A_BIT = 1000 };

Sentence *sentence_new(const Value *parsed);
void sentence_free(Sentence *sentence);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sentence, sentence_free)

/* Joins two words, counted from 1, if the sentence has them. `arcs` must have room. */
void sentence_add_arc(Sentence *sentence, uint64_t one, uint64_t other);
/* After the last: gives the arcs their levels and their order. */
void sentence_stack_arcs(Sentence *sentence);

/* UPOS and DEPREL. An untaught model gives UD's names for what has no better one. A sentence
 * without heads has no relations: NULL. */
const char *sentence_tag(const Sentence *sentence, uint32_t place);
const char *sentence_relation(const Sentence *sentence, uint32_t place);

/* What drawings and tagged text show with each word: its taught tag, or else its class. */
static inline const char **sentence_captions(const Sentence *sentence)
{
    return sentence->tags ? sentence->tags : sentence->classes;
}

/* The sum of its surprises. */
uint64_t sentence_surprise(const Sentence *sentence);

/* The columns that a word takes, with its caption and taught relation beneath it. */
size_t sentence_word_width(const Sentence *sentence, uint32_t place);
