/* How each tag is used in the text: plain measurements, which traits.h interprets. */
#pragma once

#include "daemon/learn/links/survey.h"

typedef struct {
    double count, share; /* its words, and their share of all words */
    double bits;         /* what it takes to name one of its words, among all words */
    /* How often it stands at each end of a phrase and of a sentence; 1 for an average word. */
    double opens, closes, starts, ends;
    double fit;      /* over its words, the sum of the MI in nats between their two neighbours */
    double shunning; /* the log of how much rarer than by chance its words are near each other */
    double joining;  /* the log of how much oftener than by chance its two neighbours share a tag */
    double foresight; /* the nats that it tells of the next tag in its phrase */
} TagUsage;

typedef struct {
    uint32_t tag_count;
    double word_count;
    TagUsage of[MAX_TAGS];
    double pairs[MAX_TAGS][MAX_TAGS]; /* how often the second follows the first in a phrase */
    /* 0 to 1: how far two tags have the same neighbours (Bhattacharyya's coefficient). */
    double likeness[MAX_TAGS][MAX_TAGS];
} Usage;

/* Of the view's tags (g_free it). The survey counted at least one word. */
Usage *usage_measure(const Survey *whole, const View *view);
