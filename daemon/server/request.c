/* A request's beginning and end. */
#include "daemon/server/request.h"

#include "daemon/base/log.h"
#include "daemon/server/metrics.h"
#include "daemon/text/text.h"

Request *request_new(Server *server)
{
    Request *request = g_new0(Request, 1);
    request->server = server;
    request->arrival = server->arrivals++;
    request->arrived_at = g_get_monotonic_time();
    request->task = (Task){.device = server->device, .context = request};
    request->call = (Call){.task = &request->task, .result = packer_new()};
    return request;
}

void request_free(Request *request)
{
    request->server->held_bytes -= request->held_bytes;
    store_unref(request->store_to_sync);
    if (request->slot)
        slot_release(request->server->slots, request->slot);
    if (request->batch)
        batch_free(request->batch);
    packer_free(request->call.result);
    g_bytes_unref(request->call.entry);
    g_bytes_unref(request->bytes);
    g_bytes_unref(request->result);
    frame_clear(&request->frame);
    g_free(request);
}

void request_bind(Request *request)
{
    Server *server = request->server;
    const char *name = request->frame.model;
    request->slot =
        slot_acquire(server->slots, name, directory_model_path(server->directory, name));
    request->window = (uint32_t)server->config->window;
    request->call.prune = server->config->prune;
}

void request_split(Request *request)
{
    if (!task_ok(&request->task) || !request->frame.method->takes_text || request->batch)
        return;
    request->batch = text_split_request(message_root(request->frame.params), &request->task.error);
    if (request->batch && request_changes(request))
        request->call.entry = batch_encode(request->batch);
}

/* A client's own mistakes are its business; the daemon's troubles are the operator's too. */
static void log_outcome(const Request *request, double seconds)
{
    const Error *error = &request->task.error;
    bool is_ours = error->code == ERROR_STORE || error->code == ERROR_DEVICE ||
                   error->code == ERROR_MEMORY || error->code == ERROR_INTERNAL;
    bool is_known = request->frame.method && request->frame.model;
    log_line(is_ours ? LEVEL_WARNING : LEVEL_DEBUG, "%s on %s, %.3f s: %s",
             is_known ? request->frame.method->name : "a request",
             is_known ? request->frame.model : "no model", seconds,
             error->code == ERROR_NONE ? "ok" : error->message);
}

void request_reply(Request *request)
{
    if (!request->exchange)
        return;
    const Error *error = &request->task.error;
    g_autoptr(GBytes) reply = NULL;
    if (error->code != ERROR_NONE) {
        reply = frame_error_reply(error);
    } else if (request->result) {
        reply = frame_reply(request->result);
    } else {
        g_autoptr(GBytes) result = packer_finish(request->call.result);
        packer_free(request->call.result);
        request->call.result = packer_new();
        reply = frame_reply(result);
    }
    exchange_reply(g_steal_pointer(&request->exchange), reply);

    double seconds = (double)(g_get_monotonic_time() - request->arrived_at) / G_USEC_PER_SEC;
    metrics_count_request(request->server->metrics, request->frame.method, error->code, seconds);
    log_outcome(request, seconds);
}

void request_finish(Request *request)
{
    request_reply(request);
    request_free(request);
}

void request_refuse(Request *request, ErrorCode code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    error_set_list(&request->task.error, code, format, arguments);
    va_end(arguments);
    request_finish(request);
}

bool request_refuse_if_busy(Request *request, size_t waiting, const char *kind)
{
    if (request->server->stopping)
        request_refuse(request, ERROR_BUSY, "the daemon is stopping");
    else if (waiting >= request->server->config->max_queue)
        request_refuse(request, ERROR_BUSY, "%zu %s are waiting: try again", waiting, kind);
    else
        return false;
    return true;
}
