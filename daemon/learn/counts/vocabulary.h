/* A model's words (folded) and forms (spellings as they came in), in host memory. Ids count from 0
 * in order of arrival and survive a restart, but no result may depend on them: break ties by rank.
 */
#pragma once

#include <glib.h>
#include <stdint.h>

#include "daemon/base/batch.h"
#include "kernels/base/abi.h"

typedef struct {
    const char *spelling; /* folded */
    uint64_t hash;        /* XXH3 of the spelling */
    uint64_t count;
    uint32_t usual_form; /* the commonest spelling inside sentences, for output */
} Word;

typedef struct {
    const char *spelling;
    uint64_t count;
    uint64_t first_count; /* how often it opens a sentence */
    uint32_t word;
    uint8_t marks; /* MARK_CAPITALISED, MARK_ALL_CAPITALS */
} Form;

typedef struct SpellingIndex SpellingIndex;

typedef struct {
    uint32_t word_count, form_count;
    Word *words;
    Form *forms;
    /* Private. */
    uint32_t word_room, form_room;
    SpellingIndex *word_index, *form_index;
    GStringChunk **strings; /* counted by reference: copies add to the same chunk */
    unsigned references;
} Vocabulary;

Vocabulary *vocabulary_new(void);
Vocabulary *vocabulary_ref(Vocabulary *vocabulary);
/* Gives up one reference. */
void vocabulary_free(Vocabulary *vocabulary);
/* Before a change: replaces *vocabulary by a copy if it has other references. */
void vocabulary_own(Vocabulary **vocabulary);

/* The id of a folded spelling, or NO_ID. */
uint32_t vocabulary_find(const Vocabulary *vocabulary, const char *folded);

/* Adds to a form's counts and its word's, creating either if it is new. Returns the form's id. */
uint32_t vocabulary_add(Vocabulary *vocabulary, const char *spelling, const char *folded,
                        uint64_t count, uint64_t first_count);
/* The same for each of a batch's forms, whose ids go to `form_ids`. */
void vocabulary_add_batch(Vocabulary *vocabulary, const Batch *batch, bool with_counts,
                          uint32_t *form_ids);

uint8_t spelling_marks(const char *spelling);
/* The first bytes, as a number in the same order. */
uint64_t spelling_prefix(const char *spelling);

static inline const char *vocabulary_usual_spelling(const Vocabulary *vocabulary, uint32_t word)
{
    return vocabulary->forms[vocabulary->words[word].usual_form].spelling;
}
