/* Unicode normalisation of single words. text_fold, in text.h, is its public side. */
#pragma once

/* The word in NFC. The caller frees it. */
char *text_compose(const char *word);
