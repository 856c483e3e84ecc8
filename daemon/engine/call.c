/* Runs one call: takes the locks, answers a repeated id from the store, finds the model and calls
 * the handler. A call holds its models' locks, in the order of their names, and then the device's.
 */
#include "daemon/engine/call.h"

#include <string.h>

#include "daemon/base/log.h"
#include "daemon/text/text.h"
#include "proto/methods/validate.h"

Call *call_new(Engine *engine, Host host, CallSettings settings)
{
    Call *call = g_new0(Call, 1);
    call->engine = engine;
    call->host = host;
    call->settings = settings;
    call->own_task = (Task){.device = engine->device, .context = call};
    call->task = &call->own_task;
    call->result = packer_new();
    return call;
}

void call_bind(Call *call, const Handler *handler)
{
    call->handler = handler;
    call->params = call->frame.params ? message_root(call->frame.params) : NULL;
    call->named = engine_acquire(call->engine, call->frame.model);
    if (!call_has(call, HANDLER_HAS_TARGET))
        return;
    const char *target = field_string(call->params, "to");
    if (strcmp(target, call->named->name) == 0)
        task_fail(call->task, ERROR_USAGE, "the model is called \"%s\" already", target);
    else if (frame_check_name(target, "a model's name", &call->task->error))
        call->target = engine_acquire(call->engine, target);
}

void call_free(Call *call)
{
    store_unref(call->store_to_sync);
    if (call->named)
        engine_release(call->engine, call->named);
    if (call->target)
        engine_release(call->engine, call->target);
    g_clear_pointer(&call->batch, batch_free);
    text_rules_unref(call->split_by);
    g_clear_pointer(&call->notes, g_ptr_array_unref);
    packer_free(call->result);
    g_bytes_unref(call->entry);
    g_bytes_unref(call->answer);
    frame_clear(&call->frame);
    g_free(call);
}

static void split_text(Call *call, const TextRules *rules)
{
    text_rules_unref(call->split_by);
    call->split_by = text_rules_ref(rules);
    batch_free(call->batch);
    g_clear_pointer(&call->entry, g_bytes_unref);
    call->batch = text_split_request(rules, call->params, &call->task->error);
    if (call->batch && call_changes(call))
        call->entry = batch_encode(call->batch);
}

void call_split(Call *call)
{
    if (!task_ok(call->task) || !call->frame.method->takes_text || call->batch)
        return;
    g_autoptr(HeldTextRules) rules = named_model_rules(call->named);
    split_text(call, rules);
}

bool call_repeats_drop(const Call *call)
{
    const Frame *frame = &call->frame;
    return frame->id && drops_contain(call->engine->drops, frame->model, frame->id);
}

void call_note(Call *call, const char *note)
{
    if (!call->notes)
        call->notes = g_ptr_array_new_with_free_func(g_free);
    if (note)
        g_ptr_array_add(call->notes, g_strdup(note));
}

GBytes *call_answer(Call *call)
{
    if (call->answer)
        return call->answer;
    if (call->notes) {
        pack_array(call->result, "notes");
        for (guint i = 0; i < call->notes->len; i++)
            pack_string(call->result, NULL, call->notes->pdata[i]);
        pack_end(call->result);
    }
    g_autoptr(GBytes) result = packer_finish(call->result);
    packer_free(call->result);
    call->result = packer_new();
    call->answer =
        call->progress ? progress_add_timings(call->progress, result) : g_bytes_ref(result);
    return call->answer;
}

static void tell_host(const Call *call)
{
    if (call->host.on_news)
        call->host.on_news(call->host.context);
}

void call_report(Call *call, GBytes *event)
{
    if (!call->progress)
        return;
    progress_add_event(call->progress, event);
    tell_host(call);
}

void call_sync_before_reply(Call *call)
{
    if (call->named->store && !call->store_to_sync)
        call->store_to_sync = store_ref(call->named->store);
}

static void take_locks(Call *call)
{
    NamedModel *named = call->named, *target = call->target;
    bool is_target_first = target && strcmp(target->name, named->name) < 0;
    fair_lock_take(is_target_first ? &target->lock : &named->lock);
    if (target)
        fair_lock_take(is_target_first ? &named->lock : &target->lock);
    fair_lock_take(&call->engine->device_lock);
    if (call->progress)
        progress_resume(call->progress);
}

static void give_locks(Call *call)
{
    fair_lock_give(&call->engine->device_lock);
    if (call->target)
        fair_lock_give(&call->target->lock);
    fair_lock_give(&call->named->lock);
}

void call_leave_device(Call *call)
{
    if (!call->progress)
        return;
    progress_charge(call->progress, NULL);
    give_locks(call);
}

