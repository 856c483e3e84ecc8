/* A word's sketch: the words that it links to in the corpus's trees, in groups by how they do. */
#pragma once

#include "daemon/learn/explore/analysed.h"

typedef struct {
    uint32_t group; /* SKETCH_GROUP */
    uint32_t word;
    uint64_t count, group_count; /* links */
    /* 14 + log2(2 count / (group_count + the collocate's count as a word)) */
    double log_dice;
} Collocate;

/* Collocate: the largest group first, and within it by logDice or by count. Never NULL. It calls
 * task_step. */
GArray *sketch_word(Task *task, Model *model, uint32_t word, bool by_count);
