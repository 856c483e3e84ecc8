/* Moves words from the classes that stand toward better ones, without renaming too many at once.
 * Words stand by rank. */
#pragma once

#include "daemon/learn/classes/names.h"

/* The share of the tokens that going on from the request's standing classes may rename. It is over
 * 1 if there is no limit. */
double steering_allowance(const Counts *counts, const ClassRequest *request);

typedef struct {
    Succession maps;       /* from the standing classes to the target, which leaves no word out */
    const bool *is_pinned; /* for each word, or NULL */
    uint32_t most_classes;
    bool is_resized;    /* another number of classes is wanted: then filling new ones is free */
    uint64_t allowance; /* the weight that may be renamed beyond what `most_classes` requires */
} Steering;

/* Each word's class: a standing one, or old_count plus a target class that has no namesake among
 * them, or NO_ID if the word has yet to be placed. The caller frees them. */
uint32_t *steer(const Steering *steering);
