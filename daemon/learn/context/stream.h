/* A passage as a context model reads it. kernels/context/abi.h has the layout. */
#pragma once

#include "daemon/learn/context/words.h"
#include "daemon/learn/counts/passage.h"

typedef struct {
    uint32_t length;
    Buffer *cells;
    Buffer *tokens;  /* the passage's token at each place that is no boundary */
    Buffer *symbols; /* the model's words, and then the passage's strangers */
} Stream;

Stream *stream_new(Task *task, const ContextWords *words, const Counts *counts,
                   const Passage *passage);
void stream_free(Stream *stream);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Stream, stream_free)

/* The place of a sentence's first token. */
static inline uint32_t stream_place(const Passage *passage, uint32_t sentence)
{
    return passage->host_starts[sentence] + sentence + 1;
}

/* Lists `count` places from `first` on for the network, each hiding its right side by chance. */
void stream_list_run(Task *task, const Stream *stream, uint32_t first, uint32_t count,
                     uint32_t hiding_chance, uint32_t seed, Buffer *places);

/* Picks places, in order, by `chances`: a uint for each of the model's words. */
Buffer *stream_pick(Task *task, const Stream *stream, const ContextWords *words,
                    const Buffer *chances, uint32_t *count);
