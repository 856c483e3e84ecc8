/* Word classes: a map from words to classes, a tree over the classes, and a tagger. A Classes
 * never changes once made, and is shared by reference. */
#pragma once

#include "daemon/learn/counts/passage.h"
#include "proto/wire/pack.h"
#include "proto/wire/unpack.h"

/* Only a partial map can have more classes, and its tree then follows their order. */
enum { MAX_COMPLETE_CLASSES = 10000 };

typedef struct Tagger Tagger;

/* What learning needs to know of classes, beside their words, to go on from them. */
typedef struct {
    uint64_t token_count;     /* the size of the text that they were learned from */
    uint64_t annealed_tokens; /* its size when they were last annealed; 0 if they never were */
    uint32_t asked_count;     /* the most classes that were allowed */
    uint32_t next_name;       /* names with a lower number may have been given before */
    uint32_t seed;            /* of the last annealing */
    bool is_guessed;          /* the stored classes had no history, and are stored again without */
} ClassHistory;

typedef struct {
    uint32_t class_count;
    uint32_t word_count;         /* the vocabulary's size when they were made */
    uint32_t *word_classes;      /* a class for each word; NO_ID where a partial map gives none */
    Buffer *device_word_classes; /* the same */
    char **names;                /* one a class, distinct */
    bool is_partial;             /* a user's map: the words it leaves out stay themselves */
    ClassHistory history;
    Tagger *tagger; /* private */
} Classes;

Classes *classes_ref(Classes *classes); /* takes NULL */
void classes_unref(Classes *classes);   /* takes NULL */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Classes, classes_unref)

typedef struct {
    uint32_t class_count; /* the most to make */
    uint32_t seed;
    const Classes *standing; /* the classes to go on from, whose names are kept; NULL for none */
    /* These two are NULL, or have an item for each word. */
    const bool *is_pinned;  /* whether the word must stay in its standing class */
    const uint32_t *target; /* classes below class_count, to stand for those that annealing finds */
} ClassRequest;

/* Learns classes by exchange clustering. It reads the vocabulary and the bigrams, and no pairs. */
Classes *classes_learn(Task *task, const Counts *counts, const ClassRequest *request);

/* Whether the standing classes, if any, are due for more than an adjustment. A caller with a way of
 * its own to find classes asks this first, and then gives them as the target. */
bool classes_need_target(const Counts *counts, const ClassRequest *request);

/* Names new classes, which nobody else holds yet, after the standing ones (which may be NULL) that
 * they have most tokens in common with. */
void classes_name_after(Classes *classes, const Counts *counts, const Classes *standing);

/* Classes from a map over the whole vocabulary; with `names` NULL they are named as induced ones
 * are. With `complete`, words mapped to NO_ID get the class that fits them best. */
Classes *classes_from_map(Task *task, const Counts *counts, const uint32_t *word_classes,
                          uint32_t class_count, const char *const *names, bool complete);

/* The same classes over today's vocabulary: words that came later get a class from their spelling
 * and context (NO_ID in a partial map). */
Classes *classes_extend(Task *task, const Counts *counts, Classes *classes);

/* The same classes, tree and tagger with another map, which they take over. */
Classes *classes_with_map(Task *task, const Classes *classes, uint32_t *word_classes,
                          uint32_t word_count);

/* The same classes for other ids: word i is the one that was `old_ids[i]`. No word may cross their
 * word_count, or classes_learned_words. Takes NULL. */
Classes *classes_renumbered(Task *task, const Classes *classes, const uint32_t *old_ids);
/* How many words they had before any edit. */
uint32_t classes_learned_words(const Classes *classes);

typedef struct {
    uint32_t class_count; /* classes keep their numbers: only the last ones come or go */
    const char *const *names;
    const uint32_t *origins; /* for a new class, the old one that it stands beside in the tree */
    const uint32_t *word_classes;
} ClassChange;

/* The classes as a user has changed them. Unseen words get the class that they got before. */
Classes *classes_edited(Task *task, Classes *classes, const ClassChange *change);
/* The classes as they were learned, if edits have only renamed them; else the same. Takes NULL. */
Classes *classes_before_naming(Classes *classes);

/* A class for each token, as uints; unseen words included. NO_ID only from a partial map. The
 * classes cover the vocabulary. */
Buffer *classes_tag(Task *task, const Counts *counts, const Classes *classes,
                    const Passage *passage);

/* Makes the tables for unseen words, which classes_tag would make when it met the first. */
void classes_prepare_guessing(Task *task, const Counts *counts, const Classes *classes);

/* Cuts the merge tree into `count` (1 to class_count) groups: groups[class] < count. */
void classes_coarsen(const Classes *classes, uint32_t count, uint32_t *groups);
/* A class's path from the tree's root, in 0s and 1s. The caller frees it. */
char *classes_path(const Classes *classes, uint32_t class_id);

/* A word's spelling features as people read them ("suffix -ing"). The caller frees them. */
GStrv classes_spelling_features(const Counts *counts, uint32_t word);

/* The stored form: fields of the open map. Unpacking checks them, and fails with ERROR_STORE. */
void classes_pack(const Classes *classes, Packer *packer);
Classes *classes_unpack(Task *task, const Counts *counts, const Value *map);
