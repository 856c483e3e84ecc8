/* Random tagged sentences, as the kernels of a taught model read them. */
#pragma once

#include "daemon/learn/teach/weights.h"
#include "tests/reference/teach.h"
#include "tests/support/device_fixture.h"

enum { TEXT_SENTENCES = 4, TEXT_WORDS = 12, MOST_TEXT_TOKENS = 64 };

typedef struct {
    uint32_t count, starts[TEXT_SENTENCES + 1];
    TeachToken tokens[MOST_TEXT_TOKENS];
    TeachWord words[TEXT_WORDS]; /* each is its own entry, but for the last, which has none */
    Guess tags[MOST_TEXT_TOKENS];
    uint16_t heads[MOST_TEXT_TOKENS]; /* at random: not trees, and some NO_HEAD */
    uint8_t fits[TAG_PAIRS];
    Buffer *device_starts, *device_tokens, *device_words, *device_tags, *device_heads, *device_fits;
} TaggedText;

TaggedText *tagged_text_new(void);
void tagged_text_free(TaggedText *text);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TaggedText, tagged_text_free)

ReferenceSentence tagged_text_sentence(const TaggedText *text, uint32_t sentence);

/* From `least` to `most`. The caller frees them. */
int16_t *random_shorts(size_t count, int least, int most);

/* The learner's first `count` gradients, having checked its list of them. The caller frees them. */
int32_t *learner_gradients(const Learner *learner, size_t count);
