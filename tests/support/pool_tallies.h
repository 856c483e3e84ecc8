/* The device's pools as tallies, in the words of tests/reference/counting.h. */
#pragma once

#include "tests/reference/counting.h"
#include "tests/support/random_corpus.h"

GHashTable *tally_of_list(const PairList *list);
GHashTable *tally_of_pairs(const PairPool *pool);
GHashTable *tally_of_marginals(const PairPool *pool);
GHashTable *tally_of_sections(const SectionPool *pool);
char *section_text(uint32_t head, const uint32_t *connectors, uint32_t count);

/* Frees `found`. */
void assert_tally(GHashTable *found, GHashTable *expected);
