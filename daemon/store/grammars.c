/* The kept grammars. Each has a small row in `kept` and its bytes under the same number in
 * `grammars`, so that listing them reads little. Numbers grow in the order of publishing, and a
 * setting names the current one. */
#include <inttypes.h>
#include <string.h>
#include <xxhash.h>

#include "daemon/store/internal.h"

static const char current_setting[] = "store.grammar";

/* An id made for a grammar of format 1 is the first 12 hex digits of a 64-bit hash. */
enum { UNUSED_HASH_BITS = 16 };

/* The summary's checksum covers the row's number and its two ids too. */
static Record summary_record(int64_t number, const KeptGrammar *row)
{
    g_autofree char *ids = g_strjoin(" ", row->id, row->parent, NULL);
    return (Record){.seed = XXH3_64bits_withSeed(ids, strlen(ids), number)};
}

static void kept_grammar_free(void *data)
{
    KeptGrammar *row = data;
    g_free(row->id);
    g_free(row->parent);
    g_bytes_unref(row->summary);
    g_free(row);
}

static GPtrArray *list_rows(sqlite3 *database, Error *error)
{
    g_autoptr(GPtrArray) kept = g_ptr_array_new_with_free_func(kept_grammar_free);
    g_autoptr(sqlite3_stmt) rows = sql_prepare(
        database,
        "SELECT checksum, summary, id, parent, is_interim, number FROM kept ORDER BY number",
        error);
    while (sql_step(rows, error)) {
        KeptGrammar *row = g_new(KeptGrammar, 1);
        *row = (KeptGrammar){.id = g_strdup(sql_text(rows, 2)),
                             .parent = g_strdup(sql_text(rows, 3)),
                             .is_interim = sqlite3_column_int(rows, 4)};
        g_ptr_array_add(kept, row);
        Record record = summary_record(sqlite3_column_int64(rows, 5), row);
        row->summary = record_read(rows, &record, error);
        if (!row->id || !row->summary)
            sql_fail_damaged(database, "the list of grammars fails its checksum", error);
    }
    return error->code == ERROR_NONE ? g_steal_pointer(&kept) : NULL;
}

GPtrArray *store_list_grammars(Store *store, Error *error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->lock);
    return list_rows(store->database, error);
}

const KeptGrammar *kept_grammar_find(const GPtrArray *kept, const char *id)
{
    for (guint i = 0; kept && i < kept->len; i++)
        if (g_strcmp0(((const KeptGrammar *)kept->pdata[i])->id, id) == 0)
            return kept->pdata[i];
    return NULL;
}

/* 0 if it is not kept. */
static int64_t number_of(sqlite3 *database, const char *id, Error *error)
{
    g_autoptr(sqlite3_stmt) row =
        sql_prepare_with(database, "SELECT number FROM kept WHERE id = ?", id, error);
    return sql_step(row, error) ? sqlite3_column_int64(row, 0) : 0;
}

static char *current_id(sqlite3 *database, Error *error)
{
    g_autoptr(GBytes) stored = setting_read(database, current_setting, error);
    size_t size = stored ? g_bytes_get_size(stored) : 0;
    return size ? g_strndup(g_bytes_get_data(stored, NULL), size) : g_strdup(STORE_NO_GRAMMAR);
}

char *store_current_grammar(Store *store, Error *error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->lock);
    g_autofree char *id = current_id(store->database, error);
    g_autoptr(GPtrArray) kept = list_rows(store->database, error);
    if (*id && !kept_grammar_find(kept, id))
        sql_fail_damaged(store->database, "its current grammar is lost", error);
    return error->code == ERROR_NONE ? g_steal_pointer(&id) : NULL;
}

static GBytes *read_bytes(sqlite3 *database, const char *id, Error *error)
{
    g_autoptr(sqlite3_stmt) row =
        sql_prepare_with(database,
                         "SELECT grammars.checksum, data, number FROM kept"
                         " LEFT JOIN grammars USING(number) WHERE id = ?",
                         id, error);
    if (!sql_step(row, error))
        return NULL;
    Record record = {.table = "grammars", .number = sqlite3_column_int64(row, 2)};
    GBytes *data = record_read(row, &record, error);
    if (!data)
        sql_fail_damaged(database, "a grammar fails its checksum", error);
    return data;
}

GBytes *store_read_grammar(Store *store, const char *id, Error *error)
{
    if (g_strcmp0(id, STORE_NO_GRAMMAR) == 0)
        return g_bytes_new(NULL, 0);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->lock);
    return read_bytes(store->database, id, error);
}

static void insert_row(sqlite3 *database, int64_t number, const KeptGrammar *row, Error *error)
{
    g_autoptr(sqlite3_stmt) insert =
        sql_prepare(database, "INSERT INTO kept VALUES(?, ?, ?, ?, ?, ?)", error);
    if (!insert)
        return;
    sqlite3_bind_int64(insert, 1, number);
    sqlite3_bind_text(insert, 2, row->id, -1, SQLITE_STATIC);
    sqlite3_bind_text(insert, 3, row->parent, -1, SQLITE_STATIC);
    sqlite3_bind_int(insert, 4, row->is_interim);
    g_autoptr(GBytes) empty = g_bytes_new(NULL, 0);
    Record record = summary_record(number, row);
    record_insert(insert, &record, row->summary ? row->summary : empty, error);
}

