/* Shards: a model's counts or sections as one file, to be added to another model. README.md gives
 * the format. */
#pragma once

#include "daemon/learn/model.h"

#define SHARD_MAGIC "LGDSHARD"
#define GRAMMAR_FILE_MAGIC "LGDGRAMR"
/* Format 2 adds the text rules. A model of the first rules still writes format 1. */
enum { SHARD_FORMAT = 2, SHARD_MAGIC_BYTES = 8, SHARD_CHECKSUM_BYTES = 16 };

/* A grammar file is laid out as a shard of counts, but has only the words and the grammar. */
typedef enum { SHARD_OF_COUNTS, SHARD_OF_SECTIONS, SHARD_OF_GRAMMAR } ShardKind;

GBytes *shard_write(Task *task, Model *model, ShardKind kind);

typedef struct {
    const char *folded;
    uint64_t left_total, right_total;
    uint32_t id; /* in the model that wrote it, which is how its grammar names words */
    uint32_t first_form, form_count;
} ShardWord;

typedef struct {
    uint64_t count, first_count;
} ShardForm;

typedef struct {
    size_t count;
    uint64_t *keys, *counts;
} ShardPairs;

/* A shard that was read and checked. Symbols in it are places in `words`. */
typedef struct {
    ShardKind kind;
    uint32_t window, word_count;
    const TextRules *rules;
    uint64_t respelled_tokens;
    GArray *parts; /* uint64_t: the fingerprints of its text */
    ShardWord *words;
    Batch *sample; /* its forms are all the shard's, and it owns every string */
    uint64_t sentence_count, token_count;

    /* Of counts. */
    uint64_t pruned_pairs;
    ShardForm *forms;
    ShardPairs pairs, bigrams;
    GBytes *grammar;      /* NULL if there is none */
    GrammarId grammar_id; /* in a grammar file */

    /* Of sections. */
    uint64_t basis;                               /* as model_parse_basis gave it */
    GArray *heads, *starts, *connectors, *counts; /* as in SectionPool */
} Shard;

/* Reads any kind. Fails with ERROR_BAD_INPUT, or ERROR_VERSION for a later format. */
Shard *shard_read(GBytes *bytes, Error *error);
bool is_grammar_file(GBytes *bytes);
void shard_free(Shard *shard);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Shard, shard_free)
