/* `create` and `drop`. */
#include "daemon/base/log.h"
#include "daemon/engine/call.h"

/* The model's rules with the settings that the request has, or NULL. */
static const TextRules *asked_rules(Call *call)
{
    const Model *model = call->model;
    const TextRules *asked = text_rules_with(model->rules, call->params, &call->task->error);
    if (!asked || model->counts->token_count == 0 || text_rules_equal(asked, model->rules))
        return asked;
    text_rules_unref(asked);
    g_autofree char *standing = text_rules_as_flags(model->rules);
    task_fail(call->task, ERROR_CONFLICT,
              "the model \"%s\" has text, which was split by `%s`, so its language and tokeniser "
              "settings cannot change: use a new model, with --model NAME",
              call->named->name, standing);
    return NULL;
}

static void commit_rules(Call *call, const TextRules *rules)
{
    g_autoptr(HeldTextRules) before = text_rules_ref(call->model->rules);
    model_set_rules(call->model, rules);
    if (!call_commit_entry(call, 0, NULL, ENTRY_FINAL))
        model_set_rules(call->model, before);
}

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
    g_autoptr(HeldTextRules) rules = task_ok(call->task) ? asked_rules(call) : NULL;
    if (!rules)
        return;
    text_rules_describe(rules, call->result);
    if (!text_rules_equal(rules, call->model->rules))
        commit_rules(call, rules);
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
    /* It waits for the disk, and for any backup or copy that is reading the file. */
    call_leave_device(call);
    bool is_removed = store_remove(named->store, named->path, &call->task->error);
    call_return_to_device(call, "remove");
    if (!is_removed)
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
