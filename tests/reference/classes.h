/* Word classes the slow, obvious way: dense matrices, doubles, and every sum taken afresh. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { REFERENCE_FEATURES = 17, REFERENCE_SHAPES = 10 };

/* Words in classes. The word `word_count` is the sentence boundary, in the class `class_count`;
 * the class after that holds the words that have none. */
typedef struct {
    uint32_t word_count, class_count;
    uint32_t *classes;
    double *weights;  /* [left word][right word], in sixteenths of a pair seen once */
    uint32_t *values; /* [word][feature]: words that agree have the same number; none is ~0 */
    uint8_t *shapes;
} ReferenceWords;

static inline double *reference_weight(const ReferenceWords *words, uint32_t left, uint32_t right)
{
    return &words->weights[left * (words->word_count + 1) + right];
}

/* What a pair seen `count` times weighs. */
double reference_damped(uint64_t count);

/* The weight that the words of a class have beside those of `neighbour`; ~0 is any class. */
double reference_context(const ReferenceWords *words, uint32_t class_id, bool is_right,
                         uint32_t neighbour);

/* How many words of a class (~0 is any), other than `skipped`, have this value of a feature. */
uint32_t reference_sharers(const ReferenceWords *words, uint32_t class_id, uint32_t feature,
                           uint32_t value, uint32_t skipped);

/* The log2 likelihood of the class-bigram model, were the word in that class. */
double reference_likelihood(const ReferenceWords *words, uint32_t word, uint32_t class_id);

/* How well a word's features fit a class, and how strongly the class's size draws it, in bits. */
double reference_spelling_fit(const ReferenceWords *words, uint32_t word, uint32_t class_id);
double reference_size_fit(const ReferenceWords *words, uint32_t word, uint32_t class_id);
/* Both together, for an unseen word with these values. */
double reference_unseen_fit(const ReferenceWords *words, const uint32_t *values, uint32_t class_id);

/* The Gumbel noise on a word's gain for a class, at a temperature of 1. */
double reference_noise(uint32_t seed, uint32_t word, uint32_t class_id);

/* Whether a word wins a place in a class of `size` words that `newcomers` would join. */
bool reference_is_admitted(uint32_t seed, uint32_t word, uint32_t size, uint32_t newcomers);

/* log2 of what it costs to merge two groups; `groups` has one for each class. A group's mass is
 * its weight to the power `exponent`. */
double reference_merge_cost(const ReferenceWords *words, const uint32_t *groups, uint32_t one,
                            uint32_t other, double exponent);

/* The squared distance of a word's votes from the weighted mean of those of a class's words, each
 * vote being a vector with a single 1. An empty class is infinitely far. */
double reference_vote_distance(const ReferenceWords *words, const uint32_t *votes,
                               uint32_t vote_count, uint32_t word, uint32_t class_id);
