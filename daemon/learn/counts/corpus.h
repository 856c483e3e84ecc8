/* Every sentence of a model, on the device, since each round parses them again.
 *
 * Text is only ever appended. So a copy of a corpus shares its buffers and its segments' arrays:
 * the original reads no further than its own counts, and only the copy is appended to. */
#pragma once

#include "daemon/base/batch.h"
#include "daemon/device/launch.h"
#include "daemon/learn/counts/vocabulary.h"

typedef enum {
    TEXT_COUNTED,  /* submitted to this model */
    TEXT_SAMPLE,   /* a shard's sample: the shard brought its counts */
    TEXT_TO_PARSE, /* submitted to a frozen model, whose counts hold it already */
} TextOrigin;

/* A whole that a client sends in pieces, such as a file. */
typedef struct {
    const char *name;
    uint64_t end; /* of its last piece */
} TextSource;

/* What the host keeps of one request's text. */
typedef struct {
    uint32_t first_sentence, sentence_count;
    TextOrigin origin;
    uint64_t fingerprint;          /* of the text, to tell when a shard holds it */
    uint32_t *forms;               /* a form id for each token */
    uint32_t *link_starts, *links; /* parses that came with the text, as in Batch; or NULL */
    /* Where it came from, as in BatchPart. The pointers may be NULL. */
    const TextSource *source;
    uint64_t offset, length, bytes;
    const uint32_t *lines; /* one a sentence, as in Batch */
    const char *last_document_key;
} Segment;

typedef struct {
    uint32_t token_count, sentence_count, document_count;
    uint32_t long_sentence_count; /* of more than MAX_PARSE_WORDS words */
    Buffer *words;                /* uint a token */
    Buffer *marks;                /* uchar a token: MARK_* */
    Buffer *starts;               /* sentence_count + 1 token offsets */
    Buffer *documents;            /* uint a sentence; a document's need not be neighbours */
    GArray *host_starts;          /* uint32_t, as `starts` */
    GArray *segments;             /* Segment */
    GHashTable *document_keys;
    GHashTable *sources; /* TextSource, by what BatchPart calls `source` */
    GPtrArray *blocks;   /* owns what the segments point to */
    unsigned references;
} Corpus;

Corpus *corpus_new(Task *task);
Corpus *corpus_ref(Corpus *corpus);
/* Gives up one reference. */
void corpus_free(Corpus *corpus);
/* Before a change: replaces *corpus by a copy if it has other references. */
void corpus_own(Corpus **corpus);

/* The bytes of the budget that so much more text takes. Fails if no corpus can hold it. */
size_t corpus_growth(Task *task, const Corpus *corpus, uint32_t more_tokens,
                     uint32_t more_sentences);

/* Appends a batch. `form_ids` are its forms' ids in the vocabulary. */
void corpus_append(Task *task, Corpus *corpus, const Batch *batch, const Vocabulary *vocabulary,
                   const uint32_t *form_ids, TextOrigin origin);

static inline const uint32_t *corpus_starts(const Corpus *corpus)
{
    return (const uint32_t *)corpus->host_starts->data;
}

static inline uint32_t segment_tokens(const Corpus *corpus, const Segment *segment)
{
    const uint32_t *starts = corpus_starts(corpus) + segment->first_sentence;
    return starts[segment->sentence_count] - starts[0];
}

const Segment *corpus_segment(const Corpus *corpus, uint32_t sentence);

/* The form ids of one sentence's tokens. */
const uint32_t *corpus_sentence_forms(const Corpus *corpus, uint32_t sentence, uint32_t *length);
