/* The splitter behind text_split_request. Any thread may call it. */
#pragma once

#include "daemon/text/text.h"

typedef enum { DOCUMENT_LINE, DOCUMENT_PARAGRAPH, DOCUMENT_FILE } DocumentUnit;

typedef struct {
    bool tokenized;
    DocumentUnit document;
    uint32_t most_sentences; /* 0 for any number */
    /* May be NULL. A key is left off when a document's end stands between it and the sentences. */
    const char *first_document_key, *last_document_key;
} SplitOptions;

/* Fails with ERROR_BAD_INPUT, naming the line. */
Batch *text_split(const TextRules *rules, const char *text, size_t size,
                  const SplitOptions *options, Error *error);

bool text_has_long_sentence(const Batch *batch);
/* It leaves the batch's lines to be set anew. */
void text_cut_long_sentences(Batch *batch, const WordPlace *places);

/* Gives the batch the parses in submit's `links`. */
bool text_read_links(Batch *batch, const char *links, size_t size, Error *error);
