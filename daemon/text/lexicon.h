/* What each distinct chunk of a text stands for. A chunk is a run of bytes between ASCII white
 * space. It is checked, normalised and split once; after that it costs one look-up. One thread
 * owns a lexicon. */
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
} StepKind;

typedef struct {
    StepKind kind;
    Phrase phrase;
    /* Its place in `step_forms`. With a period in doubt, two more forms follow the phrase's: the
     * bare word and the full stop. */
    uint32_t first_form;
} Step;

typedef struct {
    SpellingTable meanings;
    SpellingTable form_ids; /* for raw prose */
    GArray *forms;          /* BatchForm */
    GStringChunk *strings;
    GArray *steps;               /* Step */
    GArray *step_forms;          /* uint32_t */
    WordSplitter *word_splitter; /* NULL for tokenized text */
    GString *scratch;
} Lexicon;

#define RULE_CHARACTERS "%*=_~#-"

void lexicon_init(Lexicon *lexicon, bool tokenized, size_t text_size);
void lexicon_clear(Lexicon *lexicon);

/* The chunk has no NUL, and must outlive the lexicon. NO_VALUE on an error. */
uint32_t lexicon_meaning(Lexicon *lexicon, const char *chunk, size_t length, Error *error);

/* Gives a batch that has its tokens and sentences the forms that it uses, counted. */
void lexicon_hand_over(Lexicon *lexicon, Batch *batch);
