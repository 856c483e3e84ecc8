/* A dropped file moves from incoming/NAME to taking/ID/NAME, is submitted from there, and its
 * folder then moves to done/ or failed/. The daemon knows a file's pieces by its path. Since ID is
 * never used again, a file that a crash left in taking/ is resumed, and a new file with an old name
 * is counted. */
#include "client/commands/spool.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/file.h>
#include <unistd.h>

#include "client/input/corpus_input.h"
#include "client/output/terminal.h"
#include "proto/wire/counted.h"

const Field spool_flags[] = {
    {.name = "directory",
     .type = FIELD_STRING,
     .required = true,
     .summary = "files go from its incoming/ through taking/ to done/ or failed/"},
    {.name = "settle",
     .type = FIELD_NUMBER,
     .fallback = "10",
     .maximum = 86400,
     .summary = "leave a file until it has not changed for this many seconds"},
    CORPUS_FLAGS,
    {0},
};

typedef struct {
    Invocation *invocation;
    const char *root;
    uint64_t files, sentences, tokens, waiting, refused, postponed;
} Spool;

static bool fail_on(Error *error, const char *action, const char *path)
{
    return error_set(error, ERROR_STORE, "cannot %s %s: %s", action, path, g_strerror(errno));
}

static bool sync_path(const char *path, Error *error)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    bool synced = (file >= 0 && fsync(file) == 0) || fail_on(error, "sync", path);
    if (file >= 0)
        close(file);
    return synced;
}

/* Sorted, and without the hidden ones. */
static GStrv names_in(const char *directory, Error *error)
{
    struct dirent **entries = NULL;
    int count = scandir(directory, &entries, NULL, alphasort);
    if (count < 0)
        fail_on(error, "read", directory);
    GStrv names = g_new0(char *, MAX(count, 0) + 1);
    for (int index = 0, kept = 0; index < count; index++) {
        if (entries[index]->d_name[0] != '.')
            names[kept++] = g_strdup(entries[index]->d_name);
        free(entries[index]);
    }
    free(entries);
    return names;
}

/* The kernel refuses a read lease while anyone has the file open for writing. It answers only the
 * file's owner or a holder of CAP_LEASE, and not over NFS; otherwise --settle is the only guard. */
static bool has_writer(const char *path)
{
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (file < 0)
        return false;
    /* A writer who comes during the lease raises this signal, which is ignored by default. */
    fcntl(file, F_SETSIG, SIGURG);
    bool is_refused = fcntl(file, F_SETLEASE, F_RDLCK) != 0 && errno == EAGAIN;
    close(file);
    return is_refused;
}

static bool is_complete(const Spool *spool, const char *path)
{
    struct stat status;
    if (g_str_has_suffix(path, ".tmp") || g_str_has_suffix(path, ".part") ||
        lstat(path, &status) != 0)
        return false;
    /* Unlike the time of modification, this one is not copied from elsewhere. */
    double changed_at = (double)status.st_ctim.tv_sec + (double)status.st_ctim.tv_nsec / 1e9;
    double settle = field_double(spool->invocation->options, "settle");
    return (double)g_get_real_time() / G_USEC_PER_SEC - changed_at >= settle &&
           !(S_ISREG(status.st_mode) && has_writer(path));
}

static char *new_id(void)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *time = g_date_time_format(now, "%Y%m%dT%H%M%S.%f");
    return g_strdup_printf("%s-%08x", time, g_random_int());
}

/* Returns the new folder's ID. */
static char *claim(const Spool *spool, const char *dropped, const char *name, Error *error)
{
    g_autofree char *id = new_id();
    g_autofree char *folder = g_build_filename(spool->root, "taking", id, NULL);
    g_autofree char *path = g_build_filename(folder, name, NULL);
    if (g_mkdir(folder, 0777) == 0 && rename(dropped, path) == 0)
        return g_steal_pointer(&id);
    fail_on(error, "move", dropped);
    g_rmdir(folder);
    return NULL;
}

/* A link could name a file that only the service may read, and a folder may still be filling. */
static void submit_file(Spool *spool, char *path, Error *error)
{
    struct stat status;
    if (lstat(path, &status) != 0 || !S_ISREG(status.st_mode)) {
        error_set(error, ERROR_BAD_INPUT, "%s: not a regular file", path);
        return;
    }
    Invocation apart = *spool->invocation;
    g_autoptr(Message) reply = corpus_submit(&apart, (char *[]){path, NULL});
    *error = apart.error;
    if (!reply)
        return;
    const Value *totals = message_root(reply);
    spool->files++;
    spool->sentences += field_uint(totals, "sentences");
    spool->tokens += field_uint(totals, "tokens");
    if (!apart.json)
        terminal_print("%s: %s\n", path, counted(field_uint(totals, "tokens"), "token"));
}

static void postpone(Spool *spool, const Error *error)
{
    /* These would meet every other file too. */
    if (error->code == ERROR_UNREACHABLE || error->code == ERROR_CANCELLED) {
        spool->invocation->error = *error;
        return;
    }
    terminal_warn("%s; the next run tries again", error->message);
    spool->postponed++;
}

