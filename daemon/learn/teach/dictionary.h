/* What the raw text says of each of its words, as a taught tagger has weighed it. Words stand by
 * hash, so a dictionary needs no vocabulary. */
#pragma once

#include "daemon/device/launch.h"
#include "kernels/teach/abi.h"
#include "proto/wire/pack.h"
#include "proto/wire/unpack.h"

enum { LEANING_UNIT = SCORE_ONE / 8 };

typedef struct {
    int8_t leanings[UPOS_COUNT]; /* added to each tag's score, in LEANING_UNIT */
    uint8_t usual_tag;           /* or UPOS_NONE */
    uint8_t is_common;
} Entry;

typedef struct {
    uint32_t count;
    uint64_t *hashes; /* rising */
    Entry *entries;
    Buffer *leanings; /* TAG_STRIDE shorts an entry, from dictionary_upload */
} Dictionary;

/* Of these words, about which nothing is known yet. */
Dictionary dictionary_new(const TeachWord *words, uint32_t count);
void dictionary_clear(Dictionary *dictionary);

void dictionary_upload(Task *task, Dictionary *dictionary);
/* The entry of the word with that hash, or NO_ID. */
uint32_t dictionary_find(const Dictionary *dictionary, uint64_t hash);

/* The stored form, as a map of that key. Unpacking checks it, and fails with ERROR_STORE. */
void dictionary_pack(const Dictionary *dictionary, const char *key, Packer *packer);
Dictionary dictionary_unpack(Task *task, const Value *map);
