/* A slot is a model's name and what stands behind it. It lasts while the model exists or a request
 * names it. The table of slots belongs to the loop. */
#pragma once

#include "daemon/learn/model.h"
#include "daemon/store/store.h"

/* What the loop may know of a model without the device. */
typedef struct {
    bool exists; /* it has a file */
    ModelSummary summary;
    Error error; /* why it is out of service */
} SlotView;

typedef struct {
    char *name, *path;

    /* These belong to whoever has the turn at the device. A model without a store lives only for
     * the request that made it. */
    Model *model;
    Store *store;
    Error error;

    /* A copy of the above, for any thread. */
    GMutex lock;
    SlotView view;
    Store *shared_store;

    /* The loop's. Times are g_get_monotonic_time's. */
    unsigned users;
    unsigned waiting_changes; /* a running one included */
    struct Job *job;          /* the running one */
    int64_t changed_at;
    int64_t due_since;  /* when it came to have enough new text for background learning */
    unsigned yields;    /* background jobs in a row that gave way to a change */
    bool learning_held; /* after a failed or cancelled background job, until the next change */
} Slot;

/* Names to slots, in order. */
GTree *slots_new(void);
/* Call it when no other thread uses the device. */
void slots_free(GTree *slots);

/* `path` is taken over. Each acquire needs a release. */
Slot *slot_acquire(GTree *slots, const char *name, char *path);
void slot_release(GTree *slots, Slot *slot);

#define FOR_EACH_SLOT(slot, slots)                                                               \
    for (GTreeNode *node = g_tree_node_first(slots); node && ((slot) = g_tree_node_value(node)); \
         node = g_tree_node_next(node))

/* With the turn: shows other threads the model, store and error as they are now. */
void slot_publish(Slot *slot);
/* With the turn: frees the model and closes the store. `error` may be NULL. */
void slot_unload(Slot *slot, const Error *error);

SlotView slot_view(Slot *slot);
/* A reference to the store, or NULL. */
Store *slot_store(Slot *slot);

bool model_is_default(const char *name);
/* Fails with ERROR_UNKNOWN_NAME. */
bool model_fail_unknown(const char *name, Error *error);