static void insert_bytes(sqlite3 *database, int64_t number, GBytes *grammar, Error *error)
{
    g_autoptr(sqlite3_stmt) insert =
        sql_prepare(database, "INSERT INTO grammars VALUES(?, ?, ?)", error);
    if (!insert)
        return;
    sqlite3_bind_int64(insert, 1, number);
    record_insert(insert, &(Record){.table = "grammars", .number = number}, grammar, error);
}

static void add(sqlite3 *database, const Commit *commit, Error *error)
{
    KeptGrammar row = *commit->added;
    /* A grammar that is published again over itself keeps the parent that it had. */
    g_autoptr(GPtrArray) kept = g_strcmp0(row.id, row.parent) ? NULL : list_rows(database, error);
    const KeptGrammar *itself = kept_grammar_find(kept, row.id);
    if (itself)
        row.parent = itself->parent;

    int64_t number = sql_integer(database, "SELECT max(number) FROM grammars", error) + 1;
    sql_run_with(database, "DELETE FROM kept WHERE id = ?", row.id, error);
    sql_run_with(database, "UPDATE kept SET is_interim = 0 WHERE id = ?", row.parent, error);
    sql_run_with(database, "DELETE FROM kept WHERE is_interim AND parent IS NOT ?", row.parent,
                 error);
    insert_row(database, number, &row, error);
    insert_bytes(database, number, commit->grammar, error);
}

static void make_current(sqlite3 *database, const char *id, Error *error)
{
    g_autoptr(GBytes) value = *id ? g_bytes_new(id, strlen(id)) : NULL;
    if (value && number_of(database, id, error) == 0)
        error_set(error, ERROR_UNKNOWN_NAME, "the model keeps no grammar \"%s\"", id);
    settings_write(database, (ModelSetting[]){{current_setting, value}, {0}}, error);
}

static void delete_unlisted_bytes(sqlite3 *database, Error *error)
{
    sql_run(
        database,
        "DELETE FROM grammars WHERE number NOT IN (SELECT number FROM kept);"
        "DELETE FROM parts WHERE owner = 'grammars' AND number NOT IN (SELECT number FROM kept)",
        error);
}

static void delete_oldest(sqlite3 *database, const char *current, uint32_t staying, Error *error)
{
    for (int is_interim = 0; is_interim <= 1; is_interim++) {
        g_autofree char *sql =
            g_strdup_printf("DELETE FROM kept WHERE number IN (SELECT number FROM kept"
                            " WHERE is_interim = %d ORDER BY id = ? DESC, number DESC"
                            " LIMIT -1 OFFSET %" PRIu32 ")",
                            is_interim, staying);
        sql_run_with(database, sql, current, error);
    }
    delete_unlisted_bytes(database, error);
}

void grammars_write(sqlite3 *database, const Commit *commit, Error *error)
{
    const char *current = commit->added ? commit->added->id : commit->current;
    if (!current)
        return;
    if (commit->added)
        add(database, commit, error);
    make_current(database, current, error);
    delete_oldest(database, current,
                  commit->grammars_kept ? commit->grammars_kept : STORE_GRAMMARS_KEPT, error);
}

void grammars_revise(sqlite3 *database, const Forgetting *forgetting, Error *error)
{
    g_autoptr(GPtrArray) kept = list_rows(database, error);
    for (guint i = 0; kept && i < kept->len && error->code == ERROR_NONE; i++) {
        const KeptGrammar *row = kept->pdata[i];
        int64_t number = number_of(database, row->id, error);
        g_autoptr(GBytes) stored = read_bytes(database, row->id, error);
        g_autoptr(GBytes) revised =
            stored ? forgetting->revise_grammar(stored, forgetting->context) : NULL;
        sql_run_with(database, "DELETE FROM kept WHERE id = ?", row->id, error);
        delete_unlisted_bytes(database, error);
        if (revised) {
            insert_row(database, number, row, error);
            insert_bytes(database, number, revised, error);
        }
    }
    g_autofree char *current = current_id(database, error);
    if (number_of(database, current, error) == 0)
        make_current(database, STORE_NO_GRAMMAR, error);
}

/* The stack may hold the same bytes twice, and then the upper one takes the next free id. */
static char *unused_id(sqlite3 *database, uint64_t hash, Error *error)
{
    for (uint64_t value = hash >> UNUSED_HASH_BITS;; value++) {
        g_autofree char *id = g_strdup_printf("%012" PRIx64, value);
        if (number_of(database, id, error) == 0)
            return g_steal_pointer(&id);
    }
}

/* A stacked grammar's checksum is a hash of its bytes, and an empty one is nothing learned. */
void grammars_from_stack(sqlite3 *database, Error *error)
{
    g_autoptr(sqlite3_stmt) stack = sql_prepare(
        database, "SELECT number, checksum, length(data) FROM grammars ORDER BY number", error);
    g_autofree char *below = NULL;
    while (sql_step(stack, error)) {
        bool is_learned = sqlite3_column_int64(stack, 2) > 0;
        char *id = is_learned ? unused_id(database, sqlite3_column_int64(stack, 1), error)
                              : g_strdup(STORE_NO_GRAMMAR);
        if (is_learned)
            insert_row(database, sqlite3_column_int64(stack, 0),
                       &(KeptGrammar){.id = id, .parent = below}, error);
        g_free(below);
        below = id;
    }
    make_current(database, below ? below : STORE_NO_GRAMMAR, error);
    delete_unlisted_bytes(database, error);
}
