/* Examples for the softmax classifier of kernels/teach/labels.cl: one for each of some tokens. */
#pragma once

#include "daemon/learn/teach/weights.h"

typedef struct {
    uint32_t count; /* it may be lowered */
    uint32_t feature_count, label_count;
    Buffer *features; /* feature_count uints an example */
    Buffer *biases;   /* LABEL_STRIDE(label_count) shorts an example */
    Buffer *errors;   /* the same, from the last examples_learn */
} Examples;

/* The examples first, first + step, ... */
typedef struct {
    uint32_t first, step;
} Selection;

#define EVERY_EXAMPLE ((Selection){0, 1})

static inline uint32_t selection_size(Selection selection, uint32_t count)
{
    return count > selection.first ? (count - selection.first - 1) / selection.step + 1 : 0;
}

/* The features and biases are left undefined. */
Examples examples_new(Task *task, uint32_t count, uint32_t feature_count, uint32_t label_count);
void examples_clear(Examples *examples);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Examples, examples_clear)

/* How many examples to describe and classify at a time. */
uint32_t examples_that_fit(const Task *task, uint32_t feature_count, uint32_t label_count);

/* Writes a Guess for each example from guesses[offset] on, and likewise label_count shorts to
 * `shares`, which may be NULL. */
void examples_classify(Task *task, const Examples *examples, const Weights *weights,
                       uint32_t offset, Buffer *guesses, Buffer *shares);

/* Adds the selection's gradients. `gold` has a uchar for each example. The seed, unless it is 0,
 * drops features at random. */
void examples_learn(Task *task, Examples *examples, Selection selection, const Buffer *gold,
                    uint32_t seed, Learner *learner);

/* How many batches of examples go between two calls of task_step. */
enum { BATCHES_A_STEP = 20 };
