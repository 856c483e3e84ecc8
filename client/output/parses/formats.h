/* A parsed sentence in each of `parse`'s formats. Each appends to `text`. */
#pragma once

#include "client/output/parses/sentence.h"

/* Arcs in box-drawing characters, folded to fit `columns`. Words are safe for a terminal. */
void diagram_append(GString *text, const Sentence *sentence, size_t columns);

typedef struct {
    bool for_terminal; /* escape control characters; in a file, words stay byte for byte */
    bool is_graph;     /* more than a tree: CoNLL-U has every link in DEPS */
} TreebankStyle;

void conllu_append(GString *text, const Sentence *sentence, uint64_t number, TreebankStyle style);
void ull_append(GString *text, const Sentence *sentence, TreebankStyle style);
/* word/caption word/caption ... */
void tagged_append(GString *text, const Sentence *sentence, TreebankStyle style);
/* For a sentence that was scored: its bits, a tab, and word/surprise word/surprise ... */
void surprises_append(GString *text, const Sentence *sentence, TreebankStyle style);
/* Its bits alone. */
void bits_append(GString *text, const Sentence *sentence);

/* To standard output, for --csv and --tsv: a row for a scored sentence, or else for each word. */
void sentence_print_rows(const Sentence *sentence, uint64_t number);

typedef struct {
    double width, height;
} SvgSize;

/* SVG elements, drawn from the origin down and right, in the current colour. */
SvgSize svg_append(GString *text, const Sentence *sentence);
/* The opening tag of the <svg> that holds such elements. */
void svg_open(GString *text, SvgSize size);

/* Text for an XML or HTML element or quoted attribute. Control characters are spelt out. */
void markup_append(GString *markup, const char *text);
/* A hue, in degrees, that goes with a class's name. */
unsigned class_hue(const char *name);
