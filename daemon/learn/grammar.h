/* What a model has learned. It is all that the journal keeps beside the text: sections and class
 * pools are functions of the counts and the grammar. A published grammar never changes. */
#pragma once

#include "daemon/learn/links/link_model.h"
#include "daemon/learn/parse/parser.h"

#define DEFAULT_DISTANCE_WEIGHT 4

/* How sentences are parsed: by the link model if there is one, else by MI. */
typedef struct {
    Parser parser;
    float distance_weight;
    Classes *classes; /* the link model's, or those that MI is taken between; NULL for words */
    LinkModel *model;
} Linker;

typedef struct {
    uint32_t class_count;
    uint64_t words_moved;    /* to other company, since the round before */
    uint64_t class_sections; /* distinct ones */
    double entropy;          /* bits a token: of the class section, and of the word in its class */
    double seconds;
} Round;

typedef struct {
    Linker linker;
    Classes *classes;     /* substituted; NULL before any */
    Classes *proposal;    /* from `cluster`; NULL if there is none */
    GArray *rounds;       /* Round: the last `learn` */
    GBytes *settings;     /* that `learn`'s parameters in msgpack, for background rounds; or NULL */
    uint64_t token_count; /* the model's, when this was learned */
    uint64_t section_count; /* distinct word sections, then */
} Grammar;

/* Nothing learned: the planar parser, by MI between words. */
Grammar *grammar_new(void);
Grammar *grammar_copy(const Grammar *grammar);
void grammar_free(Grammar *grammar);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Grammar, grammar_free)

/* The stored form. Decoding checks it, and fails with ERROR_STORE. */
GBytes *grammar_encode(const Grammar *grammar);
Grammar *grammar_decode(Task *task, const Counts *counts, GBytes *encoded);

/* A round's figures as fields of the open map, as stored and as clients see them. */
void round_pack(const Round *round, uint32_t number, Packer *packer);
