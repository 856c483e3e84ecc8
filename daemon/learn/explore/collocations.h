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
} CollocationQuery;

typedef struct {
    uint32_t left, right;
    PairFigures figures;
} Collocation;

/* The page's Collocations, strongest first. Never NULL. */
GArray *collocations_find(Task *task, const Counts *counts, const CollocationQuery *query,
                          uint32_t *total);

/* A pair's score in double precision; NAN for a pair never seen. */
double association_score(uint32_t measure, const PairPool *pool, PairFigures figures);
