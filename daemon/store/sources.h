/* What a store knows of the sources of its text: which pieces are in, since when, and which are
 * waiting to replace others. Every function blocks, and any thread may call it. */
#pragma once

#include "daemon/store/store.h"

/* Visits a source's pieces by offset. */
typedef void (*PieceVisitor)(const Piece *piece, void *context);
bool store_visit_pieces(Store *store, const char *source, PieceVisitor visit, void *context,
                        Error *error);
/* Whether it has a piece of this source, place and hash. */
bool store_holds_piece(Store *store, const Piece *piece, Error *error);
/* Visits the piece that brought an entry of format 1, if that is known. Later entries name theirs.
 */
bool store_visit_piece_of_entry(Store *store, uint64_t number, PieceVisitor visit, void *context,
                                Error *error);

typedef struct {
    const char *name;
    int64_t first_added, last_added; /* seconds since 1970; 0 if format 1 did not record it */
    /* The pieces of format 1 whose entries are not known, and their bytes. */
    uint64_t untraced_pieces, untraced_bytes;
} SourceRecord;

/* Visits the sources by name. */
typedef void (*SourceVisitor)(const SourceRecord *source, void *context);
bool store_visit_sources(Store *store, SourceVisitor visit, void *context, Error *error);

/* An epoch names a model's file and says how often it has forgotten. A client that sends a source
 * in many requests gives it with each, and so learns when the text that it has sent is gone. The
 * caller frees it. */
char *store_epoch(Store *store, Error *error);
/* Fails with ERROR_UNKNOWN_NAME if the epoch is another store's, or if that source (any, for NULL)
 * has been forgotten since. `store` may be NULL. */
bool store_check_epoch(Store *store, const char *epoch, const char *name, Error *error);
/* For a copy, which is another model than its original. */
bool store_renew_identity(Store *store, Error *error);

/* A stage holds entries that are to replace their sources' text, in a temporary file: no backup or
 * restart has them. They go with a Forgetting of their source, or after a day. */
bool store_stage(Store *store, const char *stage, const Piece *piece, GBytes *entry, Error *error);
/* Its entries as GBytes, by source and offset. */
GPtrArray *store_read_stage(Store *store, const char *stage, Error *error);
