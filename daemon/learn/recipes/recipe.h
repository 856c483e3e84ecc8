/* A recipe is one way to learn. It says what a round does to the grammar and when to stop; the loop
 * in rounds.c measures each round and has it published. A new recipe is a file in this folder, and
 * a row in the list in recipe.c. */
#pragma once

#include "daemon/learn/model.h"

typedef struct Recipe Recipe;

typedef struct {
    const Recipe *recipe;
    uint32_t class_count; /* from 2 to the number of words */
    Parser parser;
    float distance_weight;
    bool content_heads;
    bool keeps_classes; /* learn links only, for the classes that the model has */
    uint32_t most_rounds;
    uint32_t seed;
    bool is_fresh;         /* forget the classes that stand, instead of going on from them */
    bool is_full_effort;   /* do not bound the work to suit a slow device */
    const bool *is_pinned; /* for ClassRequest; rounds.c sets it from the grammar's edits */
} LearnSettings;

/* One run of a recipe. */
typedef struct {
    const LearnSettings *settings;
    /* A snapshot. Its counts are the same in every round, and its grammar is the last round's: at
     * first, the one that stood. */
    Model *model;
    uint32_t done; /* rounds */
    void *state;   /* the recipe's own, from round to round; NULL at first */
} Learning;

struct Recipe {
    const char *name;
    bool reads_pairs; /* else its snapshot has no pair table */
    /* Sets the classes and the linker of `draft`, a copy of the last round's grammar. */
    void (*run_round)(Task *task, Learning *learning, Grammar *draft);
    /* Sets the draft's proposal, for `cluster`. */
    void (*propose)(Task *task, Learning *learning, Grammar *draft);
    /* Asked after each round is published: why there should be no other, or NULL. */
    const char *(*reason_to_stop)(const Learning *learning);
    /* Optional, and asked of each round but the first once it is measured: why it should not be
     * published, which ends the run; or NULL. */
    const char *(*reason_to_reject)(const Learning *learning, const Grammar *draft);
    /* Optional: what the user should be told of a run with these settings, or NULL. */
    const char *(*note)(const LearnSettings *settings, const Counts *counts);
    GDestroyNotify free_state; /* optional */
};

extern const Recipe context_recipe, exchange_recipe, cosine_recipe;

const Recipe *recipe_named(const char *name);

/* The classes to go on from: the last round's, or those that stood unless the run is fresh. NULL if
 * there are none. */
const Classes *standing_classes(const Learning *learning);

/* For `keeps_classes`: the model's classes, with one for every word. */
Classes *completed_classes(Task *task, Model *model);

/* A linker with the settings' parser. It borrows its arguments, which may be NULL. */
static inline Linker linker_for(const LearnSettings *settings, Classes *classes, LinkModel *model)
{
    return (Linker){settings->parser, settings->distance_weight, classes, model, NULL};
}
