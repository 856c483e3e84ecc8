/* `create` and `drop`. */
#include "daemon/base/log.h"
#include "daemon/engine/call.h"

static void handle_create(Call *call)
{
    NamedModel *named = call->named;
    uint32_t asked = field_uint(call->params, "window");
    if (!named->store)
        named->model = model_new(call->task, asked ? asked : call->settings.window);
    if (!named->model)
        return;
    uint32_t window = named->model->counts->window;
    if (asked && asked != window)
        task_fail(call->task, ERROR_CONFLICT, "the model \"%s\" exists, with a window of %u",
                  named->name, window);
    call->model = named->model;
    pack_string(call->result, "model", named->name);
    pack_uint(call->result, "window", window);
    pack_bool(call->result, "created", !named->store);
}

static void handle_drop(Call *call)
{
    NamedModel *named = call->named;
    pack_string(call->result, "model", named->name);
    if (call_repeats_drop(call)) {
        pack_bool(call->result, "repeated", true);
        return;
    }
    if (!named_model_status(named).exists && !model_is_default(named->name)) {
        model_fail_unknown(named->name, &call->task->error);
        return;
    }
    if (!store_remove(named->store, named->path, &call->task->error))
        return;
    named_model_unload(named, NULL);
    log_line(LEVEL_INFO, "dropped the model %s", named->name);
    /* Dropping is how a full disk gets room, so it must not depend on a write. */
    Error error = {0};
    const char *id = call->frame.id;
    if (id && !drops_add(call->engine->drops, named->name, id, &error))
        log_line(LEVEL_WARNING, "a restart will forget the drop's id: %s", error.message);
}

const Handler lifecycle_handlers[] = {
    {"create", handle_create, LANE_CHANGE, HANDLER_WITHOUT_MODEL},
    {"drop", handle_drop, LANE_CHANGE, HANDLER_DROPS},
    {0},
};
