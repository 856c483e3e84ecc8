/* Online backup and restore. A backup is a copy of the store's file; it travels in pages, to and
 * from the scratch folder, as a shard does. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "daemon/engine/replay.h"
#include "daemon/server/jobs.h"

enum { PAGE_BYTES = 8 << 20, MOST_TRANSFERS = 16 };

/* The file of a snapshot or an upload, whose name a client may have chosen. */
static char *scratch_path(Request *request, const char *kind, const char *name)
{
    if (!frame_check_name(name, kind, &request->task.error))
        return NULL;
    g_autofree char *prefix = g_strconcat(kind, "+", request->slot->name, NULL);
    return directory_scratch_path(request->server->directory, prefix, name);
}

static bool check_room(Request *request)
{
    return directory_sweep(request->server->directory, INT64_MAX) < MOST_TRANSFERS ||
           task_fail(&request->task, ERROR_BUSY, "%d backups and uploads are under way: try again",
                     MOST_TRANSFERS);
}

static bool fail_with_errno(Request *request, const char *kind)
{
    if (errno == ENOENT)
        return task_fail(&request->task, ERROR_UNKNOWN_NAME,
                         "there is no such %s; a restart or ten idle minutes end one", kind);
    return task_fail(&request->task, ERROR_STORE, "the %s's file: %s", kind, g_strerror(errno));
}

static bool take_snapshot(Request *request, const char *path)
{
    Slot *slot = request->slot;
    g_autoptr(Store) store = slot_store(slot);
    request->task.error = slot_view(slot).error;
    if (!store && model_is_default(slot->name))
        return task_fail(&request->task, ERROR_NOT_READY, "the model is empty");
    if (!store)
        return model_fail_unknown(slot->name, &request->task.error);
    return check_room(request) && store_snapshot(store, path, &request->task.error);
}

/* Returns whether the snapshot has been read to its end. */
static bool read_page(Request *request, int file)
{
    uint64_t offset = field_uint(request->call.params, "offset");
    g_autofree char *page = g_malloc(PAGE_BYTES);
    struct stat status;
    ssize_t size = pread(file, page, PAGE_BYTES, (off_t)offset);
    if (size < 0 || fstat(file, &status) != 0 || futimens(file, NULL) != 0)
        return fail_with_errno(request, "snapshot");
    pack_uint(request->call.result, "size", status.st_size);
    pack_binary(request->call.result, "data", page, size);
    return size == 0;
}

void serve_backup(Request *request)
{
    const char *given = field_string(request->call.params, "snapshot");
    g_autofree char *name = given ? g_strdup(given) : g_uuid_string_random();
    g_autofree char *path = scratch_path(request, "snapshot", name);
    if (!path || (!given && !take_snapshot(request, path)))
        return;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) {
        fail_with_errno(request, "snapshot");
        return;
    }
    pack_string(request->call.result, "snapshot", name);
    if (read_page(request, file))
        unlink(path);
    close(file);
}

static bool write_page(Request *request, int file, uint64_t offset)
{
    size_t size = 0;
    const char *data = field_bytes(request->call.params, "data", &size);
    struct stat status;
    if (fstat(file, &status) != 0)
        return fail_with_errno(request, "upload");
    if (offset > (uint64_t)status.st_size)
        return task_fail(&request->task, ERROR_USAGE,
                         "the page starts at %" PRIu64 ", but the upload has %" PRIu64 " bytes",
                         offset, (uint64_t)status.st_size);
    for (size_t done = 0; done < size;) {
        ssize_t written = pwrite(file, data + done, size - done, (off_t)(offset + done));
        if (written < 0)
            return fail_with_errno(request, "upload");
        done += written;
    }
    pack_uint(request->call.result, "size", MAX(offset + size, (uint64_t)status.st_size));
    return true;
}

static bool check_absent(Request *request)
{
    return !slot_view(request->slot).exists ||
           task_fail(&request->task, ERROR_CONFLICT,
                     "the model \"%s\" exists: drop it, or restore under another name",
                     request->slot->name);
}

void serve_upload(Request *request)
{
    uint64_t offset = field_uint(request->call.params, "offset");
    g_autofree char *path =
        scratch_path(request, "upload", field_string(request->call.params, "upload"));
    if (!path || (offset == 0 && !check_room(request)))
        return;
    int file = open(path, O_WRONLY | O_CLOEXEC | (offset == 0 ? O_CREAT : 0), 0600);
    if (file < 0) {
        fail_with_errno(request, "upload");
        return;
    }
    if (!write_page(request, file, offset) && request->task.error.code == ERROR_STORE)
        unlink(path);
    close(file);
}

GBytes *take_upload(Request *request)
{
    g_autofree char *path =
        scratch_path(request, "upload", field_string(request->call.params, "upload"));
    if (!path || (access(path, F_OK) != 0 && !fail_with_errno(request, "upload")))
        return NULL;
    g_autoptr(GError) failure = NULL;
    char *data = NULL;
    size_t size = 0;
    if (!g_file_get_contents(path, &data, &size, &failure))
        task_fail(&request->task, failure->code == G_FILE_ERROR_NOMEM ? ERROR_MEMORY : ERROR_STORE,
                  "%s", failure->message);
    unlink(path);
    return data ? g_bytes_new_take(data, size) : NULL;
}

static Model *load_upload(Request *request, const char *path)
{
    Task *task = &request->task;
    if (access(path, F_OK) != 0) {
        fail_with_errno(request, "upload");
        return NULL;
    }
    job_leave_device(request->job);
    g_autoptr(Store) store = store_open(path, &task->error);
    bool is_whole = store && store_verify(store, &task->error);
    job_resume(request->job, "check");
    Model *model = is_whole ? replay_finish(task, replay_start(store)) : NULL;

    if (task->error.code == ERROR_STORE || task->error.code == ERROR_VERSION) {
        g_autoptr(GString) message = g_string_new(task->error.message);
        g_string_replace(message, path, "the backup", 0);
        ErrorCode code = task->error.code == ERROR_STORE ? ERROR_BAD_INPUT : ERROR_VERSION;
        task->error = (Error){0};
        task_fail(task, code, "%s", message->str);
    }
    return model;
}

void serve_restore(Request *request)
{
    Slot *slot = request->slot;
    g_autofree char *path =
        scratch_path(request, "upload", field_string(request->call.params, "upload"));
    if (!path)
        return;
    g_autoptr(Model) model = check_absent(request) ? load_upload(request, path) : NULL;
    job_leave_device(request->job);
    Store *store = model ? store_adopt(path, slot->path, &request->task.error) : NULL;
    store_remove(NULL, path, &(Error){0});
    job_resume(request->job, "commit");
    if (!store)
        return;

    slot->store = store;
    slot->model = request->call.model = g_steal_pointer(&model);
    ModelSummary summary = model_summary(slot->model);
    g_autofree char *digest = g_strdup_printf("%016" PRIx64, summary.digest);
    pack_string(request->call.result, "model", slot->name);
    pack_uint(request->call.result, "sentences", summary.sentences);
    pack_uint(request->call.result, "tokens", summary.tokens);
    pack_uint(request->call.result, "classes", summary.classes);
    pack_string(request->call.result, "digest", digest);
}
