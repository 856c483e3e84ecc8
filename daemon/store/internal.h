/* What the files of this folder share. Nothing outside it includes this, or calls SQLite. */
#pragma once

#include <sqlite3.h>
#include <stdatomic.h>

#include "daemon/store/store.h"

enum { STORE_PAGE_BYTES = 32768 };

struct Store {
    char *path;
    uint32_t window;

    GMutex lock;       /* over `database` */
    sqlite3 *database; /* NULL once removed */
    GMutex side_lock;  /* held through a checkpoint or snapshot, on a connection of its own */

    GMutex sync_lock; /* over `synced` */
    int log_file;
    _Atomic uint64_t commits, log_bytes;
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
/* Commits the open transaction or, if `error` is set or that fails, rolls it back. */
bool sql_commit(sqlite3 *database, Error *error);

/* Takes a database from `format`, which is 0 for an empty one, to STORE_FORMAT. */
bool schema_upgrade(sqlite3 *database, int64_t format, Error *error);

/* Parts of a commit, inside its transaction. */
void settings_write(sqlite3 *database, const ModelSetting *settings, Error *error);
void grammars_write(sqlite3 *database, const Commit *commit, Error *error);
/* The store's lock is held. */
GBytes *setting_read(sqlite3 *database, const char *name, Error *error);
/* Lists the stack of format 1 as kept grammars. */
void grammars_from_stack(sqlite3 *database, Error *error);

/* Whose checksummed bytes these are. With a table, all past STORE_PART_BYTES goes into `parts`. */
typedef struct {
    const char *table;
    int64_t number;
    uint64_t seed; /* of the checksum */
} Record;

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
