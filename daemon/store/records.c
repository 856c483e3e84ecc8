/* What a store holds: the journal, the stack of grammars, receipts and pieces. */
#include <inttypes.h>
#include <string.h>
#include <xxhash.h>

#include "daemon/store/internal.h"

static int64_t checksum(GBytes *data, uint64_t seed)
{
    return (int64_t)XXH3_64bits_withSeed(g_bytes_get_data(data, NULL), g_bytes_get_size(data),
                                         seed);
}

/* An entry in another place, or of another kind, fails its checksum too. */
static uint64_t entry_seed(uint64_t number, uint32_t kind)
{
    return number << 16 ^ kind;
}

static size_t size_of(GBytes *data)
{
    return data ? g_bytes_get_size(data) : 0;
}

/* Binds the statement's last two parameters, a checksum and its data, and runs it. */
static void insert_checked(sqlite3_stmt *insert, GBytes *data, uint64_t seed, Error *error)
{
    int last = sqlite3_bind_parameter_count(insert);
    size_t size = size_of(data);
    sqlite3_bind_int64(insert, last - 1, checksum(data, seed));
    if (sqlite3_bind_blob64(insert, last, size ? g_bytes_get_data(data, NULL) : "", size,
                            SQLITE_STATIC) != SQLITE_OK)
        error_set(error, ERROR_STORE, "%zu bytes are more than one record can hold", size);
    sql_step(insert, error);
}

static GBytes *column_bytes(sqlite3_stmt *row, int column)
{
    const void *data = sqlite3_column_blob(row, column);
    return g_bytes_new(data, data ? sqlite3_column_bytes(row, column) : 0);
}

/* The data in a row's second column, if it has the checksum in the first. */
static GBytes *read_checked(sqlite3_stmt *row, uint64_t seed)
{
    g_autoptr(GBytes) data = column_bytes(row, 1);
    return checksum(data, seed) == sqlite3_column_int64(row, 0) ? g_steal_pointer(&data) : NULL;
}

static void append_entry(sqlite3 *database, const Commit *commit, Error *error)
{
    int64_t number = sql_integer(database, "SELECT max(number) FROM entries", error) + 1;
    g_autoptr(sqlite3_stmt) insert =
        sql_prepare(database, "INSERT INTO entries VALUES(?, ?, ?, ?)", error);
    if (!insert)
        return;
    sqlite3_bind_int64(insert, 1, number);
    sqlite3_bind_int64(insert, 2, commit->entry_kind);
    insert_checked(insert, commit->entry, entry_seed(number, commit->entry_kind), error);
}

static void push_grammar(sqlite3 *database, GBytes *grammar, Error *error)
{
    g_autoptr(sqlite3_stmt) insert =
        sql_prepare(database, "INSERT INTO grammars(checksum, data) VALUES(?, ?)", error);
    if (insert)
        insert_checked(insert, grammar, 0, error);
}

static void change_stack(sqlite3 *database, const Commit *commit, Error *error)
{
    if (commit->stack != STACK_PUSH) {
        sql_run(database, "DELETE FROM grammars WHERE number = (SELECT max(number) FROM grammars)",
                error);
    } else if (sql_integer(database, "SELECT count(*) FROM grammars", error) == 0) {
        g_autoptr(GBytes) nothing_learned = g_bytes_new(NULL, 0);
        push_grammar(database, nothing_learned, error);
    }
    if (commit->stack == STACK_POP)
        return;
    push_grammar(database, commit->grammar, error);
    g_autofree char *trim = g_strdup_printf(
        "DELETE FROM grammars WHERE number <= (SELECT max(number) FROM grammars) - %d",
        STORE_GRAMMARS_KEPT);
    sql_run(database, trim, error);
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
    insert_checked(insert, receipt->result, 0, error);
}

bool store_commit(Store *store, const Commit *commit, Error *error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->lock);
    sqlite3 *database = store->database;
    if (!sql_run(database, "BEGIN IMMEDIATE", error))
        return false;
    if (commit->entry)
        append_entry(database, commit, error);
    if (commit->stack != STACK_KEEP)
        change_stack(database, commit, error);
    if (commit->piece)
        add_piece(database, commit->piece, error);
    if (commit->receipt)
        add_receipt(database, commit->receipt, error);
    if (!sql_run(database, "COMMIT", error)) {
        sqlite3_exec(database, "ROLLBACK", NULL, NULL, NULL);
        return false;
    }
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
        data = read_checked(row, entry_seed(number, *kind));
    }
    if (!data)
        error_set(error, ERROR_STORE, "%s is damaged: entry %" PRIu64 " fails its checksum",
                  store->path, number);
    return data;
}

GBytes *store_read_grammar(Store *store, uint32_t depth, Error *error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->lock);
    g_autoptr(sqlite3_stmt) row = sql_prepare(
        store->database,
        "SELECT checksum, data FROM grammars ORDER BY number DESC LIMIT 1 OFFSET ?", error);
    if (!row || sqlite3_bind_int64(row, 1, depth) != SQLITE_OK || !sql_step(row, error))
        return NULL;
    GBytes *data = read_checked(row, 0);
    if (!data)
        error_set(error, ERROR_STORE, "%s is damaged: a grammar fails its checksum", store->path);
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
    GBytes *result = read_checked(row, 0);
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
