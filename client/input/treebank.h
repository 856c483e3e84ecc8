/* Parsed sentences from a CoNLL-U or ULL file; which of the two is told from its content. */
#pragma once

#include "client/input/text_file.h"

typedef struct {
    uint32_t left, right; /* places counted from 0; left < right */
} TreebankLink;

#define TREEBANK_NO_HEAD UINT32_MAX
#define TREEBANK_BLANK "_" /* a column that is not filled in */

/* What CoNLL-U says of a word, beside its spelling. */
typedef struct {
    char *tag, *class_name, *relation; /* UPOS, XPOS and DEPREL, or TREEBANK_BLANK */
    uint32_t head; /* counted from 1, with 0 for the root; or TREEBANK_NO_HEAD */
    uint64_t line;
} TreebankLabels;

typedef struct {
    GPtrArray *words; /* white space in a word has become _ */
    GArray *labels;   /* TreebankLabels for each word; empty for ULL */
    GArray *links;    /* TreebankLink; none to the root or the wall */
    uint64_t first_line, last_line;
    bool opens_paragraph; /* it has a `newdoc` or `newpar` comment */
} TreebankSentence;

TreebankSentence *treebank_sentence_new(void);
void treebank_sentence_free(TreebankSentence *sentence);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TreebankSentence, treebank_sentence_free)
/* Appends a word, its labels and the link to its head. The strings are copied; NULL is blank. */
void treebank_sentence_add(TreebankSentence *sentence, const char *word, TreebankLabels labels);
/* Appends the words as a line of tokenized text. */
void treebank_sentence_append_text(const TreebankSentence *sentence, GString *text);

static inline const TreebankLabels *treebank_labels(const TreebankSentence *sentence, size_t place)
{
    return &g_array_index(sentence->labels, TreebankLabels, place);
}

typedef struct Treebank Treebank;

Treebank *treebank_open(const char *path, const char *encoding, Error *error);
typedef enum { TREEBANK_EITHER, TREEBANK_CONLLU, TREEBANK_ULL } TreebankFormat;
/* Reads a file that is open already, and must stay so for longer than the treebank. */
Treebank *treebank_new(TextFile *file, TreebankFormat format);
void treebank_close(Treebank *treebank);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Treebank, treebank_close)

/* The next sentence, valid until the next call. NULL at the end, or on an error. */
const TreebankSentence *treebank_next(Treebank *treebank, Error *error);
/* The same, for the caller to keep and free. */
TreebankSentence *treebank_take_next(Treebank *treebank, Error *error);

/* Whether the line starts like a word's in CoNLL-U: an id, and at least five more fields. */
bool treebank_is_conllu_line(const char *line);
