/* Teaching a grammar from its lesson, and annotating text with what it was taught. */
#pragma once

#include "daemon/learn/model.h"
#include "kernels/teach/abi.h"

/* Gives the draft an annotator that is trained on its lesson and its classes, with the text of
 * `model`. A draft without a lesson is left without one. Call it whenever the classes are made
 * anew. It calls task_step. */
void grammar_teach(Task *task, const Model *model, Grammar *draft);

/* A passage's labels, on the host: one of each for every token. */
typedef struct {
    Guess *tags;
    uint16_t *heads;  /* NULL without trees; NO_HEAD in a sentence that is too long to parse */
    Guess *relations; /* places in relation_names */
    uint16_t *doubts; /* the chance that the tag is wrong plus that of the head, in WHOLE_SHARE */
    const char *const *relation_names; /* the annotator's */
} Annotation;

enum { ANNOTATE_TREES = 1, ANNOTATE_DOUBTS = 2 };

/* By the annotator of the model's grammar, which has one. Trees come only if they were taught.
 * `classes` is model_tag's result, or NULL if the grammar has no classes. On a long passage it
 * calls task_step. */
Annotation *model_annotate(Task *task, const Model *model, const Passage *passage,
                           const Buffer *classes, unsigned wanted);
void annotation_free(Annotation *annotation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Annotation, annotation_free)

/* Such a `classes`. */
static inline Buffer *model_tag_if_classed(Task *task, Model *model, const Passage *passage)
{
    return passage && model->grammar->classes ? model_tag(task, model, passage) : NULL;
}
