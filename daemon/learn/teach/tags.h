/* The taught tagger: a softmax over a token's features, plus its word's leanings. */
#pragma once

#include "daemon/learn/teach/reading.h"
#include "daemon/learn/teach/weights.h"

typedef struct {
    Weights weights;
    Dictionary dictionary;
} TagModel;

void tag_model_clear(TagModel *model);

/* A reading's tags. */
typedef struct {
    Buffer *guesses; /* a Guess a token */
    Buffer *shares;  /* UPOS_COUNT shorts a token; or NULL */
} Tagging;

void tagging_clear(Tagging *tagging);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Tagging, tagging_clear)

/* Trains on the lesson, whose tags are `gold`, with the help of a sample of the raw text. Unless
 * it is NULL, `unseen` gets the lesson's tags as taggers give them that never saw the sentence.
 * The lesson is left looked up in the model's dictionary. */
TagModel tags_train(Task *task, Reading *lesson, const uint8_t *gold, Reading *sample,
                    Tagging *unseen);

/* The reading is looked up in the model's dictionary. */
Tagging tags_apply(Task *task, const TagModel *model, const Reading *reading, bool with_shares);
