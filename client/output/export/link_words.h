/* What link-parser's files can say about spellings: how to name a known word, which has no general
 * escape, and how to guess an unknown word's class. */
#pragma once

#include "client/output/export/lexicon.h"

/* All the dictionary's rules but <UNKNOWN-WORD> have names that start so. */
#define RULE_PREFIX "<lgd-"

/* Why link-parser cannot know this word at all, or NULL if it can. */
const char *link_word_obstacle(const char *spelling);
/* Whether "SPELLING.w" in the dictionary would mean something else, so that a pattern is needed. */
bool link_word_needs_pattern(const char *spelling);

/* link-parser splits a word at a zero-width joiner or non-joiner, but can take the parts together
 * as an idiom, written with _. NULL for any other word. The caller frees it. */
char *link_word_idiom(const char *spelling);
/* Appends the pattern that matches just this text. */
void link_word_append_pattern(GString *pattern, const char *text);

/* Lists the marks that link-parser takes off a word's ends: the usual ones, if the Entries have
 * them as words. Returns the pattern of the words that have such a mark, or "". */
char *link_word_write_affixes(FILE *file, const GArray *entries);

enum { MOST_GUESSED_CLASSES = 3 };

/* The likeliest classes of the unknown words that match a pattern. */
typedef struct {
    char *pattern; /* NULL for the last guess, which takes all other words */
    bool is_of_marks;
    uint32_t class_count;
    uint32_t classes[MOST_GUESSED_CLASSES];
    double costs[MOST_GUESSED_CLASSES];
} Guess;

/* Guesses, in the order to try them, from the rarest of these Entries. Their classes are all below
 * `class_count`. */
GArray *link_word_guesses(const GArray *entries, uint32_t class_count);
