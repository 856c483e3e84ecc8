/* Unicode normalisation of single words. text_fold, in text.h, is its public side. */
#pragma once

#include <glib.h>

#define APOSTROPHES "'’ʼ‘´＇"

/* The word in NFC. The caller frees it. */
char *text_compose(const char *word);

/* How many characters this one is in NFD. Normalising a text keeps the sum. */
unsigned text_decomposed_length(gunichar character);
