/* Checksummed bytes of any size. SQLite refuses a value over 1 GB and copies each one whole, so a
 * record's own row holds its first part, and further rows the rest. */
#include <string.h>
#include <xxhash.h>

#include "daemon/store/internal.h"

static void insert_with(sqlite3_stmt *insert, const char *bytes, size_t size, Error *error)
{
    if (sqlite3_bind_blob64(insert, sqlite3_bind_parameter_count(insert), size ? bytes : "", size,
                            SQLITE_STATIC) != SQLITE_OK)
        error_set(error, ERROR_STORE, "%zu bytes are more than one row can hold", size);
    sql_step(insert, error);
    sqlite3_reset(insert);
}

/* The statement's first two parameters name the record. */
static sqlite3_stmt *prepare_for(sqlite3 *database, const Record *record, const char *sql,
                                 Error *error)
{
    sqlite3_stmt *statement = sql_prepare(database, sql, error);
    if (statement) {
        sqlite3_bind_text(statement, 1, record->table, -1, SQLITE_STATIC);
        sqlite3_bind_int64(statement, 2, record->number);
    }
    return statement;
}

void record_insert(sqlite3_stmt *insert, const Record *record, GBytes *data, Error *error)
{
    size_t size = 0;
    const char *bytes = g_bytes_get_data(data, &size);
    size_t start = record->table ? MIN(size, STORE_PART_BYTES) : size;
    sqlite3_bind_int64(insert, sqlite3_bind_parameter_count(insert) - 1,
                       (int64_t)XXH3_64bits_withSeed(bytes, size, record->seed));
    insert_with(insert, bytes, start, error);
    if (start == size)
        return;
    g_autoptr(sqlite3_stmt) part = prepare_for(sqlite3_db_handle(insert), record,
                                               "INSERT INTO parts VALUES(?, ?, ?, ?)", error);
    for (; start < size && error->code == ERROR_NONE; start += STORE_PART_BYTES) {
        sqlite3_bind_int64(part, 3, (int64_t)start);
        insert_with(part, bytes + start, MIN(size - start, STORE_PART_BYTES), error);
    }
}

static void append_column(sqlite3_stmt *row, int column, char **bytes, size_t *size)
{
    const void *data = sqlite3_column_blob(row, column);
    if (!data)
        return;
    size_t more = sqlite3_column_bytes(row, column);
    *bytes = g_realloc(*bytes, *size + more);
    memcpy(*bytes + *size, data, more);
    *size += more;
}

GBytes *record_read(sqlite3_stmt *row, const Record *record, Error *error)
{
    g_autofree char *bytes = NULL;
    size_t size = 0;
    append_column(row, 1, &bytes, &size);
    if (record->table && size == STORE_PART_BYTES) {
        g_autoptr(sqlite3_stmt) part = prepare_for(
            sqlite3_db_handle(row), record,
            "SELECT data FROM parts WHERE owner = ? AND number = ? ORDER BY start", error);
        while (sql_step(part, error))
            append_column(part, 0, &bytes, &size);
    }
    if ((int64_t)XXH3_64bits_withSeed(bytes, size, record->seed) != sqlite3_column_int64(row, 0))
        return NULL;
    return g_bytes_new_take(g_steal_pointer(&bytes), size);
}
