/* A batch: sentences split into words, with a small vocabulary of its own. It needs no more of a
 * model than its text rules, so any thread can make one, and the journal can replay it alone. */
#pragma once

#include <glib.h>
#include <stdint.h>

#include "proto/wire/error.h"

/* One spelling as it came in. */
typedef struct {
    const char *spelling; /* NFC; not empty, no white space, no NUL */
    const char *folded;   /* the word that it counts as */
    uint32_t count;
    uint32_t first_count; /* how often it opens a sentence */
} BatchForm;

/* Sentences that came in one request. The batch owns the strings, and each may be NULL. */
typedef struct {
    uint32_t sentence_count, respelled_tokens;
    const char *source;      /* the client's name for the whole that they are a piece of */
    const char *name;        /* under which that source is listed; given if `source` is */
    uint64_t offset, length; /* their place in the source; a length of 0 is none */
    uint64_t bytes;          /* of their text */
    uint64_t fingerprint;
    const char *first_document_key, *last_document_key;
} BatchPart;

typedef struct {
    uint32_t form_count, token_count, sentence_count;
    BatchForm *forms;
    GStringChunk *strings;     /* owns the forms' strings */
    uint32_t *tokens;          /* indices into forms */
    uint32_t *sentence_starts; /* sentence_count + 1 token offsets; no sentence is empty */

    /* Each sentence's document, counted from 0 without gaps. A document that spans batches has a
     * key: equal keys in a model are one document. Keys may be NULL. */
    uint32_t *documents;
    char *first_document_key, *last_document_key;

    /* The parts cover the sentences in order, and then hold the keys. See batch_parts.h. */
    uint32_t part_count;
    BatchPart *parts;

    /* The line on which each sentence starts, from 1; 0 or NULL if that is not known. */
    uint32_t *lines;
    /* Runs of text between ASCII spaces that splitting respelled, so that they are no form. */
    uint32_t respelled_tokens;
    /* Sentences that were cut into pieces, to be short enough to parse. It is not stored. */
    uint32_t cut_sentences;
    /* Each token's start and end in its text, in characters; NULL unless asked for. Not stored. */
    uint32_t *offsets;

    /* Parses that came with the text, or NULL: sentence_count + 1 offsets into `links`, which are
     * LINK(left, right), distinct and inside their sentence. */
    uint32_t *link_starts, *links;
} Batch;

/* Frees the batch and all that it points to. */
void batch_free(Batch *batch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Batch, batch_free)

/* Sets each form's `count` and `first_count` from the tokens and sentences. */
void batch_count_forms(Batch *batch);

/* The journal's compact form. Decoding checks everything, and fails with ERROR_STORE. */
GBytes *batch_encode(const Batch *batch);
Batch *batch_decode(GBytes *encoded, Error *error);
