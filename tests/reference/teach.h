/* Slow twins of the kernels of a taught model. They share the table of templates and its hash with
 * them, which define the features, and nothing else. */
#pragma once

#include <stdbool.h>

#include "kernels/teach/templates.h"

enum { MOST_PART_FEATURES = 100 };

/* One sentence. */
typedef struct {
    int length;
    const TeachToken *tokens;
    const TeachWord *words;
    const Guess *tags;
    const uint8_t *fits;
} ReferenceSentence;

/* These write the places of features, one for each template. Places count from 0 in the sentence,
 * and `heads` from 1. The last returns how many there are. */
void reference_tag_features(const ReferenceSentence *sentence, int place, uint32_t bits,
                            uint32_t *features);
void reference_relation_features(const ReferenceSentence *sentence, const uint16_t *heads,
                                 int place, uint32_t bits, uint32_t *features);
int reference_part_features(const ReferenceSentence *sentence, int part, int from, int to,
                            uint32_t bits, uint32_t *features);
/* What an arc scores before any weight, in bits. */
double reference_arc_prior(const ReferenceSentence *sentence, int from, int to);

/* Turns scores in bits into chances. */
void reference_softmax(double *scores, int count);

/* By trying every tree: each part's chance, laid out as the scores are; and the most heads that a
 * tree can be expected to have right. */
double reference_part_chances(int length, const int32_t *scores, double *chances);
/* Whether `heads` is a tree with one root, and no arc that crosses another or passes the root. */
bool reference_is_projective(int length, const uint16_t *heads);
