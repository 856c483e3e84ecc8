/* A passage as a taught model reads it: each distinct word's spelling and entry, and each token's
 * word, sentence and class. */
#pragma once

#include "daemon/learn/counts/passage.h"
#include "daemon/learn/teach/dictionary.h"

/* The groups that each class falls in. A token of any other class is in NO_GROUP. */
typedef struct {
    uint32_t class_count;
    uint8_t (*groups)[CUT_COUNT];
} ClassCuts;

typedef struct {
    const Passage *passage; /* borrowed */
    uint32_t word_count, token_count;
    TeachWord *words;
    TeachToken *tokens;
    Buffer *device_words, *device_tokens;
} Reading;

/* `classes` has a uint for each token, or is NULL. The words have yet to be looked up. */
Reading *reading_new(Task *task, const Vocabulary *vocabulary, const Passage *passage,
                     const Buffer *classes, const ClassCuts *cuts);
void reading_free(Reading *reading);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reading, reading_free)

/* Gives the words what the dictionary now says of them, and the device the words. */
void reading_look_up(Task *task, Reading *reading, const Dictionary *dictionary);

static inline const TeachWord *reading_word(const Reading *reading, uint32_t token)
{
    return &reading->words[reading->tokens[token].word];
}
