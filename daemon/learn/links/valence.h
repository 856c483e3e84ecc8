/* The dependency model with valence: a head takes dependents on each side until it stops. */
#pragma once

#include "daemon/learn/links/traits.h"

/* Progress through all of training, for task_step. */
typedef struct {
    uint64_t done, total;
} Progress;

static inline bool progress_step(Task *task, Progress *progress)
{
    return task_step(task, "learning links", progress->done++, progress->total);
}

/* Without `content_heads` the traits say little of heads, however sure they are. */
uint32_t valence_passes(const Traits *traits, bool content_heads);

/* How many steps of progress a vote takes. */
uint32_t valence_steps(const Spans *spans);

/* Trains a model over the view's tags, whose traits are given, and adds the chance that it gives
 * each cell of the spans to `votes` (uints, in CHANCE_ONE). */
void valence_vote(Task *task, const Spans *spans, const View *view, const Traits *traits,
                  bool content_heads, Buffer *votes, Progress *progress);
