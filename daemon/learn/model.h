/* A model: counts, a grammar, and what follows from the two. That is computed when it is first
 * asked for, belongs to the model, and stays valid until the model next changes. */
#pragma once

#include "daemon/learn/grammar.h"
#include "daemon/learn/sections/section_pool.h"

typedef struct {
    Counts *counts;
    Grammar *grammar;
    uint64_t version;          /* grows at every change */
    GPtrArray *section_shards; /* of Shard, never empty; or NULL */
    GHashTable *caches;        /* private */
} Model;

/* What `status` tells: plain figures, so that the loop can keep a copy. */
typedef struct {
    uint64_t sentences, tokens, documents, words, pairs, sections, classes;
    uint64_t long_sentences, unlearned_tokens, rounds, window, digest, version;
    uint64_t corpus_sentences; /* those it has the text of: fewer after merging shards */
    uint64_t pruned_pairs;
} ModelSummary;

Model *model_new(Task *task, uint32_t window);
void model_free(Model *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Model, model_free)

ModelSummary model_summary(const Model *model);

/* As counts_reserve and counts_add. */
void model_reserve(Task *task, Model *model, const Batch *batch);
void model_add(Task *task, Model *model, const Batch *batch);

/* Takes the grammar over. */
void model_publish(Model *model, Grammar *grammar);

/* The classes, over today's vocabulary. Fails with ERROR_NOT_READY if there are none. */
const Classes *model_classes(Task *task, Model *model);

/* The sections of the words, from parsing the whole corpus. */
const SectionPool *model_sections(Task *task, Model *model);

/* After substitution, class k is the symbol vocabulary->word_count + k, and a word without a class
 * keeps its id. These fail as model_classes does. */
const PairPool *model_class_pairs(Task *task, Model *model);
const SectionPool *model_class_sections(Task *task, Model *model);
/* A word's folded spelling, or a class's name. */
const char *model_symbol_name(const Model *model, uint32_t symbol);

/* A place for other modules' derived data. `name` is a string literal. An entry is destroyed when
 * text is added and, unless it is CACHE_OF_COUNTS, when a grammar is published. */
typedef enum { CACHE_OF_COUNTS, CACHE_OF_LINKER, CACHE_OF_GRAMMAR } CacheScope;
void *model_cached(const Model *model, const char *name);
/* Returns `data`; NULL is not kept. If a query has filled the entry meanwhile, it is replaced. */
void *model_cache(Model *model, const char *name, CacheScope scope, void *data,
                  GDestroyNotify destroy);
/* Destroys the entries of that scope, and of the narrower ones after it. */
void model_forget(Model *model, CacheScope scope);

#define SECTIONS_CACHE "sections"
#define CLASS_SECTIONS_CACHE "class sections"
