/* What the two tests for senses share: see sense_search.c. */
#pragma once

#include "daemon/learn/context/profiles.h"

typedef struct {
    Task *task;
    const ContextModel *model;
    const TaggedText *text;
    const Stream *stream;
    LabelProfile *groups;
    double shares[CONTEXT_GROUPS];          /* of all tokens */
    uint32_t classes[CONTEXT_GROUPS];       /* each group's first class, or NO_ID */
    uint64_t unlike_groups[CONTEXT_GROUPS]; /* a bit for each */
    float factors[CELL_CASES][CONTEXT_GROUPS];
    Buffer *device_factors;
    Buffer *places; /* the sample, word by word */
    GArray *words;  /* WordSenses */
    GArray *starts; /* uint32_t: each word's first index in `places`, and then their number */
} Search;

/* Some of the search's words, with their tokens' fits and profiles. */
typedef struct {
    WordSenses *words;
    const uint32_t *starts;
    uint32_t count;
    Buffer *device_words, *device_starts, *fits, *profiles;
} Block;

/* The groups in which the word could have a further sense, as bits. */
uint64_t search_open_groups(const Search *search, const WordSenses *word);
void search_add_sense(const Search *search, WordSenses *word, uint32_t group, float weight);

/* In parting.c. It changes the block's words on the host. On the device it reads only their first
 * senses. */
void search_part_words(const Search *search, const Block *block);
