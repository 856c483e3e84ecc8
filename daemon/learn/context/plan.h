/* How much network, and how much training, a text gets. A plan follows from counts alone, never
 * from a clock, so that one seed gives one result. */
#pragma once

#include "daemon/learn/context/network.h"

typedef struct {
    Shape shape;
    uint32_t batch;
    float rate;            /* of the first round; later ones are gentler */
    uint32_t text_tokens;  /* about the most text to train on */
    float passes;          /* over that text, in one round */
    uint32_t most_samples; /* tokens to train on in one round */
    uint32_t most_rounds;  /* of training; it may be 0 */
    bool regroups;         /* whether there is text enough for fine classes */
    bool is_bounded;       /* whether full effort would do more */
} Plan;

/* For a corpus of so many tokens. */
Plan plan_for(uint64_t tokens, bool is_full_effort);

/* The steps of one round on this much text. */
uint32_t plan_steps(const Plan *plan, uint32_t text_tokens);
