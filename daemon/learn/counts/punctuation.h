/* Tells punctuation from words, by Unicode's categories alone. Safe on any thread. */
#pragma once

#include <stdint.h>

/* MARK_PUNCTUATION, MARK_BREAK and MARK_OPENING, for a spelling in UTF-8. */
uint8_t punctuation_marks(const char *spelling);
