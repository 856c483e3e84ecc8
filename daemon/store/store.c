/* A store's file: creating, opening, syncing, checkpointing, copying, moving and removing it. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "daemon/store/internal.h"
#include "kernels/base/abi.h"

enum { APPLICATION_ID = 0x6c676473 /* "lgds" */, BUSY_MILLISECONDS = 60000 };

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3, sqlite3_close)

static sqlite3 *connect_to(const char *path, int flags, Error *error)
{
    sqlite3 *database = NULL;
    if (sqlite3_open_v2(path, &database, flags | SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX,
                        NULL) != SQLITE_OK) {
        errno = sqlite3_system_errno(database);
        file_fail("open", path, error);
        sqlite3_close(database);
        return NULL;
    }
    /* A restored file comes from a client: nothing in its schema may run. */
    sqlite3_db_config(database, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
    sqlite3_db_config(database, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    sqlite3_db_config(database, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    return database;
}

static bool remove_file(const char *path, const char *suffix, Error *error)
{
    g_autofree char *name = g_strconcat(path, suffix, NULL);
    return unlink(name) == 0 || errno == ENOENT || file_fail("remove", name, error);
}

static bool remove_logs(const char *path, Error *error)
{
    return remove_file(path, "-wal", error) && remove_file(path, "-shm", error);
}

static bool write_draft(const char *path, uint32_t window, const Commit *first, Error *error)
{
    g_autofree char *start = g_strdup_printf("PRAGMA page_size = %d; PRAGMA journal_mode = OFF;"
                                             "PRAGMA synchronous = OFF; PRAGMA application_id = %d",
                                             STORE_PAGE_BYTES, APPLICATION_ID);
    g_autofree char *set_window =
        g_strdup_printf("INSERT INTO settings(name, value) VALUES('window', %" PRIu32 ")", window);
    g_autoptr(sqlite3) database = connect_to(path, SQLITE_OPEN_CREATE, error);
    sql_run(database, start, error);
    schema_upgrade(database, 0, error);
    Store draft = {.window = window, .database = database};
    g_mutex_init(&draft.lock);
    bool written = sql_run(database, set_window, error) && store_commit(&draft, first, error);
    g_mutex_clear(&draft.lock);
    return written;
}

Store *store_create(const char *path, uint32_t window, const Commit *first, Error *error)
{
    g_autofree char *draft = g_strconcat(path, DRAFT_SUFFIX, NULL);
    Store *store = NULL;
    if (remove_file(draft, "", error) && write_draft(draft, window, first, error))
        store = store_adopt(draft, path, error);
    unlink(draft);
    return store;
}

static bool sync_file(const char *path, Error *error)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    bool synced = (file >= 0 && fsync(file) == 0) || file_fail("sync", path, error);
    if (file >= 0)
        close(file);
    return synced;
}

Store *store_adopt(const char *file, const char *path, Error *error)
{
    if (access(path, F_OK) == 0) {
        error_set(error, ERROR_CONFLICT, "%s exists already; restart lgd to load it", path);
        return NULL;
    }
    /* A crash may have left a dropped model's log, which would be replayed into this file. */
    if (!sync_file(file, error) || !remove_logs(path, error))
        return NULL;
    if (rename(file, path) != 0) {
        file_fail("create", path, error);
        return NULL;
    }
    Store *store = store_open(path, error);
    if (!store)
        store_remove(NULL, path, error);
    return store;
}

static bool check_format(Store *store, Error *error)
{
    if (sql_integer(store->database, "PRAGMA application_id", error) != APPLICATION_ID)
        return error_set(error, ERROR_STORE, "%s is damaged, or no store of lgd's", store->path);
    int64_t format = sql_integer(store->database, "PRAGMA user_version", error);
    if (format > STORE_FORMAT)
        return error_set(error, ERROR_VERSION,
                         "%s has format %" PRId64 ", and this release reads up to %d: upgrade lgd",
                         store->path, format, STORE_FORMAT);
    int64_t window =
        sql_integer(store->database, "SELECT value FROM settings WHERE name = 'window'", error);
    if (format < 1 || window < 1 || window > MAX_WINDOW)
        return error_set(error, ERROR_STORE, "%s is damaged: its settings are lost", store->path);
    store->window = (uint32_t)window;
    return true;
}

/* With synchronous=NORMAL, SQLite syncs all but the log's commits. store_sync adds that, through a
 * descriptor of our own; SQLite holds no lock on the log that closing it could release. */
static bool open_log(Store *store, Error *error)
{
    if (!sql_run(store->database,
                 "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
                 "PRAGMA wal_autocheckpoint = 0; PRAGMA cache_size = -16384;"
                 "PRAGMA secure_delete = OFF; SELECT count(*) FROM settings;",
                 error))
        return false;
    g_autofree char *log = g_strconcat(sqlite3_db_filename(store->database, "main"), "-wal", NULL);
    struct stat status;
    store->log_file = open(log, O_RDONLY | O_CLOEXEC);
    if (store->log_file < 0 || fstat(store->log_file, &status) != 0)
        return file_fail("open", log, error);
    /* A killed daemon's last commits may not have reached the disk. */
    store->log_bytes = status.st_size;
    store->commits = status.st_size > 0;
    return file_sync_directory(store->path, error);
}

static bool check_structure(Store *store, Error *error)
{
    g_autoptr(sqlite3_stmt) check = sql_prepare(store->database, "PRAGMA quick_check(1)", error);
    const char *finding = sql_step(check, error) ? sql_text(check, 0) : "";
    return g_strcmp0(finding, "ok") == 0 ||
           error_set(error, ERROR_STORE, "%s is damaged: %s", store->path, finding);
}

/* A damaged file is left as it is, for whoever tries to mend it. */
static bool upgrade(Store *store, Error *error)
{
    int64_t format = sql_integer(store->database, "PRAGMA user_version", error);
    if (format == STORE_FORMAT)
        return true;
    if (!check_structure(store, error) || !schema_upgrade(store->database, format, error))
        return false;
    store->commits++;
    store->log_bytes += STORE_PAGE_BYTES;
    return true;
}

/* A failure leaves the mark, and the next start tries again. */
static void finish_scrubbing(Store *store)
{
    Error ignored = {0};
    if (setting_read_number(store->database, NEEDS_SCRUB_SETTING, &ignored) &&
        store_verify(store, &ignored))
        store_scrub(store, &ignored);
}

Store *store_open(const char *path, Error *error)
{
    /* SQLite would take an emptied file for a new one, and delete its log. */
    struct stat status;
    if (stat(path, &status) == 0 && status.st_size == 0) {
        error_set(error, ERROR_STORE, "%s is damaged: it is empty", path);
        return NULL;
    }
    g_autoptr(Store) store = g_atomic_rc_box_new0(Store);
    g_mutex_init(&store->lock);
    g_mutex_init(&store->side_lock);
    g_mutex_init(&store->sync_lock);
    store->path = g_strdup(path);
    store->log_file = -1;
    store->database = connect_to(path, 0, error);
    if (!store->database)
        return NULL;
    sqlite3_busy_timeout(store->database, BUSY_MILLISECONDS);
    if (check_format(store, error) && open_log(store, error) && upgrade(store, error)) {
        finish_scrubbing(store);
        return g_steal_pointer(&store);
    }
    sqlite3_db_config(store->database, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    return NULL;
}

Store *store_ref(Store *store)
{
    return g_atomic_rc_box_acquire(store);
}

static void store_clear(void *data)
{
    Store *store = data;
    sqlite3_close(store->database);
    if (store->log_file >= 0)
        close(store->log_file);
    g_mutex_clear(&store->lock);
    g_mutex_clear(&store->side_lock);
    g_mutex_clear(&store->sync_lock);
    g_free(store->path);
}

void store_unref(Store *store)
{
    if (store)
        g_atomic_rc_box_release_full(store, store_clear);
}

static void close_for_all(Store *store)
{
    if (!store || !store->database)
        return;
    sqlite3_db_config(store->database, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    g_clear_pointer(&store->database, sqlite3_close);
}

bool store_remove(Store *store, const char *path, Error *error)
{
    g_autoptr(GMutexLocker) side = store ? g_mutex_locker_new(&store->side_lock) : NULL;
    g_autoptr(GMutexLocker) locker = store ? g_mutex_locker_new(&store->lock) : NULL;
    if (!remove_file(path, "", error))
        return false;
    close_for_all(store);
    /* The store is gone with its file, whatever becomes of the rest. */
    Error ignored = {0};
    if (file_sync_directory(path, &ignored))
        remove_logs(path, &ignored);
    return true;
}

/* Leaves all that was committed in the main file, and nothing in the log, even after a power cut.
 * Both locks are held. */
static bool empty_log(Store *store, Error *error)
{
    if (sql_integer(store->database, "PRAGMA wal_checkpoint(TRUNCATE)", error) != 0)
        error_set(error, ERROR_BUSY, "another program is reading %s", store->path);
    store->log_bytes = 0;
    return error->code == ERROR_NONE &&
           (fdatasync(store->log_file) == 0 || file_fail("sync", store->path, error));
}

/* A log belongs to a file by its name alone, so both must be empty when the file changes places. */
static bool move_file(Store *store, Store *replaced, const char *path, Error *error)
{
    g_autoptr(GMutexLocker) side = g_mutex_locker_new(&store->side_lock);
    g_autoptr(GMutexLocker) other_side = replaced ? g_mutex_locker_new(&replaced->side_lock) : NULL;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->lock);
    g_autoptr(GMutexLocker) other_locker = replaced ? g_mutex_locker_new(&replaced->lock) : NULL;
    if (!empty_log(store, error) ||
        !(replaced ? empty_log(replaced, error) : remove_logs(path, error)))
        return false;
    if (rename(store->path, path) != 0)
        return file_fail("move", store->path, error);
    close_for_all(store);
    close_for_all(replaced);
    remove_logs(store->path, &(Error){0});
    return true;
}

bool store_move(Store **store, Store *replaced, const char *path, Error *error)
{
    if (!move_file(*store, replaced, path, error))
        return false;
    store_unref(*store);
    *store = store_open(path, error);
    return true;
}

/* It has a connection of its own, since a query that waited for the store would hold the device. */
static bool rewrite_file(const Store *store, Error *error)
{
    if (!store->database)
        return sql_fail(NULL, error);
    g_autoptr(sqlite3) database = connect_to(store->path, 0, error);
    if (database)
        sqlite3_busy_timeout(database, BUSY_MILLISECONDS);
    return sql_run(database, "PRAGMA secure_delete = OFF; VACUUM; PRAGMA wal_checkpoint(PASSIVE)",
                   error);
}

bool store_scrub(Store *store, Error *error)
{
    g_autoptr(GMutexLocker) side = g_mutex_locker_new(&store->side_lock);
    if (!rewrite_file(store, error))
        return false;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->lock);
    if (!empty_log(store, error))
        return false;
    sql_run(store->database, "BEGIN IMMEDIATE", error);
    setting_write_number(store->database, NEEDS_SCRUB_SETTING, 0, error);
    return sql_commit(store->database, error) && empty_log(store, error);
}

uint32_t store_window(const Store *store)
{
    return store->window;
}

uint64_t store_log_bytes(const Store *store)
{
    return store->log_bytes;
}

bool store_sync(Store *store, Error *error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->sync_lock);
    uint64_t commits = store->commits;
    if (store->synced < commits && fdatasync(store->log_file) != 0)
        return file_fail("sync", store->path, error);
    store->synced = commits;
    return true;
}

bool store_checkpoint(Store *store, Error *error)
{
    g_autoptr(GMutexLocker) side = g_mutex_locker_new(&store->side_lock);
    store->log_bytes = 0;
    if (!store->database)
        return true;
    g_autoptr(sqlite3) database = connect_to(store->path, 0, error);
    if (!sql_run(database, "PRAGMA wal_checkpoint(PASSIVE)", error))
        return false;

    /* Only the rest, which came meanwhile, is moved with commits held up. */
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->lock);
    sqlite3_db_release_memory(store->database);
    return sql_run(database, "PRAGMA wal_checkpoint(TRUNCATE)", error);
}

bool store_snapshot(Store *store, const char *path, Error *error)
{
    g_autoptr(GMutexLocker) side = g_mutex_locker_new(&store->side_lock);
    if (!store->database)
        return sql_fail(NULL, error);
    g_autoptr(sqlite3) database = connect_to(store->path, SQLITE_OPEN_CREATE, error);
    g_autoptr(sqlite3_stmt) vacuum = sql_prepare(database, "VACUUM INTO ?", error);
    if (!vacuum)
        return false;
    sqlite3_busy_timeout(database, BUSY_MILLISECONDS);
    sqlite3_bind_text(vacuum, 1, path, -1, SQLITE_STATIC);
    sql_step(vacuum, error);
    if (error->code != ERROR_NONE)
        unlink(path);
    return error->code == ERROR_NONE;
}

bool store_verify(Store *store, Error *error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->lock);
    return check_structure(store, error) && settings_verify(store->database, error);
}
