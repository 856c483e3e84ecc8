/* What each distinct chunk of a text stands for. A chunk is a run of bytes between ASCII white
 * space. It is checked, normalised and split once; after that it costs one look-up. One thread
 * owns a table. */
#pragma once

#include "daemon/base/batch.h"
#include "daemon/text/sentences.h"
#include "daemon/text/spelling_table.h"

/* A chunk's meaning. Most chunks are one word that ends no sentence: their meaning is the form and
 * its Opening. The others have MEANING_STEPS, and the index of their first Step. */
#define MEANING_STEPS 0x80000000U
enum { MEANING_OPENING_SHIFT = 28, MEANING_FORM_MASK = (1 << MEANING_OPENING_SHIFT) - 1 };

typedef enum {
    STEP_DONE,
    STEP_PHRASE,
    STEP_SENTENCE_END,
    STEP_MAYBE_RULE, /* the chunk is made of what people draw lines with */
    STEP_RESPELLED,  /* a tool that splits at ASCII spaces would not find it among the forms */
} StepKind;

typedef struct {
    StepKind kind;
    Phrase phrase;
    /* Its place in `step_forms`. With a period in doubt, two more forms follow the phrase's: the
     * bare word and the full stop. */
    uint32_t first_form;
} Step;

typedef struct {
    const TextRules *rules;
    SpellingTable meanings;
    SpellingTable form_ids; /* for raw prose */
    GArray *forms;          /* BatchForm */
    GStringChunk *strings;
    GArray *steps;               /* Step */
    GArray *step_forms;          /* uint32_t */
    WordSplitter *word_splitter; /* NULL for tokenized text */
    GString *scratch;
    bool is_respelled; /* of the chunk in hand */
} ChunkTable;

void chunk_table_init(ChunkTable *table, const TextRules *rules, bool tokenized, size_t text_size);
void chunk_table_clear(ChunkTable *table);

/* The chunk has no NUL, and must outlive the table. NO_VALUE on an error. */
uint32_t chunk_table_meaning(ChunkTable *table, const char *chunk, size_t length, Error *error);

/* Gives a batch that has its tokens and sentences the forms that it uses, counted. */
void chunk_table_hand_over(ChunkTable *table, Batch *batch);
