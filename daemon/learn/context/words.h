/* The words that a context model knows. They are its own, found by their hashes, so the model needs
 * no vocabulary and does not change with one. Any other word is a stranger, and is known by its
 * spelling alone.
 *
 * The network's table has a row for each group and one for none, a row for words without their own,
 * the buckets of the spelling features, and then the own rows of the commonest words. */
#pragma once

#include "daemon/learn/counts/counts.h"
#include "kernels/context/abi.h"
#include "proto/wire/pack.h"
#include "proto/wire/unpack.h"

enum { SHARED_WORD_ROW = CONTEXT_GROUPS + 1, FIRST_BUCKET_ROW };
/* A symbol's features. */
enum { ROW_WORD, ROW_GROUP, ROW_FIRST_SUFFIX };

/* What `forget` leaves of a word that only forgotten text held: a row that no text is meant to
 * find, since U+FFFF is no character. */
#define FORGOTTEN_SPELLING "\xef\xbf\xbf"

typedef struct {
    const char *folded, *usual; /* spellings; the boundary's are empty */
    uint64_t count;
} ContextWord;

typedef struct {
    uint32_t count;     /* the boundary, then words by falling count */
    uint32_t own_count; /* the first so many have rows of their own */
    uint32_t buckets;
    ContextWord *list;
    Symbol *symbols;
    uint64_t *hashes;
    uint32_t *slots, slot_mask; /* a hash table of symbols */
    Buffer *device_symbols, *device_hashes, *device_slots;
    Buffer *device_bounds; /* prefix sums of the chances to be a candidate */
    GStringChunk *strings;
} ContextWords;

/* `word_groups` has a group for each word of the counts. */
ContextWords *context_words_new(Task *task, const Counts *counts, const uint32_t *word_groups,
                                uint32_t buckets, uint32_t candidates);
void context_words_free(ContextWords *words);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ContextWords, context_words_free)

/* The symbol of the word with this hash, or NO_ID. */
uint32_t context_words_find(const ContextWords *words, uint64_t hash);
Symbol context_words_stranger(const ContextWords *words, const char *folded);

static inline uint32_t context_words_table_rows(const ContextWords *words)
{
    return FIRST_BUCKET_ROW + words->buckets + words->own_count;
}

/* The stored form: fields of the open map. Unpacking returns NULL if they are damaged. */
void context_words_pack(const ContextWords *words, Packer *packer);
ContextWords *context_words_unpack(Task *task, const Value *map, uint32_t buckets,
                                   uint32_t candidates);
