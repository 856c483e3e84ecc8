/* What the files of this folder share. Nothing outside it includes this, or calls SQLite. */
#pragma once

#include <sqlite3.h>
#include <stdatomic.h>

#include "daemon/store/store.h"

enum { STORE_PAGE_BYTES = 32768 };

/* Of a new store's file, until it is whole. */
#define DRAFT_SUFFIX ".new"

struct Store {
    char *path;
    uint32_t window;

    GMutex lock;       /* over `database` */
    sqlite3 *database; /* NULL once removed */
    GMutex side_lock;  /* held through a checkpoint or snapshot, on a connection of its own */

    GMutex sync_lock; /* over `synced` */
    int log_file;
    _Atomic uint64_t commits, log_bytes, entries_appended;
    uint64_t synced;
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3_stmt, sqlite3_finalize)

/* These do nothing once `error` is set, so that a transaction can run straight through. */
bool sql_run(sqlite3 *database, const char *sql, Error *error);
sqlite3_stmt *sql_prepare(sqlite3 *database, const char *sql, Error *error);
/* Whether there is a row. */
bool sql_step(sqlite3_stmt *statement, Error *error);
/* The first column of the first row, or 0. */
int64_t sql_integer(sqlite3 *database, const char *sql, Error *error);

/* Prepares a statement, and binds a text to its first parameter. */
sqlite3_stmt *sql_prepare_with(sqlite3 *database, const char *sql, const char *text, Error *error);
/* Runs such a statement. */
void sql_run_with(sqlite3 *database, const char *sql, const char *text, Error *error);
const char *sql_text(sqlite3_stmt *row, int column);
/* Commits the open transaction or, if `error` is set or that fails, rolls it back. */
bool sql_commit(sqlite3 *database, Error *error);

/* Takes a database from `format`, which is 0 for an empty one, to STORE_FORMAT. */
bool schema_upgrade(sqlite3 *database, int64_t format, Error *error);

/* The parts of a commit, inside its transaction. */
void entries_write(const Store *store, const Commit *commit, Error *error);
void grammars_write(sqlite3 *database, const Commit *commit, Error *error);
void grammars_revise(sqlite3 *database, const Forgetting *forgetting, Error *error);
void settings_write(sqlite3 *database, const ModelSetting *settings, Error *error);
void piece_write(sqlite3 *database, const Piece *piece, Error *error);
void sources_forget(sqlite3 *database, const Forgetting *forgetting, Error *error);

/* These need the store's lock too. */
GBytes *setting_read(sqlite3 *database, const char *name, Error *error);
bool settings_verify(sqlite3 *database, Error *error);
/* A number that is not set is 0. */
int64_t setting_read_number(sqlite3 *database, const char *name, Error *error);
void setting_write_number(sqlite3 *database, const char *name, int64_t number, Error *error);
void identity_renew(sqlite3 *database, Error *error);

/* Set from a forgetting's commit until the file has been rewritten. */
#define NEEDS_SCRUB_SETTING "store.needs_scrub"

/* The steps from format 1 that SQL cannot take: listing its stack as kept grammars, and finding
 * each piece's entry. */
void grammars_from_stack(sqlite3 *database, Error *error);
void pieces_trace(sqlite3 *database, Error *error);

/* Whose checksummed bytes these are. With a table, all past STORE_PART_BYTES goes into `parts`. */
typedef struct {
    const char *table;
    int64_t number;
    uint64_t seed; /* of the checksum */
} Record;

/* An entry in another place, of another kind, or under another window fails its checksum too. */
Record entry_record(uint32_t window, uint64_t number, uint32_t kind);

/* Binds the statement's last two parameters, a checksum and its data, and runs it. */
void record_insert(sqlite3_stmt *insert, const Record *record, GBytes *data, Error *error);
/* The data that starts in a row's second column; NULL unless it has the checksum in the first. */
GBytes *record_read(sqlite3_stmt *row, const Record *record, Error *error);

/* Records the connection's last failure. Returns false. */
bool sql_fail(sqlite3 *database, Error *error);
/* Records that the file is damaged, and how. Returns false. */
bool sql_fail_damaged(sqlite3 *database, const char *what, Error *error);
/* Records errno. Returns false. */
bool file_fail(const char *verb, const char *path, Error *error);
/* Makes the file's name, or its absence, durable. */
bool file_sync_directory(const char *path, Error *error);
