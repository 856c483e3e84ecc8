/* Derived data: what follows from a model's counts and grammar, and is kept to save making it
 * again.
 *
 * A model and its snapshots share one shelf. Each item on it records what it was made from (a
 * lineage of counts, a grammar, the section shards) and how many of the corpus's sentences it
 * covers. Nobody invalidates an item: one that does not fit the model that asks is not used, and
 * one that is behind is brought up to date with the new sentences alone, if its kind knows how.
 *
 * A model holds the items that it was given until it changes or is freed, and a held item never
 * passes its holder's text. The others give way when device memory runs out, the stalest first. */
#pragma once

#include "daemon/learn/model.h"

typedef struct {
    /* Whether two grammars give the same data; NULL if it is of the counts alone. */
    bool (*is_alike)(const Grammar *one, const Grammar *other);
    /* The data for all the model's text. It may call task_step. Not needed if `start` never
     * gives NULL. */
    void *(*make)(Task *task, Model *model);
    GDestroyNotify free;

    /* The rest is optional. Data that follows new text has `follow` and `copy`. */

    /* Tried before `make`: the data for no sentence, for `follow` to fill; or NULL. Requests then
     * share the work, and what a cancelled one did is kept. */
    void *(*start)(Task *task, Model *model);
    /* Adds one sentence or more, from `first` on, in about the time between two steps,
     * and returns how many. It returns 0 if the data must be made again. Nothing else runs
     * meanwhile. */
    uint32_t (*follow)(Task *task, Model *model, void *data, uint32_t first);
    void *(*copy)(Task *task, const void *data);
    const char *stage; /* for task_step */
    /* Whether data that began at `origin` sentences may still be used or followed. */
    bool (*is_current)(const Model *model, uint32_t origin);
} DerivedKind;

/* The data of that kind for this model. A kind with `is_current` and no `follow` may be behind. */
const void *model_derive(Task *task, Model *model, const DerivedKind *kind);

/* An `is_current` for data that may be a little behind: the text has grown by under 1%. */
bool model_grew_little(const Model *model, uint32_t origin);

/* The data if it is there already, perhaps behind; else NULL. */
const void *model_peek(const Model *model, const DerivedKind *kind);

/* Lets go of what the model holds, so that it can give way. */
void derived_release(Model *model);

/* The rest is for model.c. */

/* Gives the model the shelf of `origin`, or a new one for NULL. */
void derived_open(Model *model, const Model *origin);
void derived_close(Model *model);
/* After a change: also drops what no later state of the model can use. */
void derived_sweep(Model *model);
/* After a publication: also drops what is of other grammars. */
void derived_sweep_grammars(Model *model);
/* Drops the stalest item of any model that nobody holds. Returns whether there was one. */
bool derived_reclaim(void);
