/* Trees, rules and collocates, one sentence at a time. The tallies are those of counting.h. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint32_t length;
    const uint32_t *words, *classes;
    const bool *is_punctuation;
    int *heads; /* places; -1 for the root */
} ReferenceTree;

/* Fills in the heads, by a walk from the root. A link is left << 16 | right. */
void reference_orient(ReferenceTree *tree, const uint32_t *links, uint32_t root);

/* What a word does, as "CLASS token", "CLASS root", "CLASS head left CLASS", "CLASS takes right
 * CLASS" and "CLASS frame CLASS _ CLASS". The caller frees them. */
GStrv reference_facts(const ReferenceTree *tree, uint32_t place);

/* Counts "head left CLASS WORD" and "dependent right CLASS WORD" for the word's links. */
void reference_count_collocates(GHashTable *tally, const ReferenceTree *tree, uint32_t word);