void call_return_to_device(Call *call, const char *stage)
{
    if (!call->progress)
        return;
    progress_charge(call->progress, stage);
    take_locks(call);
}

static void on_step(Task *task, const char *stage, uint64_t done, uint64_t total)
{
    Call *call = task->context;
    progress_step(call->progress, stage, done, total);
    give_locks(call);
    take_locks(call);
    if (device_is_lost(task->device))
        task_fail(task, ERROR_DEVICE, "the device was lost during another request");
    else if (call->cancelled && !call->is_final)
        task_fail(task, ERROR_CANCELLED, "the job was cancelled");
}

static void on_aside(Task *task, const char *stage, void (*work)(void *data), void *data)
{
    call_leave_device(task->context);
    work(data);
    call_return_to_device(task->context, stage);
}

/* Changes to a model run one after another, so a twin that was in flight has committed by now. */
static bool answer_from_receipt(Call *call)
{
    const Frame *frame = &call->frame;
    Store *store = call->named->store;
    if (!call_changes(call) || !frame->id || !store)
        return false;
    g_autoptr(GBytes) stored =
        store_find_receipt(store, frame->id, frame->hash, &call->task->error);
    if (stored) {
        g_autoptr(Packer) packer = packer_new();
        pack_bool(packer, "repeated", true);
        g_autoptr(GBytes) mark = packer_finish(packer);
        call->answer = frame_extend(stored, mark);
    }
    return stored || !task_ok(call->task);
}

/* Background learning repeats the model's last `learn`. */
static void adopt_last_settings(Call *call)
{
    GBytes *settings = call->named->model->grammar->settings;
    Error *error = &call->task->error;
    g_autoptr(Message) given = settings ? message_decode(settings, SIZE_MAX, error) : NULL;
    call->frame.params =
        params_validate(call->frame.method->fields, given ? message_root(given) : NULL, error);
    call->params = call->frame.params ? message_root(call->frame.params) : NULL;
}

static void run_on_model(Call *call)
{
    NamedModel *named = call->named;
    Task *task = call->task;
    bool is_unknown = !named->store && !model_is_default(named->name);
    if (is_unknown && !call_changes(call)) {
        model_fail_unknown(named->name, &task->error);
        return;
    }
    if (!named->model)
        named->model = model_new(task, call->settings.window);
    if (task_ok(task) && call->is_background)
        adopt_last_settings(call);
    /* While the call waited, the model may have been loaded, replaced or given other rules. */
    if (task_ok(task) && call->batch && !text_rules_equal(call->split_by, named->model->rules))
        split_text(call, named->model->rules);
    if (!task_ok(task))
        return;

    call->model = named->model;
    call->grammar = call->model->grammar;
    call->handler->run(call);
    call_note_coverage(call, call->handler->flags);
    task_finish(task);
    if (is_unknown && !named->store && task->error.code == ERROR_NOT_READY) {
        task->error = (Error){0};
        model_fail_unknown(named->name, &task->error);
    }
}

/* What is in the journal has counted, even if the model in memory did not take it. */
static void settle_failure_after_commit(Call *call)
{
    Error error = call->task->error;
    if (error.code == ERROR_NONE || !call->is_final)
        return;
    call->task->error = (Error){0};
    if (call->has_entry)
        error_prefix(&error, "the model \"%s\" needs a restart of lgd", call->named->name);
    log_line(LEVEL_ERROR, "%s", error.message);
    if (call->has_entry) {
        call_sync_before_reply(call);
        named_model_unload(call->named, &error);
    }
}

static void run_with_locks(Call *call)
{
    NamedModel *named = call->named;
    bool had_model = named->model != NULL;
    if (call_has(call, HANDLER_DROPS)) {
        call->handler->run(call);
    } else if (named->error.code != ERROR_NONE) {
        call->task->error = named->error;
    } else if (!answer_from_receipt(call)) {
        (call_has(call, HANDLER_WITHOUT_MODEL) ? call->handler->run : run_on_model)(call);
        call_commit_rest(call);
        settle_failure_after_commit(call);
    }
    if (call_changes(call))
        call_sync_before_reply(call);
    if (!named->store && !had_model)
        g_clear_pointer(&named->model, model_free);
    named_model_publish(named);
    if (call->target)
        named_model_publish(call->target);
}

void call_run(Call *call)
{
    if (call->handler->lane == LANE_LOOP || call->handler->lane == LANE_DISK) {
        call->is_postponed = false;
        call->handler->run(call);
        return;
    }
    call_split(call);
    if (!task_ok(call->task))
        return;
    if (call->progress) {
        call->task->on_step = on_step;
        call->task->on_aside = on_aside;
    }
    take_locks(call);
    run_with_locks(call);
    if (task_ok(call->task))
        call_answer(call);
    give_locks(call);
}
