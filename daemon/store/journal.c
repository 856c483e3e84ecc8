/* The journal's entries. Appending numbers them one after another. An edit may leave gaps, and
 * records how many numbers are then unused, so that an entry lost to damage still shows. */
#include <inttypes.h>

#include "daemon/store/internal.h"

static const char gaps_setting[] = "store.journal_gaps";

Record entry_record(uint32_t window, uint64_t number, uint32_t kind)
{
    return (Record){.table = "entries",
                    .number = (int64_t)number,
                    .seed = (uint64_t)window << 56 ^ number << 16 ^ kind};
}

static void insert(const Store *store, const EntryEdit *entry, Error *error)
{
    g_autoptr(sqlite3_stmt) row =
        sql_prepare(store->database, "INSERT INTO entries VALUES(?, ?, ?, ?)", error);
    if (!row)
        return;
    sqlite3_bind_int64(row, 1, (int64_t)entry->number);
    sqlite3_bind_int64(row, 2, entry->kind);
    Record record = entry_record(store->window, entry->number, entry->kind);
    record_insert(row, &record, entry->data, error);
}

static int64_t last_number(sqlite3 *database, Error *error)
{
    return sql_integer(database, "SELECT max(number) FROM entries", error);
}

static void run_on_number(sqlite3_stmt *statement, uint64_t number, Error *error)
{
    sqlite3_bind_int64(statement, 1, (int64_t)number);
    sql_step(statement, error);
    sqlite3_reset(statement);
}

static void apply_edits(const Store *store, const GArray *edits, Error *error)
{
    sqlite3 *database = store->database;
    int64_t gaps =
        setting_read_number(database, gaps_setting, error) - last_number(database, error);
    g_autoptr(sqlite3_stmt) delete_parts =
        sql_prepare(database, "DELETE FROM parts WHERE owner = 'entries' AND number = ?", error);
    g_autoptr(sqlite3_stmt) delete_row =
        sql_prepare(database, "DELETE FROM entries WHERE number = ?", error);
    for (guint i = 0; i < edits->len && error->code == ERROR_NONE; i++) {
        const EntryEdit *edit = &g_array_index(edits, EntryEdit, i);
        run_on_number(delete_parts, edit->number, error);
        run_on_number(delete_row, edit->number, error);
        gaps += sqlite3_changes(database) - (edit->data != NULL);
        if (edit->data)
            insert(store, edit, error);
    }
    setting_write_number(database, gaps_setting, gaps + last_number(database, error), error);
}

void entries_write(const Store *store, const Commit *commit, Error *error)
{
    if (commit->edits)
        apply_edits(store, commit->edits, error);
    if (!commit->entry)
        return;
    uint64_t number = last_number(store->database, error) + 1;
    insert(store, &(EntryEdit){number, commit->entry_kind, commit->entry}, error);
}

static void entry_edit_clear(void *edit)
{
    g_bytes_unref(((EntryEdit *)edit)->data);
}

GArray *entry_edits_new(void)
{
    GArray *edits = g_array_new(FALSE, FALSE, sizeof(EntryEdit));
    g_array_set_clear_func(edits, entry_edit_clear);
    return edits;
}

/* A count of -1 is all. */
static GArray *list_last(sqlite3 *database, int64_t count, Error *error)
{
    g_autoptr(GArray) heads = g_array_new(FALSE, FALSE, sizeof(EntryHead));
    g_autoptr(sqlite3_stmt) rows = sql_prepare(database,
                                               "SELECT * FROM (SELECT number, length(data), kind"
                                               " FROM entries ORDER BY 1 DESC LIMIT ?) ORDER BY 1",
                                               error);
    if (rows)
        sqlite3_bind_int64(rows, 1, count);
    while (sql_step(rows, error)) {
        EntryHead head = {.number = sqlite3_column_int64(rows, 0),
                          .size = sqlite3_column_int64(rows, 1),
                          .kind = sqlite3_column_int(rows, 2)};
        g_array_append_val(heads, head);
    }
    return error->code == ERROR_NONE ? g_steal_pointer(&heads) : NULL;
}

GArray *store_last_entries(Store *store, uint32_t count, Error *error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->lock);
    return list_last(store->database, count, error);
}

GArray *store_list_entries(Store *store, Error *error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->lock);
    g_autoptr(GArray) heads = list_last(store->database, -1, error);
    uint64_t gaps = setting_read_number(store->database, gaps_setting, error);
    if (heads && heads->len + gaps != (uint64_t)last_number(store->database, error))
        sql_fail_damaged(store->database, "its journal has a gap", error);
    return error->code == ERROR_NONE ? g_steal_pointer(&heads) : NULL;
}

uint64_t store_entries_appended(const Store *store)
{
    return store->entries_appended;
}

GBytes *store_read_entry(Store *store, uint64_t number, uint32_t *kind, Error *error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->lock);
    g_autoptr(sqlite3_stmt) row = sql_prepare(
        store->database, "SELECT checksum, data, kind FROM entries WHERE number = ?", error);
    GBytes *data = NULL;
    if (row && sqlite3_bind_int64(row, 1, (int64_t)number) == SQLITE_OK && sql_step(row, error)) {
        *kind = sqlite3_column_int(row, 2);
        Record record = entry_record(store->window, number, *kind);
        data = record_read(row, &record, error);
    }
    if (!data)
        error_set(error, ERROR_STORE, "%s is damaged: entry %" PRIu64 " fails its checksum",
                  store->path, number);
    return data;
}
