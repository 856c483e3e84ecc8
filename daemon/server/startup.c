/* Loads the models at the start. One that cannot be loaded keeps its file and its name, and
 * answers every request with the reason. */
#include <inttypes.h>

#include "daemon/base/log.h"
#include "daemon/engine/replay.h"
#include "daemon/server/journal.h"

typedef struct {
    Server *server;
    void (*loaded)(Server *server);
    GPtrArray *slots;
    bool is_compiled;
} Startup;

static void on_step(Task *task, const char *stage, uint64_t done, uint64_t total)
{
    (void)stage, (void)done, (void)total;
    if (((const Server *)task->context)->stopping)
        task_fail(task, ERROR_CANCELLED, "the daemon is stopping");
}

/* A CPU compiles each file when it is first needed, since it finishes the work only at launch. */
static void compile_once(Startup *startup)
{
    Device *device = startup->server->device;
    if (!startup->is_compiled && device_info(device)->is_gpu)
        device_compile_all(device);
    startup->is_compiled = true;
}

static void load(Startup *startup, Slot *slot)
{
    Server *server = startup->server;
    int64_t began_at = g_get_monotonic_time();
    Task task = {.device = server->device, .on_step = on_step, .context = server};
    slot->store = store_open(slot->path, &task.error);
    /* Checksums cannot tell of rows that a damaged page has lost. */
    if (slot->store && store_verify(slot->store, &task.error)) {
        journal_sync(slot->store);
        Replay *replay = replay_start(slot->store);
        compile_once(startup);
        slot->model = replay_finish(&task, replay);
    }
    if (slot->model) {
        slot_publish(slot);
        log_line(LEVEL_INFO, "loaded the model %s: %" PRIu64 " tokens in %.2f s", slot->name,
                 slot->model->counts->token_count,
                 (double)(g_get_monotonic_time() - began_at) / G_USEC_PER_SEC);
        return;
    }
    error_prefix(&task.error, "the model \"%s\" could not be loaded, and its file is untouched",
                 slot->name);
    if (task.error.code != ERROR_CANCELLED)
        log_line(LEVEL_ERROR, "%s", task.error.message);
    slot_unload(slot, &task.error);
}

static void load_all(void *data)
{
    Startup *startup = data;
    Server *server = startup->server;
    turn_take(&server->turn);
    for (guint i = 0; i < startup->slots->len && !server->stopping; i++)
        load(startup, startup->slots->pdata[i]);
    compile_once(startup);
    turn_give(&server->turn);
}

static void on_loaded(void *data)
{
    g_autofree Startup *startup = data;
    Server *server = startup->server;
    for (guint i = 0; i < startup->slots->len; i++)
        slot_release(server->slots, startup->slots->pdata[i]);
    g_ptr_array_unref(startup->slots);
    if (device_is_lost(server->device))
        server_fail(server, &(Error){ERROR_DEVICE, "the device failed while loading the models"});
    if (!server->stopping)
        startup->loaded(server);
}

static gboolean collect_slot(void *name, void *slot, void *slots)
{
    (void)name;
    g_ptr_array_add(slots, slot);
    return FALSE;
}

void startup_load(Server *server, void (*loaded)(Server *server))
{
    Error error = {0};
    g_autoptr(GPtrArray) names = directory_models(server->directory, &error);
    if (!names) {
        server_fail(server, &error);
        return;
    }
    for (guint i = 0; i < names->len; i++)
        slot_acquire(server->slots, names->pdata[i],
                     directory_model_path(server->directory, names->pdata[i]));
    Startup *startup = g_new(Startup, 1);
    *startup = (Startup){.server = server, .loaded = loaded, .slots = g_ptr_array_new()};
    g_tree_foreach(server->slots, collect_slot, startup->slots);
    server_work(server, load_all, on_loaded, startup);
}
