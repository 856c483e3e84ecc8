/* Making context models and senses, for this folder and the recipe. */
#pragma once

#include "daemon/learn/context/network.h"
#include "daemon/learn/context/senses.h"

struct ContextModel {
    ContextWords *words;
    Network network;
    Weight *weights; /* the network's, on the host */
    ContextHistory history;
};

/* With nothing in it. */
ContextModel *context_model_new(void);

/* Text to learn from. The classes are complete and cover the vocabulary. */
typedef struct {
    const Counts *counts;
    const Passage *passage;
    const Classes *classes;
    const Buffer *tags; /* each token's class */
} TaggedText;

/* Each class's group: itself, unless there are too many. The caller frees them. */
uint32_t *context_groups(const Classes *classes);
/* Each token's group. */
Buffer *tagged_text_groups(Task *task, const TaggedText *text);

typedef struct {
    const ContextModel *standing; /* to go on from, or NULL */
    Shape shape;                  /* unless there is a standing model */
    uint32_t batch;               /* tokens a step */
    uint32_t steps;
    float rate; /* at the start; it falls to nothing */
    uint32_t seed;
} Training;

/* The passage has at least one sentence, and its sentences are in no order. */
ContextModel *context_train(Task *task, const TaggedText *text, const Training *training);

/* Finds the senses by a model that was trained on this text. *classes gets the text's classes with
 * each word in its commonest sense's. Returns NULL if no word has several. */
Senses *senses_find(Task *task, ContextModel *model, const TaggedText *text, Classes **classes);

/* Copies the words, which stand by rising symbol, and the CELL_CASES x CONTEXT_GROUPS factors.
 * Returns NULL if there are no words. */
Senses *senses_new(Task *task, ContextModel *model, const WordSenses *words, uint32_t word_count,
                   const float *factors);
/* The same, with the model and the factors of `senses`. */
Senses *senses_with_words(Task *task, const Senses *senses, const WordSenses *words,
                          uint32_t word_count);
