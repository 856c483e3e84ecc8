/* What a model has read: its words, its sentences and its pair counts.
 *
 * A snapshot of the counts shares all their parts by reference, and so costs nothing to take. The
 * counts pay instead, and only if they change while a snapshot lives: they then copy the parts that
 * they would overwrite. A snapshot is never changed.
 *
 * The device memory of counts follows from what they hold, and not from the batches that it came
 * in, and growing never needs more than it leaves. So what was counted once can be counted again in
 * the same budget, in any batches and in any order of models. */
#pragma once

#include "daemon/learn/counts/corpus.h"
#include "daemon/learn/counts/pair_pool.h"
#include "daemon/learn/counts/vocabulary.h"

/* The words by falling count, then by spelling: the order that ties are broken in. */
typedef struct {
    uint32_t *words, *ranks; /* rank -> word, and word -> rank */
    Buffer *device_words, *device_ranks;
    uint32_t word_count;
} Ranking;

typedef struct {
    uint32_t window;
    uint64_t token_count, sentence_count; /* merged shards included, so more than the corpus's */
    uint64_t digest;
    /* Counts of one lineage differ only by sentences appended to the corpus, and counted. */
    uint64_t lineage;
    Vocabulary *vocabulary;
    Corpus *corpus;
    PairPool *pairs;
    Buffer *word_hashes;       /* ulong a word: Word.hash */
    Buffer *digest_sum;        /* a ulong, where kernels add to the digest */
    Buffer *reserved;          /* private: it keeps the memory that counts_reserve found */
    Ranking *ranking;          /* private: use counts_ranking */
    uint64_t pruned_pairs;     /* distinct pairs dropped for want of memory, here or in shards */
    uint64_t respelled_tokens; /* the sum of its batches' and shards' */

    /* What shards brought, beside their words and pairs. */
    PairTable merged_bigrams; /* the boundary is MERGED_BOUNDARY */
    GArray *merged_parts;     /* uint64_t: the fingerprints of their text */
    bool is_frozen;           /* a worker's copy of merged counts: text is parsed, not counted */
    bool is_words_alone;      /* frozen, and from a grammar file, which has no text */
} Counts;

/* The vocabulary keeps growing, so stored bigrams cannot use its size for the boundary. */
#define MERGED_BOUNDARY (1u << 30)

Counts *counts_new(Task *task, uint32_t window);
void counts_free(Counts *counts);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Counts, counts_free)

/* Without pairs, the snapshot's pair table has its figures but no slots, and is never copied. */
Counts *counts_snapshot(const Counts *counts, bool with_pairs);

/* The most that a change can add. */
typedef struct {
    uint32_t tokens, sentences, words;
    uint64_t pairs, bigrams;
} Increase;

Increase counts_increase(const Counts *counts, const Batch *batch);

/* Adding has two steps, with the journal's commit between them. Reserving sets aside all the memory
 * that the batch can need and changes no count; after it, only a lost device can make adding fail.
 * Without it, adding takes what the batch does need, and spoils the counts if that is too much. */
void counts_reserve(Task *task, Counts *counts, const Batch *batch);
void counts_reserve_increase(Task *task, Counts *counts, Increase increase);
void counts_add(Task *task, Counts *counts, const Batch *batch);

/* For code that changes counts by other means: parts them from their snapshots, and frees
 * the reserved memory for use; tells
 * the device of the words that the vocabulary has gained; and, last, works the digest out afresh
 * from the tables and begins a new lineage. */
void counts_own(Task *task, Counts *counts);
void counts_upload_words(Task *task, Counts *counts);
void counts_rewritten(Task *task, Counts *counts);

/* Owned by the counts, and valid until they change. */
const Ranking *counts_ranking(Task *task, const Counts *counts);
/* A ranking is counted by reference, and is empty until counts_ranking fills it. */
Ranking *ranking_new(void);
Ranking *ranking_ref(const Ranking *ranking);
void ranking_unref(Ranking *ranking);
/* The words' ids, in the order of their folded spellings' code points. NULL if the task fails. */
uint32_t *vocabulary_alphabet(Task *task, const Vocabulary *vocabulary);
/* A uint a word: its place in that order. */
Buffer *vocabulary_alphabetical_ranks(Task *task, const Vocabulary *vocabulary);

/* Neighbouring words. The sentence boundary, before and after each sentence, is the symbol
 * vocabulary->word_count. */
PairList *counts_bigrams(Task *task, const Counts *counts);
/* The same as a table, with any symbol for the boundary. Clear it afterwards. */
PairTable counts_bigram_table(Task *task, const Counts *counts, uint32_t boundary);
