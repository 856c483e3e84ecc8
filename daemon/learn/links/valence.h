/* The dependency model with valence: a head takes dependents on each side, outward, until it stops.
 */
#pragma once

#include "daemon/learn/links/traits.h"

/* More passes raise the likelihood, but draw the links toward a chain of neighbours. */
enum { VALENCE_PASSES = 4 };

/* Progress through all of training, for task_step. */
typedef struct {
    uint64_t done, total;
} Progress;

static inline bool progress_step(Task *task, Progress *progress)
{
    return task_step(task, "learning links", progress->done++, progress->total);
}

/* Trains a model over the view's tags, whose traits are given, and adds the chance that it gives
 * each cell of the spans to `votes` (uints, in CHANCE_ONE). It takes VALENCE_PASSES steps. */
void valence_vote(Task *task, const Spans *spans, const View *view, const Traits *traits,
                  bool content_heads, Buffer *votes, Progress *progress);
