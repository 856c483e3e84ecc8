/* Parsed sentences from a CoNLL-U or ULL file; which of the two is told from its content. */
#pragma once

#include "client/input/text_file.h"

typedef struct {
    uint32_t left, right; /* places counted from 0; left < right */
} TreebankLink;

typedef struct {
    GPtrArray *words; /* white space inside a word has become _ */
    GPtrArray *tags;  /* UPOS for each word; empty for ULL */
    GArray *links;    /* TreebankLink; none to the root or the wall */
} TreebankSentence;

typedef struct Treebank Treebank;

Treebank *treebank_open(const char *path, const char *encoding, Error *error);
void treebank_close(Treebank *treebank);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Treebank, treebank_close)

/* The next sentence, valid until the next call. NULL at the end, or on an error. */
const TreebankSentence *treebank_next(Treebank *treebank, Error *error);
