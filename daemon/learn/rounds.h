/* One round of learning. A round builds its result beside the published grammar, so cancelling or
 * rejecting it changes nothing. */
#pragma once

#include "daemon/learn/model.h"

typedef enum { RECIPE_EXCHANGE, RECIPE_COSINE } Recipe;

typedef struct {
    Recipe recipe;
    uint32_t class_count; /* from 2 to the number of words */
    Parser parser;
    float distance_weight;
    bool content_heads;
    bool keeps_classes; /* learn links only, for the classes that the model has */
} LearnSettings;

typedef struct {
    Grammar *grammar; /* its last Round is this one */
    SectionPool *sections, *class_sections;
} Outcome;

void outcome_free(Outcome *outcome);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Outcome, outcome_free)

/* Whether a round after the first `done` could change anything. */
bool round_is_useful(const LearnSettings *settings, uint32_t done);

/* The first round (`done` is 0) starts afresh; a later one starts from the model's grammar. */
Outcome *round_run(Task *task, Model *model, const LearnSettings *settings, uint32_t done);

/* The model's grammar with new classes proposed, and nothing substituted. */
Outcome *round_propose(Task *task, Model *model, const LearnSettings *settings);

/* The model's grammar with these classes substituted. The parses stay as they are. */
Outcome *round_substitute(Task *task, Model *model, Classes *classes);

/* Once the outcome's grammar is published: hands its pools to the model. */
void outcome_keep_pools(Outcome *outcome, Model *model);
