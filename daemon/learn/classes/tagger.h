/* The private part of a Classes, for the files of this folder. */
#pragma once

#include "daemon/learn/classes/classes.h"
#include "daemon/learn/classes/merges.h"

typedef struct Guesser Guesser;

struct Tagger {
    Merge *merges; /* class_count - 1 */
    /* What unseen words are judged by, as rows of class_count; NULL in a partial map. */
    uint32_t *contexts; /* a row for each class and the boundary on the left, then on the right */
    uint32_t *cases;    /* each class's words in lower case, then its capitalised ones */
    Guesser *guesser;   /* made from them on the device's thread, for the first unseen word */
    Classes *unedited;  /* edited classes have these in place of all three; else NULL */
};

static inline size_t tagger_context_cells(size_t class_count)
{
    return 2 * (class_count + 1) * class_count;
}

/* Classes with nothing in them but an empty tagger. */
Classes *classes_allocate(uint32_t class_count, uint32_t word_count);

/* Fails the task unless the counts have words, and can be put in this many classes. */
bool classes_check_sizes(Task *task, const Counts *counts, uint32_t class_count, bool is_partial);

/* Classes from a class for each rank, named by their numbers. */
Classes *classes_from_ranks(Task *task, const Counts *counts, const WordFacts *facts,
                            const uint32_t *by_rank, uint32_t class_count);

/* Classes that come without a history are taken to suit the text as it stands. */
static inline ClassHistory history_as_given(const Counts *counts, uint32_t class_count)
{
    return (ClassHistory){counts->token_count, counts->token_count, .asked_count = class_count};
}

/* Takes the contexts and cases from an exchange over these classes. */
void tagger_learn(Task *task, Classes *classes, const Exchange *exchange);
void tagger_free(Tagger *tagger);

/* classes_tag for classes whose tagger has `unedited`. */
Buffer *classes_tag_edited(Task *task, const Counts *counts, const Classes *classes,
                           const Passage *passage);
