/* Splits a stretch of raw prose without white space into words and marks. */
#pragma once

#include "daemon/text/marks.h"

/* One thread owns a splitter. */
typedef struct WordSplitter WordSplitter;

WordSplitter *word_splitter_new(const TextRules *rules);
void word_splitter_free(WordSplitter *splitter);

/* The Tokens that make up `text`, valid until the next call. NULL if ICU fails. */
GArray *word_splitter_split(WordSplitter *splitter, const char *text, Error *error);
