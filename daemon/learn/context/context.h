/* The context model: a network that predicts a token's word, and its class, from its neighbours.
 * README.md explains it. A ContextModel never changes once trained, and is shared by reference. It
 * needs no counts, and no classes but its own groups. */
#pragma once

#include "daemon/learn/classes/classes.h"

typedef struct ContextModel ContextModel;

/* How far a model has come, so that learning can go on from it. */
typedef struct {
    uint64_t first_tokens, tokens; /* the size of the text at its first training, and at its last */
    uint32_t trainings;
    /* A word's mean surprise in held-out sentences, before and after the last training. Both are 0
     * if the text was too small to hold any out. */
    double bits_before, bits;
    bool found_senses; /* after the last training */
} ContextHistory;

ContextModel *context_model_ref(ContextModel *model); /* takes NULL */
void context_model_unref(ContextModel *model);        /* takes NULL */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ContextModel, context_model_unref)

const ContextHistory *context_model_history(const ContextModel *model);

/* The stored form: fields of the open map. Unpacking checks them, and fails with ERROR_STORE. */
void context_model_pack(const ContextModel *model, Packer *packer);
ContextModel *context_model_unpack(Task *task, const Value *map);

typedef enum {
    SIDES_BOTH, /* the mean of the surprise given both sides, and given the left */
    SIDES_LEFT, /* given the left alone: a sentence's bits then are those of a probability */
} Sides;

/* Each token's surprise in bits. A sentence's last one includes that of the sentence's ending. The
 * caller frees them. */
float *context_surprises(Task *task, const ContextModel *model, const Counts *counts,
                         const Passage *passage, Sides sides);

typedef struct {
    uint32_t count;
    uint32_t most_words; /* a longer sentence is dropped, and another drawn */
    float temperature;   /* under 1 favours the likelier words */
    uint64_t seed;
} Drawing;

/* Sentences drawn from left to right, each a GPtrArray of spellings that are the model's. There
 * are fewer than were asked for only if nearly all that it draws are too long. */
GPtrArray *context_generate(Task *task, const ContextModel *model, const Drawing *drawing);
