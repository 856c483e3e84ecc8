/* A seeded text with spelling to learn from, its words in random classes, and the same for the
 * reference. */
#pragma once

#include "daemon/learn/classes/exchange.h"
#include "tests/reference/classes.h"
#include "tests/support/random_corpus.h"

typedef struct {
    Batch *batch;
    Model *model;
    WordFacts *facts;
    Exchange *exchange;
    ReferenceWords words; /* by rank; its weights are the device's, which one test checks */
} ClassFixture;

/* Words of a stem and an ending, some capitalised, hyphenated or numbered, among punctuation. */
char *spelled_text(uint32_t sentence_count, uint32_t stem_count);

/* With `has_gaps`, some words have no class. */
ClassFixture class_fixture_new(uint32_t class_count, bool has_gaps);
void class_fixture_clear(ClassFixture *fixture);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClassFixture, class_fixture_clear)

/* Gives the reference the exchange's present classes and feature values. */
void class_fixture_follow(ClassFixture *fixture);

/* The first `count` uints of a buffer. The caller frees them. */
uint32_t *download_uints(const Buffer *buffer, size_t count);
