/* Parsed sentences from a CoNLL-U or ULL file; which of the two is told from its content. */
#pragma once

#include "client/input/text_file.h"

typedef struct {
    uint32_t left, right; /* places counted from 0; left < right */
} TreebankLink;

typedef struct {
    GPtrArray *words;   /* white space inside a word has become _ */
    GPtrArray *tags;    /* UPOS for each word; empty for ULL */
    GPtrArray *classes; /* XPOS, likewise */
    GArray *links;      /* TreebankLink; none to the root or the wall */
    uint64_t first_line, last_line;
    bool opens_paragraph; /* it has a `newdoc` or `newpar` comment */
} TreebankSentence;

typedef struct Treebank Treebank;

Treebank *treebank_open(const char *path, const char *encoding, Error *error);
typedef enum { TREEBANK_EITHER, TREEBANK_CONLLU, TREEBANK_ULL } TreebankFormat;
/* Reads a file that is open already, and must stay so for longer than the treebank. */
Treebank *treebank_new(TextFile *file, TreebankFormat format);
void treebank_close(Treebank *treebank);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Treebank, treebank_close)

/* The next sentence, valid until the next call. NULL at the end, or on an error. */
const TreebankSentence *treebank_next(Treebank *treebank, Error *error);

/* Whether the line starts like a word's in CoNLL-U: an id, and at least five more fields. */
bool treebank_is_conllu_line(const char *line);
