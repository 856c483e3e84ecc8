/* The digest, a term at a time, from spellings. */
#pragma once

#include <stdint.h>

uint64_t reference_word_term(const char *word);
uint64_t reference_pair_term(const char *left, const char *right);
