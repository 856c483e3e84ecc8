/* The tables. Each format is a step from the one before, and a new store takes every step, so that
 * new and upgraded files are alike. Never change a step that has been released. */
#include "daemon/store/internal.h"

static const char format_1[] =
    "CREATE TABLE settings(name TEXT PRIMARY KEY, value) WITHOUT ROWID;"
    "CREATE TABLE entries(number INTEGER PRIMARY KEY, kind INTEGER NOT NULL,"
    " checksum INTEGER NOT NULL, data BLOB NOT NULL);"
    "CREATE TABLE grammars(number INTEGER PRIMARY KEY, checksum INTEGER NOT NULL,"
    " data BLOB NOT NULL);"
    "CREATE TABLE parts(owner TEXT NOT NULL, number INTEGER NOT NULL, start INTEGER NOT NULL,"
    " data BLOB NOT NULL, PRIMARY KEY(owner, number, start));"
    "CREATE TABLE receipts(id TEXT PRIMARY KEY, hash BLOB NOT NULL, checksum INTEGER NOT NULL,"
    " result BLOB NOT NULL) WITHOUT ROWID;"
    "CREATE TABLE pieces(source TEXT, start INTEGER, length INTEGER, hash TEXT,"
    " PRIMARY KEY(source, start, length, hash)) WITHOUT ROWID;";

static const char format_2[] =
    "ALTER TABLE settings ADD COLUMN checksum INTEGER;"
    "CREATE TABLE kept(number INTEGER PRIMARY KEY, id TEXT NOT NULL, parent TEXT,"
    " is_interim INTEGER NOT NULL, checksum INTEGER NOT NULL, summary BLOB NOT NULL);"
    "ALTER TABLE receipts ADD COLUMN source_name TEXT;"
    "ALTER TABLE pieces ADD COLUMN name TEXT;"
    "ALTER TABLE pieces ADD COLUMN added_at INTEGER;"
    "ALTER TABLE pieces ADD COLUMN last_added_at INTEGER;"
    "ALTER TABLE pieces ADD COLUMN entry INTEGER;"
    "UPDATE pieces SET name = source;"
    "CREATE INDEX pieces_by_entry ON pieces(entry) WHERE entry > 0;"
    "CREATE TABLE forgotten(name_hash INTEGER PRIMARY KEY, serial INTEGER NOT NULL);"
    "PRAGMA user_version = 2;";

bool schema_upgrade(sqlite3 *database, int64_t format, Error *error)
{
    sql_run(database, "BEGIN IMMEDIATE", error);
    if (format < 1)
        sql_run(database, format_1, error);
    if (format < 2) {
        sql_run(database, format_2, error);
        grammars_from_stack(database, error);
        pieces_trace(database, error);
        identity_renew(database, error);
    }
    return sql_commit(database, error);
}
