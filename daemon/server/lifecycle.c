/* `create` and `drop`. They run on the short lane, with the turn. */
#include <string.h>

#include "daemon/base/log.h"
#include "daemon/server/request.h"

enum { DROPS_KEPT = 1024 };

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

void serve_drop(Request *request)
{
    Slot *slot = request->slot;
    GQueue *drops = &request->server->drops;
    g_autofree char *key =
        request->frame.id ? g_strconcat(slot->name, " ", request->frame.id, NULL) : NULL;
    pack_string(request->call.result, "model", slot->name);
    if (key && g_queue_find_custom(drops, key, (GCompareFunc)strcmp)) {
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
    if (key)
        g_queue_push_tail(drops, g_steal_pointer(&key));
    if (drops->length > DROPS_KEPT)
        g_free(g_queue_pop_head(drops));
}
