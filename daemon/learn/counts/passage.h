/* Some sentences on the device, to be tagged or parsed: a stretch of the corpus, a sample of it, or
 * a client's text. A passage may be empty, and may hold sentences of any length. */
#pragma once

#include "daemon/learn/counts/counts.h"

typedef struct {
    uint32_t sentence_count, token_count;
    uint32_t *host_starts; /* sentence_count + 1 token offsets, from 0 */
    Buffer *starts;        /* the same */
    Buffer *words;         /* uint a token */
    Buffer *marks;         /* uchar a token: MARK_* */
    /* Ids from known_words up are words that the vocabulary lacks; new_words has their folded
     * spellings. */
    uint32_t known_words;
    GPtrArray *new_words;
} Passage;

void passage_free(Passage *passage);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Passage, passage_free)

Passage *passage_from_corpus(Task *task, const Counts *counts, uint32_t first_sentence,
                             uint32_t sentence_count);
/* `chosen` are uint32_t places in the corpus. */
Passage *passage_of_sentences(Task *task, const Counts *counts, const GArray *chosen);
Passage *passage_from_batch(Task *task, const Counts *counts, const Batch *batch,
                            uint32_t first_sentence, uint32_t sentence_count);

/* The passage as it would be if the vocabulary had only its first `known_words` words. */
Passage *passage_as_of(Task *task, const Counts *counts, const Passage *passage,
                       uint32_t known_words);

enum { SAMPLE_SENTENCES = 100000 };

/* The sentences that are short enough to parse; if the model has more than `wanted` (at most
 * SAMPLE_SENTENCES), up to that many different ones. They are chosen and sorted by a hash of their
 * words, so the sample does not depend on ids, order or batching. */
Passage *passage_sample(Task *task, const Counts *counts, uint32_t wanted);

/* The same without repeats, however many are wanted. */
Passage *passage_distinct(Task *task, const Counts *counts, uint32_t wanted);

/* The sample's sentences, as uint32_t places in the corpus. */
GArray *sample_sentences(Task *task, const Counts *counts, uint32_t wanted);

/* Does host work on each of a passage's tokens: as task_aside does, unless it is so short that
 * getting the device back would take longer. */
void passage_aside(Task *task, const Passage *passage, void (*work)(void *data), void *data);

static inline uint32_t passage_length(const Passage *passage, uint32_t sentence)
{
    return passage->host_starts[sentence + 1] - passage->host_starts[sentence];
}
