/* Which words are in which documents, as a plain table. */
#pragma once

#include "daemon/base/batch.h"

typedef struct {
    uint32_t document_count;
    bool *holds; /* by word, then by document; the caller frees it */
} ReferenceDocuments;

/* `words` has an id for each token. */
ReferenceDocuments reference_documents(const Batch *batch, const uint32_t *words,
                                       uint32_t document_count, uint32_t word_count);

typedef struct {
    uint32_t both;
    double jaccard, phi;
} Together;

Together reference_together(const ReferenceDocuments *documents, size_t word, size_t other);
