/* The patterns of `search`, compiled for one model. client/README.md gives their syntax. */
#pragma once

#include "daemon/learn/model.h"
#include "kernels/explore/abi.h"

/* A row of places, each for one word. Bit i of a mask stands for place i. The first place and the
 * last are never optional. */
typedef struct {
    uint32_t place_count;
    uint64_t optional;
    uint64_t *word_masks; /* for each word, the places that it can fill */
    /* The same for a token without a class, and then for each class; NULL if none is named. */
    uint64_t *class_masks;
    GPtrArray *unknown_words; /* those of the pattern that the model lacks, folded */
} Pattern;

/* Fails with ERROR_USAGE, or as an unknown class does. It may call task_aside. */
Pattern *pattern_compile(Task *task, const Model *model, const char *text);
void pattern_free(Pattern *pattern);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pattern, pattern_free)
