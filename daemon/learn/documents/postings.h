/* Which documents hold each word. */
#pragma once

#include "daemon/learn/model.h"

typedef struct {
    uint32_t word_count, document_count;
    uint32_t *host_starts; /* word_count + 1 offsets into `documents` */
    Buffer *starts;        /* the same */
    Buffer *documents;     /* uints; a word's are distinct, and in no particular order */
} Postings;

/* The model owns them. */
const Postings *model_postings(Task *task, Model *model);

/* How many documents hold the word. NO_ID is in none. */
static inline uint32_t postings_of(const Postings *postings, uint32_t word)
{
    return word == NO_ID ? 0 : postings->host_starts[word + 1] - postings->host_starts[word];
}
