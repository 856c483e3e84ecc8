/* What the text alone shows of each tag's part in a sentence, and the prior over links that follows
 * from it. Host arithmetic only. */
#pragma once

#include "daemon/learn/links/survey.h"

typedef struct {
    double share;         /* of all words */
    double opens, closes; /* how often it opens and closes a phrase; near 1 for an average word */
    double function;      /* 0 to 1: its words are few and common, as articles are */
    double modifier;      /* 0 to 1: a content word that can be left out, as adjectives can */
    double predicate;     /* -0.5 to 1: a content word that shuns its own kind, as verbs do */
} Trait;

typedef struct {
    uint32_t tag_count;
    double word_count;
    double head_last; /* the log odds that a content word's head is to its right */
    Trait of[MAX_TAGS];
} Traits;

/* Of the view's tags. The survey counted at least one word. */
void traits_read(const Survey *whole, const View *view, Traits *traits);

/* Factors on a valence model's links and roots: VALENCE_SIZE of them (g_free it). */
double *traits_prior(const Traits *traits, bool content_heads);
