/* What a model has learned. It is all that the journal keeps beside the text: sections and class
 * pools are functions of the counts and the grammar.
 *
 * A grammar is counted by reference, and so is each of its parts. It is a draft, which its maker
 * may change, until it is published or given to a snapshot. After that it never changes. */
#pragma once

#include "daemon/learn/context/senses.h"
#include "daemon/learn/edits/edits.h"
#include "daemon/learn/links/link_model.h"
#include "daemon/learn/parse/parser.h"
#include "daemon/learn/teach/taught.h"

#define DEFAULT_DISTANCE_WEIGHT 4

/* How sentences are parsed: by the link model if there is one, else by MI. */
typedef struct {
    Parser parser;
    float distance_weight;
    Classes *classes; /* the link model's, or those that MI is taken between; NULL for words */
    LinkModel *model;
    Senses *senses; /* of those classes, by the grammar's context model; or NULL */
} Linker;

typedef struct {
    uint32_t class_count;
    uint64_t words_moved;    /* to other company, since the round before */
    uint64_t class_sections; /* distinct ones */
    double entropy;          /* bits a token: of the class section, and of the word in its class */
    double seconds;
    uint32_t words_with_senses;
    double surprise; /* bits a held-out word, if the round trained a context model; else 0 */
} Round;

/* Twelve hex digits, given when a grammar is published; empty for nothing learned. */
typedef char GrammarId[13];

typedef struct {
    GrammarId id;           /* the store keeps it, beside the stored form */
    bool has_given_classes; /* from `substitute`, and not learned from since */
    Linker linker;
    ContextModel *context; /* or NULL */
    Classes *classes;      /* substituted; NULL before any */
    Classes *proposal;     /* from `cluster`; NULL if there is none */
    Edits *edits;          /* the user's, which `classes` show; or NULL */
    Lesson *lesson;        /* the annotated sentences of `teach`; or NULL */
    Annotator *annotator;  /* what they taught, on top of `classes`; or NULL */
    GArray *rounds;        /* Round: the last `learn` */
    GBytes *settings;     /* that `learn`'s parameters in msgpack, for background rounds; or NULL */
    uint64_t token_count; /* the model's, when this was learned */
    uint64_t section_count; /* distinct word sections, then */
} Grammar;

/* Nothing learned: the planar parser, by MI between words. */
Grammar *grammar_new(void);
/* A draft that shares the grammar's parts. */
Grammar *grammar_copy(const Grammar *grammar);
Grammar *grammar_ref(Grammar *grammar);
void grammar_unref(Grammar *grammar); /* takes NULL */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Grammar, grammar_unref)

/* These change a draft. Each takes its own references, and takes NULL. */
void grammar_set_classes(Grammar *draft, Classes *classes);
void grammar_set_proposal(Grammar *draft, Classes *classes);
void grammar_set_linker(Grammar *draft, Linker linker);
void grammar_set_context(Grammar *draft, ContextModel *context);
void grammar_set_edits(Grammar *draft, Edits *edits);

/* Whether two grammars give every token the same class; every sentence the same links; or both.
 * Derived data is shared on their word, so a part that bears on the result is compared here. */
bool grammar_tags_alike(const Grammar *one, const Grammar *other);
bool grammar_parses_alike(const Grammar *one, const Grammar *other);
bool grammar_tags_and_parses_alike(const Grammar *one, const Grammar *other);

/* Senses go with the linker's classes, so substituting other classes sets them aside. */
static inline Senses *grammar_senses(const Grammar *grammar)
{
    return grammar->classes == grammar->linker.classes ? grammar->linker.senses : NULL;
}

/* The class that a word has most often. NO_ID if it has none, or `classes` is NULL. */
static inline uint32_t commonest_class(const Classes *classes, uint32_t word)
{
    return classes && word < classes->word_count ? classes->word_classes[word] : NO_ID;
}

/* A word's senses, the commonest first: one if it has just its class, and none if it has no class.
 * The grammar has classes. */
WordSenses word_senses(const Grammar *grammar, const Vocabulary *vocabulary, uint32_t word);

/* NO_ID if no class has that name, or `classes` is NULL. */
static inline uint32_t classes_find(const Classes *classes, const char *name)
{
    for (uint32_t id = 0; classes && id < classes->class_count; id++)
        if (g_str_equal(classes->names[id], name))
            return id;
    return NO_ID;
}

static inline const Round *grammar_last_round(const Grammar *grammar)
{
    return &g_array_index(grammar->rounds, Round, grammar->rounds->len - 1);
}

/* The stored form. Decoding checks it, and fails with ERROR_STORE. */
GBytes *grammar_encode(const Grammar *grammar);
Grammar *grammar_decode(Task *task, const Counts *counts, GBytes *encoded);

/* A round's figures as fields of the open map, as stored and as clients see them. */
void round_pack(const Round *round, uint32_t number, Packer *packer);
