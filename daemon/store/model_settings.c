/* A model's small named values. A value's checksum covers its name too, and one setting lists the
 * names of all, since a damaged name would otherwise read as a setting that is not set. */
#include <string.h>
#include <xxhash.h>

#include "daemon/store/internal.h"

static const char names_setting[] = "store.names";

static Record record_for(const char *name)
{
    return (Record){.seed = XXH3_64bits(name, strlen(name))};
}

static void write_row(sqlite3 *database, const ModelSetting *setting, Error *error)
{
    const char *sql = setting->value
                          ? "INSERT OR REPLACE INTO settings(name, checksum, value) VALUES(?, ?, ?)"
                          : "DELETE FROM settings WHERE name = ?";
    g_autoptr(sqlite3_stmt) statement = sql_prepare_with(database, sql, setting->name, error);
    Record record = record_for(setting->name);
    if (statement && setting->value)
        record_insert(statement, &record, setting->value, error);
    else
        sql_step(statement, error);
}

static GBytes *all_names(sqlite3 *database, Error *error)
{
    GString *names = g_string_new(NULL);
    g_autoptr(sqlite3_stmt) rows = sql_prepare_with(
        database, "SELECT quote(name) FROM settings WHERE name NOT IN (?, 'window') ORDER BY name",
        names_setting, error);
    while (sql_step(rows, error))
        g_string_append(names, sql_text(rows, 0));
    return g_string_free_to_bytes(names);
}

static void write_one(sqlite3 *database, const ModelSetting *setting, Error *error)
{
    write_row(database, setting, error);
    g_autoptr(GBytes) names = all_names(database, error);
    write_row(database, &(ModelSetting){names_setting, names}, error);
}

bool settings_verify(sqlite3 *database, Error *error)
{
    g_autoptr(GBytes) listed = setting_read(database, names_setting, error);
    g_autoptr(GBytes) found = all_names(database, error);
    return (listed && g_bytes_equal(listed, found)) ||
           sql_fail_damaged(database, "its settings fail their checksum", error);
}

void settings_write(sqlite3 *database, const ModelSetting *settings, Error *error)
{
    for (; settings && settings->name; settings++)
        write_one(database, settings, error);
}

GBytes *setting_read(sqlite3 *database, const char *name, Error *error)
{
    g_autoptr(sqlite3_stmt) row = sql_prepare_with(
        database, "SELECT checksum, value FROM settings WHERE name = ?", name, error);
    if (!sql_step(row, error))
        return NULL;
    Record record = record_for(name);
    GBytes *value = record_read(row, &record, error);
    if (!value)
        sql_fail_damaged(database, "a setting fails its checksum", error);
    return value;
}

int64_t setting_read_number(sqlite3 *database, const char *name, Error *error)
{
    g_autoptr(GBytes) value = setting_read(database, name, error);
    int64_t stored = 0;
    if (value && g_bytes_get_size(value) == sizeof stored)
        memcpy(&stored, g_bytes_get_data(value, NULL), sizeof stored);
    return GINT64_FROM_LE(stored);
}

void setting_write_number(sqlite3 *database, const char *name, int64_t number, Error *error)
{
    int64_t stored = GINT64_TO_LE(number);
    g_autoptr(GBytes) value = number ? g_bytes_new(&stored, sizeof stored) : NULL;
    write_one(database, &(ModelSetting){name, value}, error);
}

GBytes *store_read_setting(Store *store, const char *name, Error *error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->lock);
    return setting_read(store->database, name, error);
}
