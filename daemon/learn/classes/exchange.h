/* Exchange clustering: words in classes, the tables that follow from that, and the moves that
 * improve it. kernels/classes/abi.h has the layouts. */
#pragma once

#include "daemon/learn/classes/word_facts.h"

typedef struct {
    const WordFacts *facts; /* borrowed */
    uint32_t class_count, stride;
    Buffer *classes; /* a uint for each rank, then the boundary's */
    Buffer *contexts, *features;
    Buffer *rows; /* the facts', with the relatives' filled in */
    Buffer *pins; /* as `classes`, or NULL: the words that have a class here do not move */
    /* Room for one band. */
    uint32_t band_limit;
    Buffer *targets, *profiles, *lists, *bests, *newcomers;
} Exchange;

typedef struct {
    float spelling_weight;
    float pull;        /* of large classes */
    float temperature; /* 0 takes the best class; more draws one by chance */
    float inertia;     /* what a word gains by staying, in bits for each pair that it is in */
    uint32_t seed;
} Sweep;

/* `classes` has a class or NO_ID for each rank. */
Exchange *exchange_new(Task *task, const WordFacts *facts, const uint32_t *classes,
                       uint32_t class_count);
void exchange_free(Exchange *exchange);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Exchange, exchange_free)

/* Draws words toward the classes of others with their guide: a class below class_count for each
 * rank, from a coarser clustering. At most once. */
void exchange_guide(Task *task, Exchange *exchange, const uint32_t *guides);

/* Moves the ranks from `first` to before `end`, at most band_limit of them, all at once. */
void exchange_move_band(Task *task, Exchange *exchange, uint32_t first, uint32_t end, Sweep sweep);

/* Improves all the classes, by sweeps that cool. */
void exchange_anneal(Task *task, Exchange *exchange, uint32_t seed);

/* Places the words that have no class, and moves the others that gain more than `inertia`. */
void exchange_adjust(Task *task, Exchange *exchange, float inertia);

/* Places the words that have no class, and moves no other. */
void exchange_complete(Task *task, Exchange *exchange);

/* Each rank's class, or NO_ID. The caller frees them. */
uint32_t *exchange_classes(Task *task, const Exchange *exchange);
