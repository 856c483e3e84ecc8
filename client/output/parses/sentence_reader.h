/* The sentences of a result of `tag`, `parse` or `score`, in either of its forms. */
#pragma once

#include "client/output/parses/sentence.h"

typedef struct SentenceReader SentenceReader;

/* It borrows the result. Without `with_arcs`, a sentence may lack its arcs, which take longer than
 * all the rest. NULL if packed arrays do not fit each other. */
SentenceReader *sentence_reader_new(const Value *result, bool with_arcs, Error *error);
void sentence_reader_free(SentenceReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SentenceReader, sentence_reader_free)

/* Valid until the next call. NULL at the end. */
const Sentence *sentence_reader_next(SentenceReader *reader);
