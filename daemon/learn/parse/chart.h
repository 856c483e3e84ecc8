/* The score of every possible link in a passage. A scorer fills the chart; a parser reads it. */
#pragma once

#include "daemon/learn/counts/passage.h"

typedef struct {
    const Passage *passage; /* borrowed */
    uint32_t cell_count;
    Buffer *cell_starts; /* sentence_count + 1 offsets; a sentence too long to parse has no cells */
    Buffer *scores;      /* int a cell, within +-MAX_SCORE, laid out by CHART_CELL */
    /* The sentences that can be parsed, shortest first, so that a launch can take those of like
     * length: the ones of n words are by_length[length_starts[n]] up to length_starts[n + 1]. */
    Buffer *by_length;
    uint32_t length_starts[MAX_PARSE_WORDS + 2];
} Chart;

/* The scores are left undefined. The passage has fewer than 2^32 cells. */
Chart *chart_new(Task *task, const Passage *passage);
void chart_free(Chart *chart);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Chart, chart_free)

/* How many of `count` sentences (at least one) make a chart that is quick to parse and fits the
 * memory left. `starts` are their token offsets. */
uint32_t chart_sentences_that_fit(const Task *task, const uint32_t *starts, uint32_t count);

/* Sets each link's score to its MI less distance_weight * log2(distance). `symbols` has a uint for
 * each token; one outside the pool is unknown. A pair never seen scores below every seen one. */
void chart_score_by_mi(Task *task, Chart *chart, const PairPool *pairs, const Buffer *symbols,
                       float distance_weight);
