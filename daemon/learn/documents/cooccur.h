/* How many documents hold two words: for a pair, for a word with all others, or for two lists. */
#pragma once

#include "daemon/learn/documents/postings.h"

typedef enum { MEASURE_BOTH, MEASURE_JACCARD, MEASURE_PHI } Measure;

/* NAN where it is undefined: Jaccard if no document has either word, phi if a word is in all the
 * documents or in none. */
double cooccur_measure(const Postings *postings, Measure measure, uint32_t word, uint32_t other,
                       uint32_t both);

uint32_t cooccur_pair(Task *task, const Postings *postings, uint32_t word, uint32_t other);

typedef struct {
    uint32_t word, both;
} Partner;

/* The other words that share at least `least_both` (1 or more) documents with a word, best first
 * and then by rank: a page of Partner, and in *total how many there are. */
GArray *cooccur_partners(Task *task, const Postings *postings, const Ranking *ranking,
                         uint32_t word, Measure measure, uint32_t least_both, uint32_t offset,
                         uint32_t limit, uint32_t *total);

/* Words may repeat, and NO_ID stands for one that is in no document. */
typedef struct {
    const uint32_t *words;
    uint32_t count;
} WordList;

/* rows.count x columns.count counts by rows, in host memory. The caller frees them. The work is cut
 * into blocks of words and of documents that fit the memory left. */
uint32_t *cooccur_matrix(Task *task, const Postings *postings, WordList rows, WordList columns);

/* One such block, left on the device: uints in rows of packed_rows(columns.count). */
Buffer *cooccur_block(Task *task, const Postings *postings, WordList rows, WordList columns);
