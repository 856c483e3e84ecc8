/* The splitter behind text_split_request. Any thread may call it. */
#pragma once

#include "daemon/base/batch.h"

typedef enum { DOCUMENT_LINE, DOCUMENT_PARAGRAPH, DOCUMENT_FILE } DocumentUnit;

typedef struct {
    bool tokenized;
    DocumentUnit document;
    /* May be NULL. A key is left off when a document's end stands between it and the sentences. */
    const char *first_document_key, *last_document_key;
} SplitOptions;

/* Fails with ERROR_BAD_INPUT, naming the line. */
Batch *text_split(const char *text, size_t size, const SplitOptions *options, Error *error);

/* Gives the batch the parses in submit's `links`. */
bool text_read_links(Batch *batch, const char *links, size_t size, Error *error);
