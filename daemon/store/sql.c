/* SQLite's and the file system's failures as our errors. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "daemon/store/internal.h"

bool sql_fail(sqlite3 *database, Error *error)
{
    if (!database)
        return error_set(error, ERROR_STORE, "the store is closed");
    int code = sqlite3_errcode(database) & 0xff;
    int cause =
        code == SQLITE_IOERR || code == SQLITE_CANTOPEN ? sqlite3_system_errno(database) : 0;
    const char *path = sqlite3_db_filename(database, "main");
    return error_set(error, ERROR_STORE, "%s%s: %s%s%s", path ? path : "the store",
                     code == SQLITE_CORRUPT || code == SQLITE_NOTADB ? " is damaged" : "",
                     sqlite3_errmsg(database), cause ? ": " : "", cause ? g_strerror(cause) : "");
}

bool sql_fail_damaged(sqlite3 *database, const char *what, Error *error)
{
    if (!database)
        return sql_fail(NULL, error);
    return error_set(error, ERROR_STORE, "%s is damaged: %s", sqlite3_db_filename(database, "main"),
                     what);
}

bool sql_run(sqlite3 *database, const char *sql, Error *error)
{
    if (error->code != ERROR_NONE)
        return false;
    return (database && sqlite3_exec(database, sql, NULL, NULL, NULL) == SQLITE_OK) ||
           sql_fail(database, error);
}

sqlite3_stmt *sql_prepare(sqlite3 *database, const char *sql, Error *error)
{
    sqlite3_stmt *statement = NULL;
    if (error->code == ERROR_NONE &&
        (!database || sqlite3_prepare_v2(database, sql, -1, &statement, NULL) != SQLITE_OK))
        sql_fail(database, error);
    return statement;
}

bool sql_step(sqlite3_stmt *statement, Error *error)
{
    if (error->code != ERROR_NONE)
        return false;
    int status = sqlite3_step(statement);
    if (status != SQLITE_ROW && status != SQLITE_DONE)
        sql_fail(sqlite3_db_handle(statement), error);
    return status == SQLITE_ROW;
}

int64_t sql_integer(sqlite3 *database, const char *sql, Error *error)
{
    g_autoptr(sqlite3_stmt) statement = sql_prepare(database, sql, error);
    return sql_step(statement, error) ? sqlite3_column_int64(statement, 0) : 0;
}

sqlite3_stmt *sql_prepare_with(sqlite3 *database, const char *sql, const char *text, Error *error)
{
    sqlite3_stmt *statement = sql_prepare(database, sql, error);
    if (statement)
        sqlite3_bind_text(statement, 1, text, -1, SQLITE_TRANSIENT);
    return statement;
}

void sql_run_with(sqlite3 *database, const char *sql, const char *text, Error *error)
{
    g_autoptr(sqlite3_stmt) statement = sql_prepare_with(database, sql, text, error);
    sql_step(statement, error);
}

const char *sql_text(sqlite3_stmt *row, int column)
{
    return (const char *)sqlite3_column_text(row, column);
}

bool sql_commit(sqlite3 *database, Error *error)
{
    if (sql_run(database, "COMMIT", error))
        return true;
    if (database)
        sqlite3_exec(database, "ROLLBACK", NULL, NULL, NULL);
    return false;
}

bool file_fail(const char *verb, const char *path, Error *error)
{
    return error_set(error, ERROR_STORE, "cannot %s %s: %s", verb, path, g_strerror(errno));
}

bool file_sync_directory(const char *path, Error *error)
{
    g_autofree char *directory = g_path_get_dirname(path);
    int file = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    bool synced = (file >= 0 && fsync(file) == 0) || file_fail("sync", directory, error);
    if (file >= 0)
        close(file);
    return synced;
}
