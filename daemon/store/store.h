/* One model's durable state, in one SQLite file. Every function blocks, and any thread may call
 * it. Failures are ERROR_STORE, or ERROR_VERSION for a file of a later release. */
#pragma once

#include <glib.h>
#include <stdint.h>

#include "proto/wire/frame.h"

enum { STORE_FORMAT = 1, STORE_GRAMMARS_KEPT = 16, STORE_PART_BYTES = 16 << 20 };

typedef struct Store Store;

/* The file appears whole or not at all. */
Store *store_create(const char *path, uint32_t window, Error *error);
/* Leaves a file that it refuses as it is. */
Store *store_open(const char *path, Error *error);
/* Moves a closed store's file to `path`, and opens it there. */
Store *store_adopt(const char *file, const char *path, Error *error);

Store *store_ref(Store *store);
void store_unref(Store *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Store, store_unref)

/* Deletes a store's files, and closes it for all who hold it. `store` is NULL if it never opened.
 */
bool store_remove(Store *store, const char *path, Error *error);

uint32_t store_window(const Store *store);

/* A request that has counted. */
typedef struct {
    const char *id;
    const uint8_t *hash; /* FRAME_HASH_BYTES */
    GBytes *result;
} Receipt;

/* The part of a client's source that a batch came from. */
typedef struct {
    const char *source, *hash;
    uint64_t offset, length;
} Piece;

typedef enum { STACK_KEEP, STACK_REPLACE, STACK_PUSH, STACK_POP } StackAction;

/* What is written together or not at all. Each part may be missing. */
typedef struct {
    GBytes *entry; /* appended to the journal */
    uint32_t entry_kind;
    StackAction stack;
    GBytes *grammar; /* for STACK_REPLACE and STACK_PUSH */
    const Piece *piece;
    const Receipt *receipt;
} Commit;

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

/* The journal's entries are numbered from 1. */
uint64_t store_entry_count(Store *store, Error *error);
GBytes *store_read_entry(Store *store, uint64_t number, uint32_t *kind, Error *error);

/* The grammar `depth` below the top. Empty bytes stand for nothing learned; NULL without an error
 * means that the stack is not so deep. */
GBytes *store_read_grammar(Store *store, uint32_t depth, Error *error);

/* The result that this id got, or NULL. Another hash is an ERROR_CONFLICT. */
GBytes *store_find_receipt(Store *store, const char *id, const uint8_t *hash, Error *error);

/* Visits a source's pieces by offset. */
typedef void (*PieceVisitor)(const Piece *piece, void *context);
bool store_visit_pieces(Store *store, const char *source, PieceVisitor visit, void *context,
                        Error *error);
