/* The dependency model with valence, by plain recursion in doubles. */
#pragma once

#include "kernels/links/abi.h"

enum { REFERENCE_SPAN_WORDS = 32 };

typedef struct {
    int length;
    double link[REFERENCE_SPAN_WORDS][REFERENCE_SPAN_WORDS]; /* [head][dependent] */
    double root[REFERENCE_SPAN_WORDS];
    double stop[REFERENCE_SPAN_WORDS][2][2]; /* [head][is right][has a dependent there] */
} ValenceSentence;

/* The summed weight of all the projective trees. */
double reference_tree_weight(const ValenceSentence *sentence);

/* Each chance is the share of that weight which is lost when the event is forbidden. */
double reference_link_chance(const ValenceSentence *sentence, int head, int dependent);
double reference_root_chance(const ValenceSentence *sentence, int word);
double reference_side_chance(const ValenceSentence *sentence, int head, int is_right);

/* The factor on a link by where its words stand. `tags` index the prior's kinds. */
double reference_place_weight(const PlacePrior *prior, const int *tags, const int *phrases,
                              int length, int head, int dependent);
