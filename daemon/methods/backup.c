/* Online backup and restore. A backup is a copy of the store's file; it travels in pages, to and
 * from the scratch folder, as a shard does. */
#include "daemon/methods/backup.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "daemon/engine/replay.h"
#include "daemon/store/sources.h"

enum { PAGE_BYTES = 8 << 20 };

/* The file of a snapshot or an upload, whose name a client may have chosen. */
static char *scratch_path(Call *call, const char *kind, const char *name)
{
    if (!frame_check_name(name, kind, &call->task->error))
        return NULL;
    g_autofree char *prefix = g_strconcat(kind, "+", call->named->name, NULL);
    return directory_scratch_path(call->engine->directory, prefix, name);
}

static bool fail_with_errno(Call *call, const char *kind)
{
    if (errno == ENOENT)
        return task_fail(call->task, ERROR_UNKNOWN_NAME,
                         "there is no such %s; a restart or ten idle minutes end one", kind);
    return task_fail(call->task, ERROR_STORE, "the %s's file: %s", kind, g_strerror(errno));
}

/* A model that does not fit the device is whole on the disk, and can be backed up from there. */
static Store *store_to_back_up(Call *call)
{
    NamedModel *named = call->named;
    Store *store = named_model_store(named);
    Error error = named_model_status(named).error;
    if (store)
        return store;
    if (error.code == ERROR_STORE || error.code == ERROR_VERSION)
        call->task->error = error;
    else if (error.code != ERROR_NONE)
        return store_open(named->path, &call->task->error);
    else if (model_is_default(named->name))
        task_fail(call->task, ERROR_NOT_READY, "the model is empty");
    else
        model_fail_unknown(named->name, &call->task->error);
    return NULL;
}

static bool take_snapshot(Call *call, const char *path)
{
    Transfers *transfers = call->engine->transfers;
    g_autoptr(Store) store = store_to_back_up(call);
    if (!store || !transfers_make_room(transfers, &call->client, &call->task->error) ||
        !store_snapshot(store, path, &call->task->error))
        return false;
    transfers_add_file(transfers, &call->client, path, false);
    return true;
}

/* Returns whether the snapshot has been read to its end. */
static bool read_page(Call *call, int file)
{
    uint64_t offset = field_uint(call->params, "offset");
    g_autofree char *page = g_malloc(PAGE_BYTES);
    struct stat status;
    ssize_t size = pread(file, page, PAGE_BYTES, (off_t)offset);
    if (size < 0 || fstat(file, &status) != 0)
        return fail_with_errno(call, "snapshot");
    pack_uint(call->result, "size", status.st_size);
    pack_binary(call->result, "data", page, size);
    return size == 0;
}

static void handle_backup(Call *call)
{
    const char *given = field_string(call->params, "snapshot");
    g_autofree char *name = given ? g_strdup(given) : g_uuid_string_random();
    g_autofree char *path = scratch_path(call, "snapshot", name);
    if (!path || (!given && !take_snapshot(call, path)))
        return;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) {
        fail_with_errno(call, "snapshot");
        return;
    }
    pack_string(call->result, "snapshot", name);
    if (read_page(call, file))
        transfers_end(call->engine->transfers, path);
    else
        transfers_touch(call->engine->transfers, path);
    close(file);
}

static bool write_page(Call *call, int file, uint64_t offset)
{
    size_t size = 0;
    const char *data = field_bytes(call->params, "data", &size);
    struct stat status;
    if (fstat(file, &status) != 0)
        return fail_with_errno(call, "upload");
    if (offset > (uint64_t)status.st_size)
        return task_fail(call->task, ERROR_USAGE,
                         "the page starts at %" PRIu64 ", but the upload has %" PRIu64 " bytes",
                         offset, (uint64_t)status.st_size);
    for (size_t done = 0; done < size;) {
        ssize_t written = pwrite(file, data + done, size - done, (off_t)(offset + done));
        if (written < 0)
            return fail_with_errno(call, "upload");
        done += written;
    }
    pack_uint(call->result, "size", MAX(offset + size, (uint64_t)status.st_size));
    return true;
}

static bool check_absent(Call *call)
{
    return !named_model_status(call->named).exists ||
           task_fail(call->task, ERROR_CONFLICT,
                     "the model \"%s\" exists: drop it, or restore under another name",
                     call->named->name);
}

static bool begin_upload(Call *call, const char *path)
{
    Transfers *transfers = call->engine->transfers;
    if (!transfers_make_room(transfers, &call->client, &call->task->error))
        return false;
    transfers_add_file(transfers, &call->client, path, true);
    return true;
}

static void handle_upload(Call *call)
{
    uint64_t offset = field_uint(call->params, "offset");
    g_autofree char *path = scratch_path(call, "upload", field_string(call->params, "upload"));
    if (!path || (!transfers_touch(call->engine->transfers, path) && offset == 0 &&
                  !begin_upload(call, path)))
        return;
    int file = open(path, O_WRONLY | O_CLOEXEC | (offset == 0 ? O_CREAT : 0), 0600);
    if (file < 0) {
        fail_with_errno(call, "upload");
    } else {
        write_page(call, file, offset);
        close(file);
    }
    if (call->task->error.code == ERROR_STORE)
        transfers_end(call->engine->transfers, path);
}

/* The upload's file, which is deleted when the call ends; or NULL. */
static const char *spend_upload(Call *call)
{
    g_free(call->spent_upload);
    call->spent_upload = scratch_path(call, "upload", field_string(call->params, "upload"));
    if (call->spent_upload && access(call->spent_upload, F_OK) != 0)
        fail_with_errno(call, "upload");
    return task_ok(call->task) ? call->spent_upload : NULL;
}

GBytes *take_upload(Call *call)
{
    const char *path = spend_upload(call);
    g_autoptr(GError) failure = NULL;
    char *data = NULL;
    size_t size = 0;
    if (path && !g_file_get_contents(path, &data, &size, &failure))
        task_fail(call->task, failure->code == G_FILE_ERROR_NOMEM ? ERROR_MEMORY : ERROR_STORE,
                  "%s", failure->message);
    return data ? g_bytes_new_take(data, size) : NULL;
}

static Model *load_upload(Call *call, const char *path)
{
    Task *task = call->task;
    call_leave_device(call);
    g_autoptr(Store) store = store_open(path, &task->error);
    bool is_whole =
        store && store_verify(store, &task->error) && store_renew_identity(store, &task->error);
    call_return_to_device(call, "check");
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

static void handle_restore(Call *call)
{
    NamedModel *named = call->named;
    const char *path = spend_upload(call);
    if (!check_absent(call) || !path)
        return;
    g_autoptr(Model) model = load_upload(call, path);
    call_leave_device(call);
    Store *store = model ? store_adopt(path, named->path, &call->task->error) : NULL;
    call_return_to_device(call, "commit");
    if (!store)
        return;

    named->store = store;
    named->model = call->model = g_steal_pointer(&model);
    ModelSummary summary = model_summary(named->model);
    g_autofree char *digest = g_strdup_printf("%016" PRIx64, summary.digest);
    pack_string(call->result, "model", named->name);
    pack_uint(call->result, "sentences", summary.sentences);
    pack_uint(call->result, "tokens", summary.tokens);
    pack_uint(call->result, "classes", summary.classes);
    pack_string(call->result, "digest", digest);
}

const Handler backup_handlers[] = {
    {"backup", handle_backup, LANE_DISK, 0},
    {"upload", handle_upload, LANE_DISK, 0},
    {"restore", handle_restore, LANE_JOB, HANDLER_WITHOUT_MODEL},
    {0},
};
