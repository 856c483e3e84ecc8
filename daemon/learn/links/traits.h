/* What the text alone shows of each tag's part in a sentence, and of the language's word order. */
#pragma once

#include "daemon/learn/links/usage.h"

typedef struct {
    double function;  /* 0 to 1: its words are few and common, as articles are */
    double modifier;  /* 0 to 1: a content word that can be left out, as adjectives can */
    double predicate; /* about -1 to 1: a content word that shuns its own kind, as verbs do */
    double detached;  /* 0 to 1: a content word with no tie to the next, as a topic is */
    double lean; /* as a function word or modifier: the log odds that its head is to its right */
    double opens, closes; /* TagUsage's, with what little evidence leaves open filled in */
} Trait;

typedef struct {
    Usage *usage;
    double head_last;       /* the log odds that a content word's head is to its right */
    double predicates_last; /* 0 to 1: sentences end in their verbs */
    double modifiers_first; /* 0 to 1: modifiers stand before their nouns */
    bool are_sure;          /* the text is ample, and its predicates do not come last */
    Trait of[MAX_TAGS];
} Traits;

/* Of the view's tags. The survey counted at least one word. */
Traits *traits_read(const Survey *whole, const View *view);
void traits_free(Traits *traits);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Traits, traits_free)

/* The chance that has these log odds. */
double logistic(double log_odds);
