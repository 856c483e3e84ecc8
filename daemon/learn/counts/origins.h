/* Where a corpus's text came from, and which of a new piece's sentences it holds already. */
#pragma once

#include "daemon/learn/counts/corpus.h"

typedef struct {
    const char *source; /* its name, as `sources` lists it; NULL if it has none */
    uint32_t line;      /* where the sentence starts in it, from 1; 0 if that is not known */
} Origin;

Origin corpus_origin(const Corpus *corpus, uint32_t sentence);

typedef struct {
    uint32_t sentence, place; /* from 0 */
    const uint32_t *forms;    /* the sentence's */
    uint32_t length;
} TokenPlace;

TokenPlace corpus_locate(const Corpus *corpus, uint32_t token);

/* Whether the corpus has text of that part's source that reaches the part's place, or beyond. */
bool corpus_reaches(const Corpus *corpus, const BatchPart *part);

/* For a batch of one part: the batch without the sentences that the corpus holds at the same place
 * of the same source, with its documents tied to theirs; or NULL if the batch is right as it is.
 * `offsets` has each sentence's place in the source. */
Batch *corpus_leave_out_held(const Corpus *corpus, const Vocabulary *vocabulary, const Batch *batch,
                             const uint64_t *offsets);

/* If the batch goes on with a document that the corpus knows by another key, since another client
 * sent the text before it: that key. Else NULL. */
const char *corpus_continued_document(const Corpus *corpus, const BatchPart *part);
