#include "daemon/server/request.h"

#include <string.h>

#include "daemon/base/log.h"
#include "daemon/server/metrics.h"

static void wake_loop(void *server)
{
    uv_async_send(&((Server *)server)->news);
}

Request *request_new(Server *server)
{
    const Config *config = server->config;
    CallSettings settings = {.window = (uint32_t)config->window,
                             .grammars_kept = (uint32_t)config->grammars_kept,
                             .prune = config->prune,
                             .background_learning = config->background_learning};
    Request *request = g_new0(Request, 1);
    request->server = server;
    request->arrival = server->arrivals++;
    request->arrived_at = g_get_monotonic_time();
    request->call = call_new(server->engine, (Host){server, wake_loop}, settings);
    return request;
}

void request_free(Request *request)
{
    request->server->held_bytes -= request->held_bytes;
    g_bytes_unref(request->bytes);
    call_free(request->call);
    g_free(request);
}

/* The parameters that say what a change is about. */
static bool is_subject(const Field *field)
{
    return field->required ? field->type == FIELD_STRING || field->type == FIELD_STRINGS
                           : strcmp(field->name, "source") == 0;
}

char *request_describe(const Request *request)
{
    enum { MOST_SUBJECTS = 5 };
    const Call *call = request->call;
    GString *text = g_string_new(call->frame.method->name);
    for (const Field *field = call->frame.method->fields; field && field->name; field++) {
        const Value *value = is_subject(field) ? value_field(call->params, field->name) : NULL;
        if (value_string(value))
            g_string_append_printf(text, " \"%s\"", value_string(value));
        for (size_t i = 0; i < MIN(value_length(value), MOST_SUBJECTS); i++)
            g_string_append_printf(text, " \"%s\"", value_string(value_item(value, i)));
        if (value_length(value) > MOST_SUBJECTS)
            g_string_append_printf(text, " and %zu more", value_length(value) - MOST_SUBJECTS);
    }
    g_string_append_printf(text, " on %s, ", call->frame.model);
    if (call->is_background)
        g_string_append(text, "in the background");
    else
        g_string_append_printf(text, "by %s", call->client.name);
    return g_string_free(text, FALSE);
}

/* A client's own mistakes are its business; the daemon's troubles are the operator's too. */
static void log_outcome(const Call *call, double seconds)
{
    const Error *error = &call->task->error;
    bool is_ours = error->code == ERROR_STORE || error->code == ERROR_DEVICE ||
                   error->code == ERROR_MEMORY || error->code == ERROR_INTERNAL;
    bool is_known = call->frame.method && call->frame.model;
    log_line(is_ours ? LEVEL_WARNING : LEVEL_DEBUG, "%s on %s, %.3f s: %s",
             is_known ? call->frame.method->name : "a request",
             is_known ? call->frame.model : "no model", seconds,
             error->code == ERROR_NONE ? "ok" : error->message);
}

void request_reply(Request *request, GBytes *result)
{
    if (!request->exchange)
        return;
    const Call *call = request->call;
    g_autoptr(GBytes) reply =
        task_ok(call->task) ? frame_reply(result) : frame_error_reply(&call->task->error);
    exchange_reply(g_steal_pointer(&request->exchange), reply);

    double seconds = (double)(g_get_monotonic_time() - request->arrived_at) / G_USEC_PER_SEC;
    metrics_count_request(request->server->metrics, call->frame.method, call->task->error.code,
                          seconds);
    log_outcome(call, seconds);
}

void request_finish(Request *request)
{
    request_reply(request, task_ok(request->call->task) ? call_answer(request->call) : NULL);
    request_free(request);
}

void request_refuse(Request *request, ErrorCode code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    error_set_list(&request->call->task->error, code, format, arguments);
    va_end(arguments);
    request_finish(request);
}

bool request_refuse_if_busy(Request *request, size_t waiting, const char *kind)
{
    if (request->server->engine->stopping)
        request_refuse(request, ERROR_BUSY, "the daemon is stopping");
    else if (waiting >= request->server->config->max_queue)
        request_refuse(request, ERROR_BUSY, "%zu %s are waiting: try again", waiting, kind);
    else
        return false;
    return true;
}

typedef struct {
    uv_work_t handle;
    Server *server;
    void (*work)(void *data), (*done)(void *data);
    void *data;
} Work;

static void run_work(uv_work_t *handle)
{
    const Work *work = handle->data;
    work->work(work->data);
}

static void end_work(uv_work_t *handle, int status G_GNUC_UNUSED)
{
    g_autofree Work *work = handle->data;
    if (work->done)
        work->done(work->data);
    work->server->pool_work--;
}

void pool_run(Server *server, void (*work)(void *data), void (*done)(void *data), void *data)
{
    Work *item = g_new(Work, 1);
    *item = (Work){.handle.data = item, .server = server, .work = work, .done = done, .data = data};
    server->pool_work++;
    uv_queue_work(&server->loop, &item->handle, run_work, end_work);
}
