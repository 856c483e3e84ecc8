/* Learning in rounds. It reads a snapshot of the model, so text may be added meanwhile, and builds
 * each round's grammar beside the published one, so cancelling or rejecting a round changes
 * nothing. The sections that a round counts are derived data, which the model finds once it has the
 * grammar.
 */
#pragma once

#include "daemon/learn/recipes/recipe.h"

/* Is given each round's grammar, whose last Round is that round. To stop, it fails the task. */
typedef void PublishRound(const Grammar *grammar, void *context);

/* Runs the recipe until it or the limit stops it. Returns the reason, or NULL on failure. */
const char *rounds_run(Task *task, const Model *snapshot, const LearnSettings *settings,
                       PublishRound *publish, void *context);

/* A draft of the snapshot's grammar with new classes proposed, and nothing substituted. */
Grammar *round_propose(Task *task, Model *snapshot, const LearnSettings *settings);
