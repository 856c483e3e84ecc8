/* `create` and `drop`. They run on the short lane, with the turn. */
#include "daemon/base/log.h"
#include "daemon/server/request.h"

void serve_create(Request *request)
{
    Slot *slot = request->slot;
    uint32_t asked = field_uint(request->call.params, "window");
    if (!slot->store)
        slot->model = model_new(&request->task, asked ? asked : request->window);
    if (!slot->model)
        return;
    uint32_t window = slot->model->counts->window;
    if (asked && asked != window)
        task_fail(&request->task, ERROR_CONFLICT, "the model \"%s\" exists, with a window of %u",
                  slot->name, window);
    request->call.model = slot->model;
    pack_string(request->call.result, "model", slot->name);
    pack_uint(request->call.result, "window", window);
    pack_bool(request->call.result, "created", !slot->store);
}

bool drop_is_repeated(const Request *request)
{
    const Frame *frame = &request->frame;
    return frame->id && drops_contain(request->server->drops, frame->model, frame->id);
}

void serve_drop(Request *request)
{
    Slot *slot = request->slot;
    pack_string(request->call.result, "model", slot->name);
    if (drop_is_repeated(request)) {
        pack_bool(request->call.result, "repeated", true);
        return;
    }
    if (!slot_view(slot).exists && !model_is_default(slot->name)) {
        model_fail_unknown(slot->name, &request->task.error);
        return;
    }
    if (!store_remove(slot->store, slot->path, &request->task.error))
        return;
    slot_unload(slot, NULL);
    log_line(LEVEL_INFO, "dropped the model %s", slot->name);
    /* Dropping is how a full disk gets room, so it must not depend on a write. */
    Error error = {0};
    const char *id = request->frame.id;
    if (id && !drops_add(request->server->drops, slot->name, id, &error))
        log_line(LEVEL_WARNING, "a restart will forget the drop's id: %s", error.message);
}
