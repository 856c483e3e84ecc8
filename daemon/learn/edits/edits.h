/* A user's corrections to a grammar's classes: the names given, and the words moved.
 *
 * A grammar's classes always show its edits. The list is kept so that learning can respect them,
 * and so that each can be undone. It is counted by reference, and never changes once a grammar has
 * it. It spells its words, and calls each class by the name that it has now. */
#pragma once

#include "daemon/device/task.h"
#include "proto/wire/pack.h"
#include "proto/wire/unpack.h"

typedef struct {
    uint64_t number; /* from 1, and never given twice */
    /* Folded. The word that was moved; or the one by which the class was named, or NULL. */
    char *word;
    char *class_name; /* the class that was named, or that the word went to */
    char *given_name; /* NULL for a move */
    char *before;     /* the class's earlier name, or the word's earlier class; NULL for none */
} Edit;

typedef struct {
    GArray *list; /* Edit, the oldest first. Of those on one word or class, the last holds */
    uint64_t last_number;
    /* The classes from this one on were opened by moves since the last learning. Nothing else
     * rests on them, so they can close again. */
    uint32_t first_opened;
} Edits;

Edits *edits_new(uint64_t last_number, uint32_t first_opened);
Edits *edits_ref(Edits *edits); /* takes NULL */
void edits_unref(Edits *edits); /* takes NULL */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Edits, edits_unref)

/* Copies the edit's strings. */
void edits_add(Edits *draft, Edit edit);

/* Takes NULL. */
static inline guint edits_count(const Edits *edits)
{
    return edits ? edits->list->len : 0;
}

static inline Edit *edits_at(const Edits *edits, guint index)
{
    return &g_array_index(edits->list, Edit, index);
}

static inline bool edit_is_move(const Edit *edit)
{
    return !edit->given_name;
}

/* The hashes (uint64_t) of the words that were moved. Takes NULL. */
GArray *edits_moved_hashes(const Edits *edits);

/* The stored form: fields of the open map. Unpacking checks them, and fails with ERROR_STORE. */
void edits_pack(const Edits *edits, Packer *packer);
Edits *edits_unpack(Task *task, const Value *map);
