/* Runs one call: takes the locks, answers a repeated id from the store, finds the model and calls
 * the handler. A call holds its models' locks, in the order of their names, and then the device's.
 */
#include "daemon/engine/call.h"

#include <string.h>

#include "daemon/base/log.h"
#include "daemon/engine/background.h"
#include "daemon/engine/grammars.h"
#include "daemon/engine/replay.h"
#include "daemon/text/text.h"
#include "proto/methods/validate.h"

/* A query's reply has some 60 bytes for each sentence, however short that is. */
enum { MOST_QUERY_SENTENCES = 1 << 21 };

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
    if (call->late_answer.data)
        call->late_answer.free(call->late_answer.data);
    g_clear_pointer(&call->batch, batch_free);
    text_rules_unref(call->split_by);
    g_clear_pointer(&call->notes, g_ptr_array_unref);
    packer_free(call->result);
    g_free(call->spent_upload);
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
    call->batch = text_split_request(
        rules, call->params, call_changes(call) ? 0 : MOST_QUERY_SENTENCES, &call->task->error);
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

void call_publish(Call *call)
{
    named_model_publish(call->named);
    if (call->target)
        named_model_publish(call->target);
    if (call_changes(call) && !call_has(call, HANDLER_ADDS_TEXT))
        tell_host(call);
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
    fair_lock_take_as(is_target_first ? &target->lock : &named->lock,
                      call_has(call, HANDLER_SHARES_LOCK));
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

/* Whether others may use the call's model while it is away from the device. */
static bool shares_model(const Call *call)
{
    return !call->keeps_model && (call->progress || call_has(call, HANDLER_ON_SNAPSHOT));
}

static void step_out(Call *call)
{
    if (shares_model(call))
        give_locks(call);
    else
        fair_lock_give(&call->engine->device_lock);
}

static void step_in(Call *call)
{
    if (shares_model(call))
        take_locks(call);
    else
        fair_lock_take(&call->engine->device_lock);
}

void call_leave_device(Call *call)
{
    if (call->progress)
        progress_charge(call->progress, NULL);
    step_out(call);
}

void call_return_to_device(Call *call, const char *stage)
{
    if (call->progress)
        progress_charge(call->progress, stage);
    step_in(call);
}

static void fail_if_cancelled(Call *call)
{
    if (!call->cancelled || call->is_final)
        return;
    if (call->progress)
        task_fail(call->task, ERROR_CANCELLED, "the job was cancelled");
    else if (call->engine->stopping)
        task_fail(call->task, ERROR_BUSY, "the daemon is stopping");
    else
        task_fail(call->task, ERROR_CANCELLED, "the client has gone");
}

static void on_step(Task *task, const char *stage, uint64_t done, uint64_t total)
{
    Call *call = task->context;
    if (call->progress)
        progress_step(call->progress, stage, done, total);
    step_out(call);
    step_in(call);
    if (device_is_lost(task->device))
        task_fail(task, ERROR_DEVICE, "the device was lost during another request");
    if (call->progress && task_ok(task))
        task->error = call->named->error;
    fail_if_cancelled(call);
}

static void on_aside(Task *task, const char *stage, void (*work)(void *data), void *data)
{
    call_leave_device(task->context);
    work(data);
    call_return_to_device(task->context, stage);
}

bool call_answer_from_receipt(Call *call, Store *store, const char *id)
{
    g_autoptr(GBytes) stored =
        id && store ? store_find_receipt(store, id, call->frame.hash, &call->task->error) : NULL;
    if (stored) {
        g_autoptr(Packer) packer = packer_new();
        pack_bool(packer, "repeated", true);
        g_autoptr(GBytes) mark = packer_finish(packer);
        call->answer = frame_extend(stored, mark);
    }
    return stored || !task_ok(call->task);
}

/* Changes to a model run one after another, so a twin that was in flight has committed by now. */
static bool is_repeated(Call *call)
{
    return call_changes(call) && call_answer_from_receipt(call, call->named->store, call->frame.id);
}

/* Background learning repeats the model's last `learn`, but goes on from the classes that stand. */
static void adopt_last_settings(Call *call)
{
    ModelStatus status = named_model_status(call->named);
    if (background_state(&status, call->settings.background_learning) != LEARNING_ON)
        task_fail(call->task, ERROR_CANCELLED, "background learning is no longer on");
    GBytes *settings = call->named->model->grammar->settings;
    Error *error = &call->task->error;
    g_autoptr(Message) last = settings ? message_decode(settings, SIZE_MAX, error) : NULL;
    g_autoptr(Packer) packer = packer_new();
    for (const Field *field = call->frame.method->fields; last && field->name; field++) {
        const Value *value = value_field(message_root(last), field->name);
        if (value && strcmp(field->name, "fresh") != 0)
            pack_object(packer, field->name, value);
    }
    g_autoptr(GBytes) packed = packer_finish(packer);
    g_autoptr(Message) given = message_decode(packed, SIZE_MAX, error);
    message_free(call->frame.params);
    call->frame.params = params_validate(call->frame.method->fields, message_root(given), error);
    call->params = call->frame.params ? message_root(call->frame.params) : NULL;
}

static void run_handler(Call *call, Model *model)
{
    /* While the call waited, the model may have been loaded, replaced or given other rules. */
    if (task_ok(call->task) && call->batch && !text_rules_equal(call->split_by, model->rules))
        split_text(call, model->rules);
    if (!call_has(call, HANDLER_GRAMMAR_ALONE))
        model_needs_corpus(call->task, model, call->frame.method->name);
    if (!task_ok(call->task))
        return;
    call->model = model;
    call->task->account = model->account;
    call->handler->run(call);
    call_note_coverage(call, call->handler->flags);
    task_finish(call->task);
}

static void run_query(Call *call)
{
    NamedModel *named = call->named;
    Task *task = call->task;
    if (!named->store && !model_is_default(named->name)) {
        model_fail_unknown(named->name, &task->error);
        return;
    }
    g_autoptr(Model) empty = named->store ? NULL : model_new(task, call->settings.window);
    const Model *model = named->store ? named->model : empty;
    if (!model)
        return;
    const char *id = field_string(call->params, "grammar");
    g_autoptr(Grammar) grammar =
        id ? named_model_pin(task, named, model, id) : grammar_ref(model->grammar);
    if (!grammar)
        return;
    if (field_named(call->frame.method->fields, "grammar"))
        pack_grammar_id(call->result, "grammar", grammar->id);
    /* Without a link model, parsing reads the pairs. */
    bool with_pairs = !call_has(call, HANDLER_ON_SNAPSHOT) || call_has(call, HANDLER_READS_PAIRS) ||
                      !grammar->linker.model;
    g_autoptr(Model) snapshot = model_snapshot(model, grammar, with_pairs);
    run_handler(call, snapshot);
    call->model = NULL;
}

static void run_change(Call *call)
{
    NamedModel *named = call->named;
    Task *task = call->task;
    if (!named->model && !(named->model = model_new(task, call->settings.window)))
        return;
    if (call->is_background)
        adopt_last_settings(call);
    call->grammar_before = grammar_ref(named->model->grammar);
    run_handler(call, named->model);
    g_clear_pointer(&call->grammar_before, grammar_unref);
    /* A change that failed to commit has not used what it reserved. */
    if (named->model)
        g_clear_pointer(&named->model->counts->reserved, buffer_free);
    if (!named->store && !model_is_default(named->name) && task->error.code == ERROR_NOT_READY) {
        task->error = (Error){0};
        model_fail_unknown(named->name, &task->error);
    }
}

/* What is in the journal has counted, even if the model in memory did not take it: the driver may
 * refuse memory that it gave a moment before. The model is then out of service until it is
 * replayed, and stays allocated, since a job that runs beside this change still points to it. */
static void settle_failure_after_commit(Call *call)
{
    NamedModel *named = call->named;
    Error error = call->task->error;
    if (error.code == ERROR_NONE || !call->is_final)
        return;
    call->task->error = (Error){0};
    if (call->has_entry) {
        error_prefix(&error, "the model \"%s\" is loaded again at its next request", named->name);
        named->error = error;
    }
    log_line(LEVEL_ERROR, "%s", error.message);
}

static void replay_if_unsettled(Call *call)
{
    NamedModel *named = call->named;
    bool is_beside_job = named->job && !call->progress;
    if (named->error.code == ERROR_NONE || !named->store || is_beside_job)
        return;
    Task task = {.device = call->engine->device};
    g_clear_pointer(&named->model, model_free);
    named->model = replay_finish(&task, replay_start(named->store));
    named->error = (Error){0};
    if (named->model)
        return;
    error_prefix(&task.error, "the model \"%s\" needs a restart of lgd", named->name);
    log_line(LEVEL_ERROR, "%s", task.error.message);
    call_sync_before_reply(call);
    named_model_unload(named, &task.error);
}

static void run_with_locks(Call *call)
{
    NamedModel *named = call->named;
    if (!call_has(call, HANDLER_DROPS))
        replay_if_unsettled(call);
    if (call_has(call, HANDLER_DROPS)) {
        call->handler->run(call);
    } else if (named->error.code != ERROR_NONE) {
        call->task->error = named->error;
    } else if (!is_repeated(call)) {
        if (call_has(call, HANDLER_WITHOUT_MODEL))
            call->handler->run(call);
        else if (call_changes(call))
            run_change(call);
        else
            run_query(call);
        call_commit_rest(call);
        settle_failure_after_commit(call);
    }
    if (call_changes(call))
        call_sync_before_reply(call);
    if (call_changes(call) && !named->store)
        g_clear_pointer(&named->model, model_free);
    call_publish(call);
}

/* Other work may have held the memory that this call lacked. New text is also `busy` if it has no
 * room to copy the pairs that a snapshot reads. A wait for the copy does not use up the other. */
static bool prepare_second_try(Call *call)
{
    ErrorCode code = call->task->error.code;
    bool lacks_copy = code == ERROR_BUSY && call_has(call, HANDLER_ADDS_TEXT);
    bool waits_for_copy = lacks_copy && !call->lacked_copy && !call->has_entry;
    bool waits_for_memory = code == ERROR_MEMORY && call_gets_second_try(call);
    if (!waits_for_copy && !waits_for_memory)
        return false;
    call->task->error = (Error){0};
    call->lacked_copy = waits_for_copy;
    call->is_second_try |= waits_for_memory;
    /* The handler may have left part of the text out. */
    g_clear_pointer(&call->batch, batch_free);
    g_clear_pointer(&call->notes, g_ptr_array_unref);
    g_clear_pointer(&call->answer, g_bytes_unref);
    packer_free(call->result);
    call->result = packer_new();
    return true;
}

void call_run(Call *call)
{
    Lane lane = call->handler->lane;
    if (lane == LANE_LOOP || lane == LANE_DISK) {
        call->is_postponed = false;
        call->handler->run(call);
        return;
    }
    call->must_run_alone = false;
    fail_if_cancelled(call);
    call_split(call);
    if (!task_ok(call->task))
        return;
    if (lane != LANE_CHANGE) {
        call->task->on_step = on_step;
        call->task->on_aside = on_aside;
    }
    take_locks(call);
    run_with_locks(call);
    give_locks(call);
    call->must_run_alone = prepare_second_try(call);
    if (call->must_run_alone)
        return;
    if (call->spent_upload) {
        store_remove(NULL, call->spent_upload, &(Error){0});
        transfers_end(call->engine->transfers, call->spent_upload);
    }
    if (!task_ok(call->task))
        return;
    if (call->late_answer.data && !call->is_party)
        call->late_answer.pack(call->late_answer.data, call, 0);
    call_answer(call);
}
