/* A model's small named values. A value's checksum covers its name too. */
#include <string.h>
#include <xxhash.h>

#include "daemon/store/internal.h"

static Record record_for(const char *name)
{
    return (Record){.seed = XXH3_64bits(name, strlen(name))};
}

static void write_one(sqlite3 *database, const ModelSetting *setting, Error *error)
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

GBytes *store_read_setting(Store *store, const char *name, Error *error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->lock);
    return setting_read(store->database, name, error);
}
