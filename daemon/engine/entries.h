/* The kinds of entry in a model's journal, and how each is applied again after a restart. */
#pragma once

#include "daemon/learn/model.h"

/* Stores hold these numbers: add to them, and never change one. */
typedef enum {
    ENTRY_BATCH = 1,
    ENTRY_SHARD = 2,
    ENTRY_FROZEN_SHARD = 3,
    ENTRY_PRUNING = 4, /* the least count kept: 8 bytes, little-endian */
} EntryKind;

typedef struct {
    EntryKind kind;
    /* Gets what `decode` gave or, if there is no `decode`, the entry's GBytes. */
    void (*apply)(Task *task, Model *model, void *entry);
    /* The part that needs no model, which runs ahead on several threads. */
    void *(*decode)(GBytes *encoded, Error *error);
    GDestroyNotify destroy;
} EntryType;

/* NULL for a kind that this release does not know. */
const EntryType *entry_type(uint32_t kind);
