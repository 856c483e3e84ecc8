/* The table of pieces, the epochs, and the stages. */
#include "daemon/store/sources.h"

#include <inttypes.h>
#include <string.h>
#include <xxhash.h>

#include "daemon/store/internal.h"

static const char identity_setting[] = "store.identity", serial_setting[] = "store.forgettings";

/* Binds a piece to the first five parameters, in the order of PIECE_COLUMNS. */
#define PIECE_COLUMNS "source, start, length, hash, name"
static sqlite3_stmt *prepare_with_piece(sqlite3 *database, const char *sql, const Piece *piece,
                                        Error *error)
{
    sqlite3_stmt *statement = sql_prepare_with(database, sql, piece->source, error);
    if (!statement)
        return NULL;
    sqlite3_bind_int64(statement, 2, (int64_t)piece->offset);
    sqlite3_bind_int64(statement, 3, (int64_t)piece->length);
    sqlite3_bind_text(statement, 4, piece->hash ? piece->hash : "", -1, SQLITE_STATIC);
    sqlite3_bind_text(statement, 5, piece->name, -1, SQLITE_STATIC);
    return statement;
}

static bool visit_rows(sqlite3_stmt *rows, PieceVisitor visit, void *context, Error *error)
{
    while (sql_step(rows, error)) {
        const char *hash = sql_text(rows, 3);
        Piece piece = {.source = sql_text(rows, 0),
                       .offset = sqlite3_column_int64(rows, 1),
                       .length = sqlite3_column_int64(rows, 2),
                       .hash = hash && *hash ? hash : NULL,
                       .name = sql_text(rows, 4)};
        if (piece.source && piece.name)
            visit(&piece, context);
    }
    return error->code == ERROR_NONE;
}

/* A source's pieces without a place are all one row, which is why a row has two times. */
void piece_write(sqlite3 *database, const Piece *piece, Error *error)
{
    g_autoptr(sqlite3_stmt) insert =
        prepare_with_piece(database,
                           "INSERT INTO pieces(" PIECE_COLUMNS ", added_at, last_added_at)"
                           " VALUES(?1, ?2, ?3, ?4, ?5, ?6, ?6)"
                           " ON CONFLICT DO UPDATE SET last_added_at = ?6",
                           piece, error);
    if (insert)
        sqlite3_bind_int64(insert, 6, g_get_real_time() / G_USEC_PER_SEC);
    sql_step(insert, error);
}

bool store_visit_pieces(Store *store, const char *source, PieceVisitor visit, void *context,
                        Error *error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->lock);
    g_autoptr(sqlite3_stmt) rows = sql_prepare_with(
        store->database, "SELECT " PIECE_COLUMNS " FROM pieces WHERE source = ? ORDER BY start",
        source, error);
    return visit_rows(rows, visit, context, error);
}

bool store_holds_piece(Store *store, const Piece *piece, Error *error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->lock);
    g_autoptr(sqlite3_stmt) row = prepare_with_piece(
        store->database,
        "SELECT ?5 FROM pieces WHERE (source, start, length, hash) = (?1, ?2, ?3, ?4)", piece,
        error);
    return sql_step(row, error);
}

bool store_visit_piece_of_entry(Store *store, uint64_t number, PieceVisitor visit, void *context,
                                Error *error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->lock);
    g_autoptr(sqlite3_stmt) row = sql_prepare(
        store->database,
        "SELECT " PIECE_COLUMNS " FROM pieces WHERE entry = ? AND entry > 0 LIMIT 1", error);
    if (row)
        sqlite3_bind_int64(row, 1, (int64_t)number);
    return visit_rows(row, visit, context, error);
}

bool store_visit_sources(Store *store, SourceVisitor visit, void *context, Error *error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->lock);
    g_autoptr(sqlite3_stmt) rows =
        sql_prepare(store->database,
                    "SELECT name, min(ifnull(added_at, 0)), max(last_added_at),"
                    " sum(added_at IS NULL AND entry IS NULL),"
                    " total(length * (added_at IS NULL AND entry IS NULL))"
                    " FROM pieces WHERE name NOT NULL GROUP BY name ORDER BY name",
                    error);
    while (sql_step(rows, error))
        visit(&(SourceRecord){.name = sql_text(rows, 0),
                              .first_added = sqlite3_column_int64(rows, 1),
                              .last_added = sqlite3_column_int64(rows, 2),
                              .untraced_pieces = sqlite3_column_int64(rows, 3),
                              .untraced_bytes = sqlite3_column_int64(rows, 4)},
              context);
    return error->code == ERROR_NONE;
}

void identity_renew(sqlite3 *database, Error *error)
{
    uint64_t identity = (uint64_t)g_random_int() << 32 | g_random_int();
    setting_write_number(database, identity_setting, (int64_t)identity, error);
}

bool store_renew_identity(Store *store, Error *error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->lock);
    sql_run(store->database, "BEGIN IMMEDIATE", error);
    identity_renew(store->database, error);
    return sql_commit(store->database, error);
}

