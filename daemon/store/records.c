/* What a store holds: the journal, receipts and pieces; and the commit that writes to it. */
#include <inttypes.h>
#include <string.h>

#include "daemon/store/internal.h"

/* An entry in another place, of another kind, or under another window fails its checksum too. */
static uint64_t entry_seed(const Store *store, uint64_t number, uint32_t kind)
{
    return (uint64_t)store->window << 56 ^ number << 16 ^ kind;
}

static size_t size_of(GBytes *data)
{
    return data ? g_bytes_get_size(data) : 0;
}

static void append_entry(const Store *store, const Commit *commit, Error *error)
{
    sqlite3 *database = store->database;
    int64_t number = sql_integer(database, "SELECT max(number) FROM entries", error) + 1;
    g_autoptr(sqlite3_stmt) insert =
        sql_prepare(database, "INSERT INTO entries VALUES(?, ?, ?, ?)", error);
    if (!insert)
        return;
    sqlite3_bind_int64(insert, 1, number);
    sqlite3_bind_int64(insert, 2, commit->entry_kind);
    Record record = {.table = "entries",
                     .number = number,
                     .seed = entry_seed(store, number, commit->entry_kind)};
    record_insert(insert, &record, commit->entry, error);
}

static void add_piece(sqlite3 *database, const Piece *piece, Error *error)
{
    g_autoptr(sqlite3_stmt) insert =
        sql_prepare(database, "INSERT OR IGNORE INTO pieces VALUES(?, ?, ?, ?)", error);
    if (!insert)
        return;
    sqlite3_bind_text(insert, 1, piece->source, -1, SQLITE_STATIC);
    sqlite3_bind_int64(insert, 2, (int64_t)piece->offset);
    sqlite3_bind_int64(insert, 3, (int64_t)piece->length);
    sqlite3_bind_text(insert, 4, piece->hash ? piece->hash : "", -1, SQLITE_STATIC);
    sql_step(insert, error);
}

static void add_receipt(sqlite3 *database, const Receipt *receipt, Error *error)
{
    g_autoptr(sqlite3_stmt) insert =
        sql_prepare(database, "INSERT OR REPLACE INTO receipts VALUES(?, ?, ?, ?)", error);
    if (!insert)
        return;
    sqlite3_bind_text(insert, 1, receipt->id, -1, SQLITE_STATIC);
    sqlite3_bind_blob(insert, 2, receipt->hash, FRAME_HASH_BYTES, SQLITE_STATIC);
    record_insert(insert, &(Record){0}, receipt->result, error);
}

bool store_commit(Store *store, const Commit *commit, Error *error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->lock);
    sqlite3 *database = store->database;
    if (!sql_run(database, "BEGIN IMMEDIATE", error))
        return false;
    if (commit->entry)
        append_entry(store, commit, error);
    grammars_write(database, commit, error);
    settings_write(database, commit->settings, error);
    if (commit->piece)
        add_piece(database, commit->piece, error);
    if (commit->receipt)
        add_receipt(database, commit->receipt, error);
    if (!sql_commit(database, error))
        return false;
    store->commits++;
    /* Beside its data, a commit rewrites about four pages. */
    store->log_bytes += size_of(commit->entry) + size_of(commit->grammar) + 4 * STORE_PAGE_BYTES;
    return true;
}

uint64_t store_entry_count(Store *store, Error *error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->lock);
    int64_t count = sql_integer(store->database, "SELECT count(*) FROM entries", error);
    if (count != sql_integer(store->database, "SELECT max(number) FROM entries", error))
        error_set(error, ERROR_STORE, "%s is damaged: its journal has a gap", store->path);
    return error->code == ERROR_NONE ? count : 0;
}

GBytes *store_read_entry(Store *store, uint64_t number, uint32_t *kind, Error *error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->lock);
    g_autoptr(sqlite3_stmt) row = sql_prepare(
        store->database, "SELECT checksum, data, kind FROM entries WHERE number = ?", error);
    GBytes *data = NULL;
    if (row && sqlite3_bind_int64(row, 1, (int64_t)number) == SQLITE_OK && sql_step(row, error)) {
        *kind = sqlite3_column_int(row, 2);
        Record record = {.table = "entries",
                         .number = (int64_t)number,
                         .seed = entry_seed(store, number, *kind)};
        data = record_read(row, &record, error);
    }
    if (!data)
        error_set(error, ERROR_STORE, "%s is damaged: entry %" PRIu64 " fails its checksum",
                  store->path, number);
    return data;
}

GBytes *store_find_receipt(Store *store, const char *id, const uint8_t *hash, Error *error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->lock);
    g_autoptr(sqlite3_stmt) row = sql_prepare(
        store->database, "SELECT checksum, result, hash = ? FROM receipts WHERE id = ?", error);
    if (!row)
        return NULL;
    sqlite3_bind_blob(row, 1, hash, FRAME_HASH_BYTES, SQLITE_STATIC);
    sqlite3_bind_text(row, 2, id, -1, SQLITE_STATIC);
    if (!sql_step(row, error))
        return NULL;
    if (!sqlite3_column_int(row, 2)) {
        error_set(error, ERROR_CONFLICT, "the id \"%s\" was used for another request", id);
        return NULL;
    }
    GBytes *result = record_read(row, &(Record){0}, error);
    if (!result)
        error_set(error, ERROR_STORE, "%s is damaged: a receipt fails its checksum", store->path);
    return result;
}

bool store_visit_pieces(Store *store, const char *source, PieceVisitor visit, void *context,
                        Error *error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->lock);
    g_autoptr(sqlite3_stmt) row = sql_prepare(
        store->database, "SELECT start, length, hash FROM pieces WHERE source = ? ORDER BY start",
        error);
    if (!row)
        return false;
    sqlite3_bind_text(row, 1, source, -1, SQLITE_STATIC);
    while (sql_step(row, error)) {
        const char *hash = (const char *)sqlite3_column_text(row, 2);
        Piece piece = {.source = source,
                       .hash = hash && *hash ? hash : NULL,
                       .offset = sqlite3_column_int64(row, 0),
                       .length = sqlite3_column_int64(row, 1)};
        visit(&piece, context);
    }
    return error->code == ERROR_NONE;
}
