/* A model's name and what stands behind it: the model on the device, and its store. It lasts while
 * the model exists or a call names it.
 *
 * Only a thread that holds `lock` and then the engine's device lock may touch the model. Every
 * other thread reads a copy of its figures, which the holder renews after each change. */
#pragma once

#include "daemon/engine/fair_lock.h"
#include "daemon/learn/model.h"
#include "daemon/store/store.h"

typedef struct {
    enum { BACKGROUND_DEFAULT, BACKGROUND_ON, BACKGROUND_OFF } mode; /* stored as these numbers */
    bool may_replace_classes;                                        /* that a user put in */
    /* The model's tokens at its last rollback. Only text after that counts as new, since learning
     * would otherwise redo at once what was taken back. */
    uint64_t rolled_back_at;
} Background;

enum { MOST_PINNED = 4 };

typedef struct {
    Grammar *grammar; /* NULL for a free place */
    uint64_t lineage; /* of the counts that it was read for */
    int64_t used_at;
} PinnedGrammar;

/* What is known of a model without the device. */
typedef struct {
    bool exists; /* it has a file */
    ModelSummary summary;
    GrammarId grammar;
    bool has_given_classes;
    Background background;
    Error error; /* why it is out of service */
} ModelStatus;

typedef struct {
    char *name, *path;

    FairLock lock;
    Model *model; /* without a store, it lives only for the call that made it */
    Store *store;
    Error error;
    Background background;
    PinnedGrammar pinned[MOST_PINNED]; /* see grammars.h */

    GMutex status_lock;
    ModelStatus status;
    Store *shared_store;
    const TextRules *shared_rules; /* NULL without a model */

    _Atomic uint64_t job; /* the number of the job that runs on it, or 0 */
    unsigned users;       /* under the engine's table lock */
} NamedModel;

/* Takes `path` over. */
NamedModel *named_model_new(const char *name, char *path);
void named_model_free(NamedModel *named);

/* With the locks: shows other threads the model, store and error as they are now. */
void named_model_publish(NamedModel *named);
/* With the locks: takes over a model and a reference to its store, in place of any that it has. */
void named_model_put(NamedModel *named, Model *model, Store *store);
/* With the locks: frees the model and closes the store. `error` may be NULL. */
void named_model_unload(NamedModel *named, const Error *error);

ModelStatus named_model_status(NamedModel *named);
/* A reference to the store, or NULL. */
Store *named_model_store(NamedModel *named);

/* A reference to the model's text rules, or to those that it will get when it is made. */
const TextRules *named_model_rules(NamedModel *named);

bool model_is_default(const char *name);
/* Fails with ERROR_UNKNOWN_NAME. */
bool model_fail_unknown(const char *name, Error *error);