static char *epoch_prefix(sqlite3 *database, Error *error)
{
    return g_strdup_printf("%016" PRIx64 "-",
                           (uint64_t)setting_read_number(database, identity_setting, error));
}

char *store_epoch(Store *store, Error *error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->lock);
    g_autofree char *prefix = epoch_prefix(store->database, error);
    return g_strdup_printf("%s%" PRId64, prefix,
                           setting_read_number(store->database, serial_setting, error));
}

/* A forgotten source's name is gone, and only its hash is kept. */
static int64_t name_hash(const char *name)
{
    return (int64_t)XXH3_64bits(name, strlen(name));
}

static int64_t last_forgetting(sqlite3 *database, const char *name, Error *error)
{
    if (!name)
        return setting_read_number(database, serial_setting, error);
    g_autofree char *sql =
        g_strdup_printf("SELECT serial FROM forgotten WHERE name_hash = %" PRId64, name_hash(name));
    return sql_integer(database, sql, error);
}

bool store_check_epoch(Store *store, const char *epoch, const char *name, Error *error)
{
    g_autoptr(GMutexLocker) locker = store ? g_mutex_locker_new(&store->lock) : NULL;
    g_autofree char *prefix = store ? epoch_prefix(store->database, error) : NULL;
    if (!prefix || !g_str_has_prefix(epoch, prefix))
        return error_set(error, ERROR_UNKNOWN_NAME,
                         "the model has been dropped, renamed or replaced meanwhile");
    if (last_forgetting(store->database, name, error) >
        g_ascii_strtoll(epoch + strlen(prefix), NULL, 10))
        error_set(error, ERROR_UNKNOWN_NAME, "%s has been forgotten or replaced meanwhile",
                  name ? "this source" : "a source");
    return error->code == ERROR_NONE;
}

static void open_stages(sqlite3 *database, Error *error)
{
    sql_run(database,
            "CREATE TEMP TABLE IF NOT EXISTS staged(" PIECE_COLUMNS ", stage, added_at, checksum,"
            " data, PRIMARY KEY(stage, source, start));"
            "CREATE INDEX IF NOT EXISTS temp.staged_by_time ON staged(added_at);"
            "DELETE FROM staged WHERE added_at < strftime('%s', 'now', '-1 day') + 0",
            error);
}

bool store_stage(Store *store, const char *stage, const Piece *piece, GBytes *entry, Error *error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->lock);
    open_stages(store->database, error);
    g_autoptr(sqlite3_stmt) insert = prepare_with_piece(
        store->database,
        "INSERT OR REPLACE INTO staged VALUES(?, ?, ?, ?, ?, ?, strftime('%s', 'now') + 0, ?, ?)",
        piece, error);
    if (!insert)
        return false;
    sqlite3_bind_text(insert, 6, stage, -1, SQLITE_STATIC);
    record_insert(insert, &(Record){0}, entry, error);
    return error->code == ERROR_NONE;
}

GPtrArray *store_read_stage(Store *store, const char *stage, Error *error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->lock);
    g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    open_stages(store->database, error);
    g_autoptr(sqlite3_stmt) rows = sql_prepare_with(
        store->database, "SELECT checksum, data FROM staged WHERE stage = ? ORDER BY source, start",
        stage, error);
    while (sql_step(rows, error)) {
        GBytes *entry = record_read(rows, &(Record){0}, error);
        if (!entry)
            error_set(error, ERROR_STORE, "the temporary file of the new text is damaged");
        g_ptr_array_add(entries, entry);
    }
    return error->code == ERROR_NONE ? g_steal_pointer(&entries) : NULL;
}

void sources_forget(sqlite3 *database, const Forgetting *forgetting, Error *error)
{
    int64_t serial = setting_read_number(database, serial_setting, error) + 1;
    setting_write_number(database, serial_setting, serial, error);
    open_stages(database, error);
    sql_run(database, "CREATE TEMP TABLE going(name PRIMARY KEY)", error);
    for (const char *const *name = forgetting->names; *name; name++) {
        g_autofree char *mark =
            g_strdup_printf("INSERT OR REPLACE INTO forgotten VALUES(%" PRId64 ", %" PRId64 ")",
                            name_hash(*name), serial);
        sql_run(database, mark, error);
        sql_run_with(database, "INSERT OR IGNORE INTO going VALUES(?)", *name, error);
    }
    /* A receipt would answer for a piece that is sent again, and keep it out. */
    sql_run(database,
            "DELETE FROM pieces WHERE name IN going;"
            "DELETE FROM receipts WHERE source_name IN going",
            error);
    sql_run_with(database,
                 "INSERT OR REPLACE INTO pieces(" PIECE_COLUMNS ", added_at, last_added_at)"
                 " SELECT " PIECE_COLUMNS ", added_at, added_at FROM staged WHERE stage = ?",
                 forgetting->stage, error);
    sql_run(database, "DELETE FROM staged WHERE name IN going; DROP TABLE going", error);
}
