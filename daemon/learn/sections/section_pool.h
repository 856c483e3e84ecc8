/* Distinct sections with their counts, on the device. A section is a head and its connectors in
 * sentence order, as in `cat: the- sat+`. */
#pragma once

#include "daemon/learn/parse/parser.h"

/* The sections stand in no particular order, which differs from run to run. */
typedef struct {
    uint32_t count, connector_count;
    uint64_t total;     /* the sum of the counts: one for each token parsed */
    Buffer *heads;      /* uint a section: a symbol */
    Buffer *counts;     /* ulong a section */
    Buffer *starts;     /* count + 1 offsets into `connectors` */
    Buffer *connectors; /* CONNECTOR(symbol, is_right) */
} SectionPool;

void section_pool_free(SectionPool *pool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SectionPool, section_pool_free)

/* Counts sections, merging equal ones. */
typedef struct SectionCounter SectionCounter;
SectionCounter *section_counter_new(Task *task);
void section_counter_free(SectionCounter *counter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SectionCounter, section_counter_free)

/* Cuts parses into sections. `symbols` has a uint for each token of the passage. */
void section_counter_add_parses(Task *task, SectionCounter *counter, const Passage *passage,
                                const Buffer *symbols, const Parses *parses);
/* Adds a pool's sections, with every symbol replaced by symbols[symbol] unless that is NULL. */
void section_counter_add_pool(Task *task, SectionCounter *counter, const SectionPool *pool,
                              const Buffer *symbols);
/* The sections so far. The pool is the counter's, and changes with it. */
const SectionPool *section_counter_pool(const SectionCounter *counter);
SectionCounter *section_counter_copy(Task *task, const SectionCounter *counter);
/* Moves every symbol by as much as the base moves, which is 0 at first. */
void section_counter_rebase(Task *task, SectionCounter *counter, uint32_t base);
/* Says that few more sections will come. If memory is short, the counter gives up its spare room
 * and its hash table, which it makes again when they do, and then keeps. */
void section_counter_rest(Task *task, SectionCounter *counter);
/* Hands over the pool. After it, the counter can only be freed. */
SectionPool *section_counter_finish(Task *task, SectionCounter *counter);

/* The entropy of the counts, in bits. */
double section_pool_entropy(Task *task, const SectionPool *pool);
