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
/* Records errno. Returns false. */
bool file_fail(const char *verb, const char *path, Error *error);
/* Makes the file's name, or its absence, durable. */
bool file_sync_directory(const char *path, Error *error);
