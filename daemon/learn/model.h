/* A model: counts, a grammar, and what follows from the two.
 *
 * A snapshot is a Model too. It is what the model was when it was taken, under any grammar of that
 * model, and it never changes: text may be added and grammars published meanwhile, and the model
 * may be freed. Whatever calls task_step reads a snapshot. A model and its snapshots share their
 * derived data (derived.h). All of this is for the thread that has the device. */
#pragma once

#include "daemon/learn/grammar.h"
#include "daemon/learn/sections/section_pool.h"
#include "daemon/text/rules.h"

typedef struct Shelf Shelf;

typedef struct {
    const TextRules *rules; /* what its text, and a query's, is split and folded by */
    Counts *counts;
    Grammar *grammar;
    uint64_t version;          /* grows at every change */
    GPtrArray *section_shards; /* private to shards/merged_sections.c; or NULL */
    Device *device;
    uint32_t account; /* of its device memory: a task that works on the model takes it */
    /* Private to derived.c. */
    Shelf *shelf;
    GPtrArray *held;
} Model;

/* What `status` tells: plain figures, so that the loop can keep a copy. */
typedef struct {
    uint64_t sentences, tokens, documents, words, pairs, sections, classes;
    uint64_t long_sentences, unlearned_tokens, rounds, window, digest, version;
    uint64_t corpus_sentences; /* those it has the text of: fewer after merging shards */
    uint64_t pruned_pairs, respelled_tokens;
    uint64_t memory; /* bytes of the device's, with derived data and work in progress */
} ModelSummary;

/* Gives the task the model's account. */
Model *model_new(Task *task, uint32_t window);
void model_free(Model *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Model, model_free)

/* Takes no time and no memory. `grammar` is NULL for the model's own. The pair table is copied if
 * text comes while a snapshot with pairs lives, so long work that needs none says so. */
Model *model_snapshot(const Model *model, Grammar *grammar, bool with_pairs);

ModelSummary model_summary(const Model *model);

/* Other rules than it has are only for a model without text, or one that is being loaded. */
void model_set_rules(Model *model, const TextRules *rules);

/* As counts_reserve and counts_add. Replay only adds. */
void model_reserve(Task *task, Model *model, const Batch *batch);
void model_add(Task *task, Model *model, const Batch *batch);

/* For code that has changed the counts or the section shards by other means. */
void model_changed(Model *model);

/* Takes a reference over. */
void model_publish(Model *model, Grammar *grammar);

/* Fails with ERROR_NOT_READY if the grammar has no classes. Returns task_ok. */
bool model_needs_classes(Task *task, const Model *model);
/* Fails with ERROR_NOT_READY, naming `what`, if the model is from a grammar file. */
bool model_needs_corpus(Task *task, const Model *model, const char *what);

/* Whether words have come since the grammar's classes were made. */
static inline bool model_has_late_words(const Model *model)
{
    return model->grammar->classes->word_count < model->counts->vocabulary->word_count;
}

/* The grammar applied to text (analysis.c). Every token's class comes from model_tag, as a uint:
 * NO_ID only from a partial map. It depends on the grammar alone, whose classes have the names. */
Buffer *model_tag(Task *task, Model *model, const Passage *passage);
Parses *model_parse(Task *task, Model *model, const Passage *passage, Parser parser);
/* The same for a caller that has model_tag's result, which senses make dear; `tags` may be NULL. */
Parses *model_parse_tagged(Task *task, Model *model, const Passage *passage, Buffer *tags,
                           Parser parser);

/* What follows is derived data. It belongs to the model, and is valid until that changes. */

/* The classes, over today's vocabulary (late_words.c). It fails as model_needs_classes does. */
const Classes *model_classes(Task *task, Model *model);

/* A ranking that may lack the last 1% of the text, and its words. */
const Ranking *model_recent_ranking(Task *task, Model *model);

/* The sections of the words, from parsing the whole corpus. */
const SectionPool *model_sections(Task *task, Model *model);

/* After substitution, class k is the symbol vocabulary->word_count + k, and a word without a class
 * keeps its id. These fail as model_classes does. */
const PairPool *model_class_pairs(Task *task, Model *model);
const SectionPool *model_class_sections(Task *task, Model *model);
/* A word's folded spelling, or a class's name. */
const char *model_symbol_name(const Model *model, uint32_t symbol);
