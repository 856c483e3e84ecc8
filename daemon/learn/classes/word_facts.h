/* All that clustering knows about the words: their neighbours, spelling and relatives. Words stand
 * by rank, so nothing that is made from them depends on ids or on the order of the text. */
#pragma once

#include "daemon/learn/counts/counts.h"
#include "kernels/classes/abi.h"

typedef struct {
    uint32_t word_count;
    const Ranking *ranking; /* borrowed from the counts */
    float unit;             /* the weight of a pair seen once: a power of two */
    uint32_t *edge_starts;  /* word_count + 1 offsets into `edges` */
    Buffer *edges;          /* ClassEdge */
    Buffer *totals;         /* two uints a word: its edges' weight to the left and to the right */
    uint8_t *shapes;        /* SHAPE_* */
    uint32_t row_count;     /* of the feature table, without the relatives' rows */
    Buffer *rows;           /* FEATURE_COUNT uints a word */
    Buffer *relatives;      /* RELATIVE_COUNT uints a word */
} WordFacts;

/* For up to `class_count` classes. The counts hold at least one word. */
WordFacts *word_facts_new(Task *task, const Counts *counts, uint32_t class_count);
void word_facts_free(WordFacts *facts);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WordFacts, word_facts_free)

/* The weight of all the words' edges on one side, in pairs seen once. */
double word_facts_evidence(Task *task, const WordFacts *facts);