static void file_away(Spool *spool, const char *folder, const char *id, const Error *refusal)
{
    Error error = {0};
    bool is_refused = refusal->code != ERROR_NONE;
    g_autofree char *target =
        g_build_filename(spool->root, is_refused ? "failed" : "done", id, NULL);
    g_autofree char *note = g_strconcat(target, ".error", NULL);
    g_autofree char *reason = terminal_safe(refusal->message);
    g_autofree char *line = g_strconcat(reason, "\n", NULL);
    if (is_refused && !g_file_set_contents(note, line, -1, NULL)) {
        fail_on(&error, "write", note);
    } else if (rename(folder, target) != 0) {
        fail_on(&error, "move", folder);
    } else if (is_refused) {
        terminal_warn("%s; it is now in %s", refusal->message, target);
        spool->refused++;
    } else {
        g_autofree char *old_note = g_strconcat(spool->root, "/failed/", id, ".error", NULL);
        g_unlink(old_note);
    }
    if (error.code != ERROR_NONE)
        postpone(spool, &error);
}

static void take(Spool *spool, const char *id)
{
    Error error = {0};
    g_autofree char *taking = g_build_filename(spool->root, "taking", NULL);
    g_autofree char *folder = g_build_filename(taking, id, NULL);
    /* A crash came between the folder's making and the file's move. */
    if (g_rmdir(folder) == 0)
        return;
    g_auto(GStrv) names = names_in(folder, &error);
    /* A power cut must not undo the move once some of the text is counted. */
    if (sync_path(folder, &error))
        sync_path(taking, &error);
    for (char **name = names; *name && error.code == ERROR_NONE; name++) {
        g_autofree char *path = g_build_filename(folder, *name, NULL);
        submit_file(spool, path, &error);
    }
    if (error.code == ERROR_NONE || error.code == ERROR_BAD_INPUT)
        file_away(spool, folder, id, &error);
    else
        postpone(spool, &error);
}

static void take_dropped(Spool *spool, const char *name)
{
    Error error = {0};
    g_autofree char *path = g_build_filename(spool->root, "incoming", name, NULL);
    if (!is_complete(spool, path)) {
        spool->waiting++;
        return;
    }
    g_autofree char *id = claim(spool, path, name, &error);
    if (id)
        take(spool, id);
    else
        postpone(spool, &error);
}

static void for_each_in(Spool *spool, const char *folder, void (*visit)(Spool *, const char *))
{
    Error *error = &spool->invocation->error;
    g_autofree char *path = g_build_filename(spool->root, folder, NULL);
    g_auto(GStrv) names = names_in(path, error);
    for (char **name = names; *name && error->code == ERROR_NONE; name++)
        visit(spool, *name);
}

/* Makes the folders, waits for any other run to end, and returns the lock or -1. */
static int open_spool(const char *root, Error *error)
{
    static const char *const folders[] = {"incoming", "taking", "done", "failed"};
    int lock = open(root, O_RDONLY | O_CLOEXEC | O_DIRECTORY);
    if (lock < 0) {
        error_set(error, ERROR_BAD_INPUT, "%s: %s", root, g_strerror(errno));
        return -1;
    }
    for (size_t index = 0; index < G_N_ELEMENTS(folders); index++) {
        g_autofree char *path = g_build_filename(root, folders[index], NULL);
        if (g_mkdir_with_parents(path, 0777) != 0)
            fail_on(error, "create", path);
    }
    if (flock(lock, LOCK_EX) != 0)
        fail_on(error, "lock", root);
    if (error->code == ERROR_NONE)
        return lock;
    close(lock);
    return -1;
}

/* Each file has had its line, and a run with nothing to do leaves nothing in the journal. */
static void print_nothing(const Value *totals)
{
    (void)totals;
}

static bool conclude(const Spool *spool)
{
    Error *error = &spool->invocation->error;
    if (error->code != ERROR_NONE || spool->refused + spool->postponed > 0)
        return error_set(error, spool->postponed > 0 ? ERROR_STORE : ERROR_BAD_INPUT,
                         "files in %s: %" PRIu64 " taken, %" PRIu64 " refused, %" PRIu64
                         " left for the next run",
                         spool->root, spool->files, spool->refused, spool->postponed);
    g_autoptr(Packer) totals = packer_new();
    pack_uint(totals, "files", spool->files);
    pack_uint(totals, "sentences", spool->sentences);
    pack_uint(totals, "tokens", spool->tokens);
    pack_uint(totals, "waiting", spool->waiting);
    g_autoptr(Message) result = message_from_packer(totals);
    invocation_print(spool->invocation, message_root(result), print_nothing);
    return true;
}

bool spool_run(Invocation *invocation)
{
    Spool spool = {invocation, .root = field_string(invocation->options, "directory")};
    int lock = open_spool(spool.root, &invocation->error);
    if (lock < 0)
        return false;
    for_each_in(&spool, "taking", take);
    for_each_in(&spool, "incoming", take_dropped);
    close(lock);
    return conclude(&spool);
}
