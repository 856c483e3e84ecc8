/* The kinds of entry in a model's journal, and how each is applied again after a restart. */
#pragma once

#include "daemon/learn/model.h"
#include "daemon/store/store.h"

/* Stores hold these numbers: add to them, and never change one. */
typedef enum {
    ENTRY_BATCH = 1,
    ENTRY_SHARD = 2,
    ENTRY_FROZEN_SHARD = 3,
    ENTRY_PRUNING = 4, /* the least count kept: 8 bytes, little-endian */
    ENTRY_WORDS = 5,   /* a batch without sentences, which fixes its words' ids */
} EntryKind;

typedef struct {
    EntryKind kind;
    /* Gets what `decode` gave or, if there is no `decode`, the entry's GBytes. */
    void (*apply)(Task *task, Model *model, void *entry);
    /* The part that needs no model, which runs ahead on several threads. */
    void *(*decode)(Store *store, uint64_t number, GBytes *encoded, Error *error);
    GDestroyNotify destroy;
    const char *bars_forgetting; /* why no text can be taken out of a model with it; or NULL */
} EntryType;

/* NULL for a kind that this release does not know. */
const EntryType *entry_type(uint32_t kind);

/* An ENTRY_BATCH, with its sentences in parts, and their source if that is known. */
Batch *entry_read_batch(Store *store, uint64_t number, Error *error);
