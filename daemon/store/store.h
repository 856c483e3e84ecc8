/* One model's durable state, in one SQLite file. Every function blocks, and any thread may call
 * it. Failures are ERROR_STORE, or ERROR_VERSION for a file of a later release. */
#pragma once

#include <glib.h>
#include <stdint.h>

#include "proto/wire/frame.h"

enum { STORE_FORMAT = 2, STORE_GRAMMARS_KEPT = 16, STORE_PART_BYTES = 16 << 20 };

typedef struct Store Store;

/* A small named value that belongs to the model. A list of them ends with a NULL name. The names
 * "window" and "store.*" are the store's own. */
typedef struct {
    const char *name;
    GBytes *value; /* NULL removes the setting */
} ModelSetting;

typedef struct Commit Commit;

/* The file appears on the disk with its first commit in it, or not at all. */
Store *store_create(const char *path, uint32_t window, const Commit *first, Error *error);
/* Brings a file of an earlier format up to this one, in one transaction. Leaves a file that it
 * refuses as it is. */
Store *store_open(const char *path, Error *error);
/* Moves a closed store's file to `path`, and opens it there. */
Store *store_adopt(const char *file, const char *path, Error *error);

Store *store_ref(Store *store);
void store_unref(Store *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Store, store_unref)

/* Deletes a store's files, and closes it for all who hold it. `store` is NULL if it never opened.
 */
bool store_remove(Store *store, const char *path, Error *error);

/* Moves an open store's file to `path`, in one step, over the store `replaced` if that is not NULL.
 * `*store` becomes the store at its new place, or NULL if it moved but could not be opened there.
 * Both old stores are closed for all who hold them. Returns whether it moved. */
bool store_move(Store **store, Store *replaced, const char *path, Error *error);

uint32_t store_window(const Store *store);
/* NULL without an error means that it is not set. */
GBytes *store_read_setting(Store *store, const char *name, Error *error);

/* A request that has counted. */
typedef struct {
    const char *id;
    const uint8_t *hash; /* FRAME_HASH_BYTES */
    GBytes *result;
} Receipt;

/* The part of a client's source that a batch came from. */
typedef struct {
    const char *source, *hash;
    const char *name; /* under which the source is listed and forgotten */
    uint64_t offset, length;
} Piece;

/* Puts `data` under a number in the journal or, if it is NULL, removes that entry. */
typedef struct {
    uint64_t number;
    uint32_t kind;
    GBytes *data;
} EntryEdit;
/* An empty array of EntryEdit, which owns their data. */
GArray *entry_edits_new(void);

/* Removes what the store knows of some sources, beside their entries. */
typedef struct {
    const char *const *names; /* ends with NULL */
    const char *stage;        /* whose pieces take their place; may be NULL */
    /* Gives a kept grammar's new bytes, or NULL to remove it. */
    GBytes *(*revise_grammar)(GBytes *stored, void *context);
    /* Whether a receipt's result must be emptied. */
    bool (*quotes_text)(GBytes *result, void *context);
    void *context;
} Forgetting;

/* The id that stands for nothing learned. It can be current or a parent, and is never listed. */
#define STORE_NO_GRAMMAR ""

/* What the store knows of a grammar, beside its bytes. */
typedef struct {
    char *id;
    char *parent;    /* where `undo` leads, which may be kept no longer; NULL for nowhere */
    bool is_interim; /* it goes once a grammar with another parent is added, unless it is that */
    GBytes *summary; /* the caller's, and small; NULL is stored as empty */
} KeptGrammar;

/* What is written together or not at all. Each part may be missing. */
struct Commit {
    GBytes *entry; /* appended to the journal */
    uint32_t entry_kind;
    const GArray *edits;          /* EntryEdit */
    const Forgetting *forgetting; /* follow it with store_scrub */
    /* Adds `grammar` as the newest, in place of any with its id, and makes it current. */
    const KeptGrammar *added;
    GBytes *grammar;
    const char *current; /* makes a kept grammar current; ERROR_UNKNOWN_NAME if there is none */
    /* With either of those: how many grammars stay, and as many interim ones. The oldest go, but
     * never the current one. 0 stands for STORE_GRAMMARS_KEPT. */
    uint32_t grammars_kept;
    const ModelSetting *settings;
    const Piece *piece;
    const Receipt *receipt;
};

/* A commit survives the process at once, and a power cut after store_sync. One sync covers all
 * commits before it, holds up no later one, and is free if there were none. */
bool store_commit(Store *store, const Commit *commit, Error *error);
bool store_sync(Store *store, Error *error);

/* Moves the write-ahead log into the file. Commits go on meanwhile, but never do this themselves.
 */
bool store_checkpoint(Store *store, Error *error);
/* Bytes committed since the last checkpoint. Does not block. */
uint64_t store_log_bytes(const Store *store);

/* Writes the store as it is now to a new file, while commits go on. */
bool store_snapshot(Store *store, const char *path, Error *error);
/* Checks the structure of the whole file. */
bool store_verify(Store *store, Error *error);

/* Rewrites the file and empties the log, so that nothing deleted stays in either. If a kill comes
 * first, the next store_open does it. */
bool store_scrub(Store *store, Error *error);

/* The journal's order is that of its numbers. Edits leave gaps between them. */
typedef struct {
    uint64_t number, size; /* a size of STORE_PART_BYTES stands for that or more */
    uint32_t kind;
} EntryHead;
/* All of them, as EntryHead, after checking that none is lost. */
GArray *store_list_entries(Store *store, Error *error);
/* The last few, in order. */
GArray *store_last_entries(Store *store, uint32_t count, Error *error);
/* How many entries were appended since the store was opened. Does not block. */
uint64_t store_entries_appended(const Store *store);
GBytes *store_read_entry(Store *store, uint64_t number, uint32_t *kind, Error *error);

/* The kept grammars, oldest first, as KeptGrammar. It reads none of their bytes. */
GPtrArray *store_list_grammars(Store *store, Error *error);
/* One of such a list, or NULL. */
const KeptGrammar *kept_grammar_find(const GPtrArray *kept, const char *id);
/* The current grammar's id, which may be STORE_NO_GRAMMAR. The caller frees it. */
char *store_current_grammar(Store *store, Error *error);
/* Empty bytes for STORE_NO_GRAMMAR. NULL without an error means that it is not kept. */
GBytes *store_read_grammar(Store *store, const char *id, Error *error);

/* The result that this id got, or NULL. Another hash is an ERROR_CONFLICT. */
GBytes *store_find_receipt(Store *store, const char *id, const uint8_t *hash, Error *error);
