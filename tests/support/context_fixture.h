/* A small context model of a seeded text, and the same for the reference. */
#pragma once

#include "daemon/learn/context/training.h"
#include "tests/reference/context.h"
#include "tests/support/random_corpus.h"

enum { FIXTURE_CLASSES = 5 };

typedef struct {
    Batch *batch;
    Model *model;
    Classes *classes; /* a word's is its id's remainder */
    Passage *passage; /* the whole text */
    Buffer *tags;
    TaggedText text;
    ContextModel *context; /* with large random weights, so that its predictions are uneven */
    Stream *stream;
    ReferenceNetwork reference; /* without candidates */
} ContextFixture;

ContextFixture context_fixture_new(uint32_t sentence_count);
void context_fixture_clear(ContextFixture *fixture);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ContextFixture, context_fixture_clear)

/* How far a result may be from the reference's, as a part of it. Tensor units round. */
double context_tolerance(void);

#define assert_near(actual, expected, slack)                                            \
    cr_assert(fabs((actual) - (expected)) <= (slack), "%g is not %g", (double)(actual), \
              (double)(expected))
