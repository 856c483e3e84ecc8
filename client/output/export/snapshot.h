/* Reads a snapshot that the daemon holds. Failures go to the invocation's error, and after one
 * every table is empty and every reader at its end: ask snapshot_ok before relating two tables. */
#pragma once

#include "client/cli/command.h"
#include "proto/methods/export_tables.h"

typedef struct Snapshot Snapshot;

/* `params` are export_open's. NULL on failure. */
Snapshot *snapshot_open(Invocation *invocation, Packer *params);
/* Releases the daemon's copy, and all that the functions below returned. */
void snapshot_close(Snapshot *snapshot);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Snapshot, snapshot_close)

/* False too once a signal has asked the export to stop. */
bool snapshot_ok(Snapshot *snapshot);
/* The result of export_open. */
const Value *snapshot_state(const Snapshot *snapshot);
uint64_t snapshot_table_size(const Snapshot *snapshot, const char *table);

/* A whole table of strings. White space, which only a class's name can hold, has become _. */
GPtrArray *snapshot_names(Snapshot *snapshot, const char *table);
/* A whole table, which must have `count` rows of `row_size` bytes. */
const void *snapshot_rows(Snapshot *snapshot, const char *table, size_t count, size_t row_size);

/* Streams a table, with the next pages already on their way. A row is valid until the next call. */
typedef struct TableReader TableReader;
TableReader *table_reader_new(Snapshot *snapshot, const char *table);
void table_reader_free(TableReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TableReader, table_reader_free)

/* Takes up to `most` pairs at once, and returns how many: 0 at the end. */
size_t table_reader_pairs(TableReader *reader, size_t most, const PairRow **pairs);
/* NULL at the end. */
const PairRow *table_reader_pair(TableReader *reader);
const SectionRow *table_reader_section(TableReader *reader);
const VectorRow *table_reader_vector(TableReader *reader);
