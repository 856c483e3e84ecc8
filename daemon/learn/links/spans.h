/* The training text: a sample's words without its punctuation, in spans of up to MAX_SPAN_WORDS. */
#pragma once

#include "daemon/learn/counts/passage.h"
#include "kernels/links/abi.h"

typedef struct {
    uint32_t span_count, word_count, cell_count;
    Buffer *starts, *cell_starts; /* span_count + 1 offsets, of words and of chart cells */
    Buffer *places;               /* uint a word: its token in the sample */
    Buffer *words;                /* uint a word: its id */
    Buffer *tokens;               /* LinkToken a word, once spans_describe has run */
} Spans;

/* A longer sentence is cut at the last break that fits, or else at the limit. */
Spans *spans_new(Task *task, const Passage *sample);
void spans_free(Spans *spans);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Spans, spans_free)

/* Takes the words' LinkTokens from those of the whole sample. */
void spans_describe(Task *task, Spans *spans, const Buffer *sample_tokens);
