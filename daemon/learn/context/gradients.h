/* The way back through a pass, and the steps of Adam that follow it. */
#pragma once

#include "daemon/learn/context/network.h"

typedef struct {
    Network *network; /* borrowed; the steps change it */
    Pass *pass;
    uint32_t count, parts; /* a batch's rows, and the parts that its gradients are summed in */
    Buffer *places;
    Buffer *errors[MAX_LAYERS + 1]; /* of the pass's values */
    Buffer *vector_errors;          /* of the candidates' vectors, in parts */
    Buffer *layer_gradients[MAX_LAYERS], *layer_moments[MAX_LAYERS], *transposed[MAX_LAYERS];
    Buffer *table_gradients, *table_moments;
} Gradients;

/* For batches of `count` rows. */
Gradients *gradients_new(Task *task, Network *network, uint32_t count);
void gradients_free(Gradients *gradients);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Gradients, gradients_free)

/* Runs the batch whose places start at `start`, and finds the gradients of its bits. The seed draws
 * the candidates, and the rows that hide their right side. `token_groups` are to be predicted. */
void gradients_find(Task *task, Gradients *gradients, const ContextWords *words,
                    const Stream *stream, const Buffer *token_groups, uint32_t start,
                    uint32_t seed);

/* Moves each weight by about `rate` against its recent gradients, and by `rate` times `decay` of
 * itself toward 0. */
void gradients_step(Task *task, Gradients *gradients, float rate, float decay);
