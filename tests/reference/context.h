/* The context model's network and its senses, by plain loops in doubles. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "kernels/context/abi.h"

typedef struct {
    uint32_t reach, width, hidden, layers;
    double *weights; /* each layer's, by rows, and then the table's */
    const Symbol *symbols;
    const uint32_t *cells;
    /* The words that a place's own is weighed against. */
    uint32_t candidate_count;
    const uint32_t *candidates;
    const float *biases;
} ReferenceNetwork;

/* `place` may have PLACE_HIDES_RIGHT. */
double reference_word_bits(const ReferenceNetwork *network, uint32_t place);
void reference_group_shares(const ReferenceNetwork *network, uint32_t place, double *shares);

/* Returns the change of a weight, and brings its two moments up to date. */
double reference_adam_step(double gradient, double rate, double *mean, double *square);

/* `fits` has CONTEXT_GROUPS numbers for each token. */
uint32_t reference_best_sense(const WordSenses *word, const float *fits);
double reference_mixing_gain(const WordSenses *word, const float *fits, uint32_t tokens,
                             uint32_t group, double weight);
