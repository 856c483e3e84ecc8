#include "daemon/engine/engine.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "daemon/base/log.h"
#include "daemon/engine/compaction.h"
#include "daemon/engine/replay.h"
#include "proto/wire/counted.h"

static int compare_names(const void *first, const void *second, void *context G_GNUC_UNUSED)
{
    return strcmp(first, second);
}

Engine *engine_open(const char *state, Error *error)
{
    Directory *directory = directory_open(state, error);
    if (!directory)
        return NULL;
    g_autofree char *cache = g_build_filename(state, "cache", NULL);

    Engine *engine = g_new0(Engine, 1);
    engine->cache = device_prepare_cache(cache);
    g_mutex_init(&engine->table_lock);
    engine->directory = directory;
    engine->drops = drops_load(state);
    engine->transfers = transfers_new(NULL);
    engine->models = g_tree_new_full(compare_names, NULL, NULL, (GDestroyNotify)named_model_free);
    return engine;
}

bool engine_open_device(Engine *engine, const char *choice, uint64_t memory_budget, Error *error)
{
    engine->devices = device_list();
    engine->device =
        device_open_tested(engine->devices, choice, memory_budget, engine->cache, error);
    return engine->device != NULL;
}

void engine_close(Engine *engine)
{
    if (!engine)
        return;
    g_tree_destroy(engine->models);
    g_mutex_clear(&engine->table_lock);
    transfers_free(engine->transfers);
    drops_free(engine->drops);
    g_clear_pointer(&engine->devices, g_array_unref);
    device_close(engine->device);
    directory_close(engine->directory);
    g_free(engine->cache);
    g_free(engine);
}

NamedModel *engine_acquire(Engine *engine, const char *name)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&engine->table_lock);
    NamedModel *named = g_tree_lookup(engine->models, name);
    if (!named) {
        named = named_model_new(name, directory_model_path(engine->directory, name));
        g_tree_insert(engine->models, named->name, named);
    }
    named->users++;
    return named;
}

void engine_release(Engine *engine, NamedModel *named)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&engine->table_lock);
    if (--named->users == 0 && !named_model_status(named).exists)
        g_tree_remove(engine->models, named->name);
}

ModelList *engine_models(Engine *engine)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&engine->table_lock);
    ModelList *list =
        g_malloc0(sizeof *list + g_tree_nnodes(engine->models) * sizeof(NamedModel *));
    list->engine = engine;
    for (GTreeNode *node = g_tree_node_first(engine->models); node; node = g_tree_node_next(node)) {
        NamedModel *named = g_tree_node_value(node);
        if (named_model_status(named).exists) {
            named->users++;
            list->items[list->count++] = named;
        }
    }
    return list;
}

void model_list_free(ModelList *list)
{
    for (unsigned i = 0; i < list->count; i++)
        engine_release(list->engine, list->items[i]);
    g_free(list);
}

void engine_release_spares(Engine *engine)
{
    fair_lock_take(&engine->device_lock);
    device_release_spares(engine->device);
    fair_lock_give(&engine->device_lock);
}

void sync_or_exit(Store *store)
{
    Error error = {0};
    if (store_sync(store, &error))
        return;
    log_line(LEVEL_ERROR, "%s", error.message);
    _exit(EXIT_FAILURE);
}

static void stop_if_asked(Task *task, const char *stage, uint64_t done, uint64_t total)
{
    (void)stage, (void)done, (void)total;
    if (((const Engine *)task->context)->stopping)
        task_fail(task, ERROR_CANCELLED, "the daemon is stopping");
}

/* A CPU compiles each file when it is first needed, since it finishes the work only at launch. */
static void compile_once(Device *device, bool *is_compiled)
{
    if (!*is_compiled && device_info(device)->is_gpu)
        device_compile_all(device);
    *is_compiled = true;
}

static void load(Engine *engine, NamedModel *named, bool *is_compiled)
{
    int64_t began_at = g_get_monotonic_time();
    Task task = {.device = engine->device, .on_step = stop_if_asked, .context = engine};
    named->store = store_open(named->path, &task.error);
    /* Checksums cannot tell of rows that a damaged page has lost. */
    if (named->store && store_verify(named->store, &task.error)) {
        sync_or_exit(named->store);
        compact_journal(named->store);
        Replay *replay = replay_start(named->store);
        compile_once(engine->device, is_compiled);
        named->model = replay_finish(&task, replay);
    }
    if (named->model) {
        named_model_publish(named);
        log_line(LEVEL_INFO, "loaded the model %s: %s in %.2f s", named->name,
                 counted(named->model->counts->token_count, "token"),
                 (double)(g_get_monotonic_time() - began_at) / G_USEC_PER_SEC);
        return;
    }
    error_prefix(&task.error, "the model \"%s\" could not be loaded, and its file is untouched",
                 named->name);
    if (task.error.code != ERROR_CANCELLED)
        log_line(LEVEL_ERROR, "%s", task.error.message);
    named_model_unload(named, &task.error);
}

bool engine_load(Engine *engine, Error *error)
{
    g_autoptr(GPtrArray) names = directory_models(engine->directory, error);
    if (!names)
        return false;
    bool is_compiled = false;
    for (guint i = 0; i < names->len && !engine->stopping; i++) {
        NamedModel *named = engine_acquire(engine, names->pdata[i]);
        load(engine, named, &is_compiled);
        engine_release(engine, named);
    }
    compile_once(engine->device, &is_compiled);
    return !device_is_lost(engine->device) ||
           error_set(error, ERROR_DEVICE, "the device failed while loading the models");
}
