/* Ranks pairs by how strongly their words go together. */
#pragma once

#include "daemon/learn/counts/counts.h"
#include "kernels/explore/association.h"

typedef struct {
    uint32_t word;    /* NO_ID for the whole corpus */
    uint32_t sides;   /* SIDE_*: where the word's partners stand */
    uint32_t measure; /* MEASURE_* */
    uint64_t minimum_count;
    bool attracted_only; /* leave out pairs seen less often than chance */
    uint32_t offset, limit;
    /* 0 ranks the model's pairs by their table's margins. Any other number counts the pairs up to
     * so many words apart, and ranks them by their words' frequencies. */
    uint32_t span;
    bool words_only; /* leave out partners without a letter */
} CollocationQuery;

typedef struct {
    uint32_t left, right;
    PairFigures figures; /* in the model's pair table */
    uint64_t count;      /* within the query's span */
} Collocation;

/* The page's Collocations, strongest first. Never NULL. */
GArray *collocations_find(Task *task, const Counts *counts, const CollocationQuery *query,
                          uint32_t *total);

/* A pair's score in double precision; NAN for a pair never seen. */
double association_score(uint32_t measure, const PairPool *pool, PairFigures figures);
/* The same by its words' frequencies. As in NLTK's collocation finder, MI and log-likelihood take
 * the pair's count divided by the span; logDice takes it whole. */
double frequency_score(uint32_t measure, const Counts *counts, uint32_t span,
                       const Collocation *pair);
/* Whichever of the two the query ranks by. */
double collocation_score(const Counts *counts, const CollocationQuery *query,
                         const Collocation *pair);
