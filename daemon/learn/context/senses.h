/* Senses: the words that have several classes, and how a token's context chooses among them.
 *
 * Senses go with one Classes, in which each such word has its commonest sense's class, and with one
 * context model. They never change once made, and are shared by reference. */
#pragma once

#include "daemon/learn/context/context.h"
#include "kernels/context/senses_abi.h"

typedef struct Senses Senses;

Senses *senses_ref(Senses *senses); /* takes NULL */
void senses_unref(Senses *senses);  /* takes NULL */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Senses, senses_unref)

const ContextModel *senses_model(const Senses *senses);
/* How many words have several. Takes NULL. */
uint32_t senses_word_count(const Senses *senses);

static inline uint32_t sense_count(const WordSenses *word)
{
    uint32_t count = 0;
    while (count < MAX_SENSES && word->senses[count].weight > 0)
        count++;
    return count;
}

/* A word that has just this class, or none for NO_ID. */
static inline WordSenses only_sense(uint32_t class_id)
{
    return (WordSenses){
        .senses = {{.class_id = class_id, .weight = class_id != NO_ID, .share = 1}}};
}

/* The senses for the classes `after`, by name. A word loses them if one has no namesake there.
 * Takes NULL. */
Senses *senses_follow(Task *task, const Senses *senses, const Classes *before,
                      const Classes *after);

/* The senses in which just the words with these hashes (uint64_t; NULL for none) count as having
 * one. They keep their senses aside, so that undoing a move can bring those back. Takes NULL. */
Senses *senses_silencing(Task *task, Senses *senses, const GArray *hashes);

/* Whether each sense's class is among these. Takes NULL. */
bool senses_fit(const Senses *senses, const Classes *classes);

/* Those of the word with this hash, or NULL if it has one. Takes NULL. */
const WordSenses *senses_of(const Senses *senses, uint64_t hash);

/* Gives each token of a word with senses the class of the one that its context calls for. `tags`
 * has a class for each token. Takes NULL. */
void senses_tag(Task *task, const Senses *senses, const Counts *counts, const Passage *passage,
                Buffer *tags);

/* The stored form: fields of the open map. Unpacking checks them, and fails with ERROR_STORE. */
void senses_pack(const Senses *senses, Packer *packer);
Senses *senses_unpack(Task *task, ContextModel *model, const Classes *classes, const Value *map);
