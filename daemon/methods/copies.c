/* `copy` and `rename`. Each ends by moving a whole file to the new name, which the file system does
 * in one step: whenever lgd dies, that name has the old model or the new one. */
#include <inttypes.h>
#include <string.h>

#include "daemon/base/log.h"
#include "daemon/engine/call.h"
#include "daemon/engine/replay.h"
#include "daemon/store/sources.h"

static bool check_free(Call *call, NamedModel *target)
{
    return !named_model_status(target).exists || field_bool(call->params, "replace") ||
           task_fail(call->task, ERROR_CONFLICT,
                     "the model \"%s\" exists; --replace puts this one in its place", target->name);
}

static void fail_missing(Call *call, const char *name)
{
    if (model_is_default(name))
        task_fail(call->task, ERROR_NOT_READY, "the model \"%s\" is empty", name);
    else
        model_fail_unknown(name, &call->task->error);
}

static void pack_result(Call *call, NamedModel *target, const Model *model)
{
    g_autofree char *digest = g_strdup_printf("%016" PRIx64, model->counts->digest);
    pack_string(call->result, "model", target->name);
    pack_bool(call->result, "replaced", named_model_status(target).exists);
    pack_uint(call->result, "tokens", model->counts->token_count);
    pack_string(call->result, "digest", digest);
}

/* Moves the store and the model to the target, and takes both over, unless it fails. */
static bool move_to(Call *call, NamedModel *target, Store **store, Model **model)
{
    Error *error = &call->task->error;
    call->is_final = store_move(store, target->store, target->path, error);
    if (!call->is_final)
        return false;
    if (*store) {
        named_model_put(target, g_steal_pointer(model), g_steal_pointer(store));
    } else {
        g_clear_pointer(model, model_free);
        error_prefix(error, "the model \"%s\" needs a restart of lgd", target->name);
        named_model_unload(target, error);
    }
    return true;
}

/* A move has to empty both logs, which is better done while other models have the device. */
static void empty_logs_aside(Call *call, Store *store, Store *replaced)
{
    call_leave_device(call);
    if (store_checkpoint(store, &call->task->error) && replaced)
        store_checkpoint(replaced, &call->task->error);
    call_return_to_device(call, "checkpoint");
}

static Store *open_copy(Store *original, const char *path, Error *error)
{
    g_autoptr(Store) copy = store_snapshot(original, path, error) ? store_open(path, error) : NULL;
    return copy && store_renew_identity(copy, error) ? g_steal_pointer(&copy) : NULL;
}

static Store *store_of_original(Call *call, const char *name)
{
    if (strcmp(name, call->named->name) == 0)
        task_fail(call->task, ERROR_USAGE, "a model cannot be copied onto itself");
    if (!task_ok(call->task) || !frame_check_name(name, "a model's name", &call->task->error))
        return NULL;
    NamedModel *original = engine_acquire(call->engine, name);
    Store *store = named_model_store(original);
    call->task->error = named_model_status(original).error;
    engine_release(call->engine, original);
    if (!store)
        fail_missing(call, name);
    return store;
}

static void handle_copy(Call *call)
{
    NamedModel *named = call->named;
    const char *from = field_string(call->params, "original");
    g_autoptr(Store) original = store_of_original(call, from);
    if (!task_ok(call->task) || !check_free(call, named))
        return;
    g_autofree char *path = directory_scratch_path(call->engine->directory, "copy", named->name);
    call_leave_device(call);
    g_autoptr(Store) store = open_copy(original, path, &call->task->error);
    call_return_to_device(call, "copy");
    g_autoptr(Model) model = store ? replay_finish(call->task, replay_start(store)) : NULL;
    if (model)
        pack_result(call, named, model);
    if (model && call_commit_alone(call, store, (Commit){0}) &&
        move_to(call, named, &store, &model))
        log_line(LEVEL_INFO, "copied the model %s to %s", from, named->name);
    else
        store_remove(store, path, &(Error){0});
}

/* A rename's receipt is written before the file moves, and counts only once it is found under the
 * new name. So it has an id that no request can have. */
static char *receipt_id(const Call *call)
{
    return call->frame.id ? g_strconcat("\xff", call->frame.id, NULL) : NULL;
}

static void handle_rename(Call *call)
{
    NamedModel *named = call->named, *target = call->target;
    g_autofree char *id = receipt_id(call);
    if (call_answer_from_receipt(call, target->store, id)) {
        call->is_final = task_ok(call->task);
        return;
    }
    if (!named->store)
        fail_missing(call, named->name);
    if (!task_ok(call->task) || !check_free(call, target))
        return;
    pack_result(call, target, named->model);
    Receipt receipt = {id, call->frame.hash, call_answer(call)};
    g_autoptr(Store) store = store_ref(named->store);
    if (id && !store_commit(store, &(Commit){.receipt = &receipt}, &call->task->error))
        return;
    empty_logs_aside(call, store, target->store);
    if (!task_ok(call->task) || !move_to(call, target, &store, &named->model))
        return;
    named_model_unload(named, NULL);
    log_line(LEVEL_INFO, "renamed the model %s to %s", named->name, target->name);
}

const Handler copies_handlers[] = {
    {"copy", handle_copy, LANE_JOB, HANDLER_WITHOUT_MODEL},
    {"rename", handle_rename, LANE_CHANGE, HANDLER_WITHOUT_MODEL | HANDLER_HAS_TARGET},
    {0},
};
