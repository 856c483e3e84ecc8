/* Runs one request on its lane's thread: finds its model, answers a repeated id from the store, and
 * calls the handler. */
#include <string.h>

#include "daemon/base/log.h"
#include "daemon/methods/coverage.h"
#include "daemon/server/jobs.h"
#include "proto/methods/validate.h"

static const Handler *const topics[] = {
    corpus_handlers, grammar_handlers, class_handlers,  similarity_handlers,
    word_handlers,   graph_handlers,   export_handlers, shard_handlers,
};

static bool is_named(const Request *request, const char *method)
{
    return strcmp(request->frame.method->name, method) == 0;
}

static void run_handler(Request *request)
{
    for (size_t topic = 0; topic < G_N_ELEMENTS(topics); topic++) {
        for (const Handler *handler = topics[topic]; handler->method; handler++) {
            if (is_named(request, handler->method)) {
                handler->run(&request->call);
                return;
            }
        }
    }
    task_fail(&request->task, ERROR_INTERNAL, "%s has no handler", request->frame.method->name);
}

/* Changes to a model run one after another, so a twin that was in flight has committed by now. */
static bool answer_from_receipt(Request *request)
{
    const Frame *frame = &request->frame;
    Store *store = request->slot->store;
    if (!request_changes(request) || !frame->id || !store)
        return false;
    g_autoptr(GBytes) stored =
        store_find_receipt(store, frame->id, frame->hash, &request->task.error);
    if (stored) {
        pack_bool(request->call.result, "repeated", true);
        g_autoptr(GBytes) mark = packer_finish(request->call.result);
        request->result = frame_extend(stored, mark);
    }
    return stored || !task_ok(&request->task);
}

/* Background learning repeats the model's last `learn`. */
static void adopt_last_settings(Request *request)
{
    GBytes *settings = request->slot->model->grammar->settings;
    Error *error = &request->task.error;
    g_autoptr(Message) given = settings ? message_decode(settings, SIZE_MAX, error) : NULL;
    request->frame.params =
        params_validate(request->frame.method->fields, given ? message_root(given) : NULL, error);
    request->call.params = request->frame.params ? message_root(request->frame.params) : NULL;
}

static void run_on_model(Request *request)
{
    Slot *slot = request->slot;
    Task *task = &request->task;
    bool is_unknown = !slot->store && !model_is_default(slot->name);
    if (is_unknown && !request_changes(request)) {
        model_fail_unknown(slot->name, &task->error);
        return;
    }
    if (!slot->model)
        slot->model = model_new(task, request->window);
    if (task_ok(task) && !request->frame.params)
        adopt_last_settings(request);
    if (!task_ok(task))
        return;

    request->call.model = slot->model;
    request->call.batch = request->batch;
    run_handler(request);
    if (!request_changes(request))
        note_partial_text(&request->call, request->frame.method->name);
    task_finish(task);
    if (is_unknown && !slot->store && task->error.code == ERROR_NOT_READY) {
        task->error = (Error){0};
        model_fail_unknown(slot->name, &task->error);
    }
}

/* What is in the journal has counted, even if the model in memory did not take it. */
static void settle_failure_after_commit(Request *request)
{
    Error error = request->task.error;
    if (error.code == ERROR_NONE || !request->is_final)
        return;
    request->task.error = (Error){0};
    if (request->has_entry)
        error_prefix(&error, "the model \"%s\" needs a restart of lgd", request->slot->name);
    log_line(LEVEL_ERROR, "%s", error.message);
    if (request->has_entry) {
        call_sync_before_reply(&request->call);
        slot_unload(request->slot, &error);
    }
}

static void run_in_turn(Request *request)
{
    Slot *slot = request->slot;
    bool had_model = slot->model != NULL;
    if (is_named(request, "drop")) {
        serve_drop(request);
    } else if (slot->error.code != ERROR_NONE) {
        request->task.error = slot->error;
    } else if (!answer_from_receipt(request)) {
        if (is_named(request, "create"))
            serve_create(request);
        else if (is_named(request, "restore"))
            serve_restore(request);
        else
            run_on_model(request);
        commit_finish(request);
        settle_failure_after_commit(request);
    }
    if (request_changes(request))
        call_sync_before_reply(&request->call);
    if (!slot->store && !had_model)
        g_clear_pointer(&slot->model, model_free);
    slot_publish(slot);
}

void call_run(Request *request)
{
    if (request->lane == LANE_DISK) {
        (is_named(request, "backup") ? serve_backup : serve_upload)(request);
        return;
    }
    request_split(request);
    if (!task_ok(&request->task))
        return;
    turn_take(&request->server->turn);
    if (request->job)
        job_begin(request->job);
    run_in_turn(request);
    turn_give(&request->server->turn);
}

void call_report(Call *call, GBytes *event)
{
    const Request *request = (Request *)call;
    if (request->job)
        job_report(request->job, event);
}

Store *call_store(Call *call)
{
    return ((Request *)call)->slot->store;
}

void call_sync_before_reply(Call *call)
{
    Request *request = (Request *)call;
    if (request->slot->store && !request->store_to_sync)
        request->store_to_sync = store_ref(request->slot->store);
}
