/* The transaction that every change is, and the receipts that make a request count once. */
#include "daemon/store/internal.h"

/* Beside its data, a commit rewrites about so many pages. */
enum { PAGES_A_COMMIT = 4 };

static void add_receipt(sqlite3 *database, const Receipt *receipt, const Piece *piece, Error *error)
{
    g_autoptr(sqlite3_stmt) insert =
        sql_prepare_with(database,
                         "INSERT OR REPLACE INTO receipts(id, hash, source_name, checksum, result)"
                         " VALUES(?, ?, ?, ?, ?)",
                         receipt->id, error);
    if (!insert)
        return;
    sqlite3_bind_blob(insert, 2, receipt->hash, FRAME_HASH_BYTES, SQLITE_STATIC);
    sqlite3_bind_text(insert, 3, piece ? piece->name : NULL, -1, SQLITE_STATIC);
    record_insert(insert, &(Record){0}, receipt->result, error);
}

GBytes *store_find_receipt(Store *store, const char *id, const uint8_t *hash, Error *error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->lock);
    g_autoptr(sqlite3_stmt) row = sql_prepare_with(
        store->database, "SELECT checksum, result, hash = ?2 FROM receipts WHERE id = ?1", id,
        error);
    if (!row)
        return NULL;
    sqlite3_bind_blob(row, 2, hash, FRAME_HASH_BYTES, SQLITE_STATIC);
    if (!sql_step(row, error))
        return NULL;
    if (!sqlite3_column_int(row, 2)) {
        error_set(error, ERROR_CONFLICT, "the id \"%s\" was used for another request", id);
        return NULL;
    }
    GBytes *result = record_read(row, &(Record){0}, error);
    if (!result)
        sql_fail_damaged(store->database, "a receipt fails its checksum", error);
    return result;
}

static void empty_receipt(sqlite3 *database, const char *id, Error *error)
{
    g_autoptr(GBytes) empty_map = g_bytes_new_static("\x80", 1);
    g_autoptr(sqlite3_stmt) update = sql_prepare_with(
        database, "UPDATE receipts SET checksum = ?2, result = ?3 WHERE id = ?1", id, error);
    if (update)
        record_insert(update, &(Record){0}, empty_map, error);
}

/* Their ids still count once. */
static void empty_quoting_receipts(sqlite3 *database, const Forgetting *forgetting, Error *error)
{
    g_autoptr(GPtrArray) ids = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(sqlite3_stmt) rows = sql_prepare(
        database, "SELECT checksum, result, id FROM receipts WHERE source_name IS NULL", error);
    while (sql_step(rows, error)) {
        g_autoptr(GBytes) result = record_read(rows, &(Record){0}, error);
        if (result && forgetting->quotes_text(result, forgetting->context))
            g_ptr_array_add(ids, g_strdup(sql_text(rows, 2)));
    }
    for (guint i = 0; i < ids->len; i++)
        empty_receipt(database, ids->pdata[i], error);
}

static void forget(sqlite3 *database, const Forgetting *forgetting, Error *error)
{
    sources_forget(database, forgetting, error);
    grammars_revise(database, forgetting, error);
    empty_quoting_receipts(database, forgetting, error);
    setting_write_number(database, NEEDS_SCRUB_SETTING, true, error);
}

static size_t size_of(GBytes *data)
{
    return data ? g_bytes_get_size(data) : 0;
}

static uint64_t log_bytes_of(const Commit *commit)
{
    uint64_t bytes =
        size_of(commit->entry) + size_of(commit->grammar) + PAGES_A_COMMIT * STORE_PAGE_BYTES;
    for (guint i = 0; commit->edits && i < commit->edits->len; i++)
        bytes += size_of(g_array_index(commit->edits, EntryEdit, i).data);
    return bytes;
}

bool store_commit(Store *store, const Commit *commit, Error *error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->lock);
    sqlite3 *database = store->database;
    if (!sql_run(database, "BEGIN IMMEDIATE", error))
        return false;
    entries_write(store, commit, error);
    if (commit->forgetting)
        forget(database, commit->forgetting, error);
    grammars_write(database, commit, error);
    settings_write(database, commit->settings, error);
    if (commit->piece)
        piece_write(database, commit->piece, error);
    if (commit->receipt)
        add_receipt(database, commit->receipt, commit->piece, error);
    if (!sql_commit(database, error))
        return false;
    store->commits++;
    store->entries_appended += commit->entry != NULL;
    store->log_bytes += log_bytes_of(commit);
    return true;
}
