#include "daemon/server/intake.h"

#include "daemon/methods/table.h"
#include "daemon/server/host_methods.h"
#include "daemon/server/lanes.h"
#include "daemon/server/waits.h"

enum { LARGE_BYTES = 32 << 10 };

static void decode(Request *request)
{
    Call *call = request->call;
    g_autoptr(GBytes) bytes = g_steal_pointer(&request->bytes);
    if (!frame_decode(&call->frame, bytes, &call->task->error))
        return;
    const Method *method = call->frame.method;
    const Handler *handler = handler_of(method, host_handlers);
    if (!handler) {
        task_fail(call->task, ERROR_INTERNAL, "%s has no handler", method->name);
        return;
    }
    call_bind(call, handler);
    if (call->client.is_read_only && (call_changes(call) || call_has(call, HANDLER_CONTROLS)))
        task_fail(call->task, ERROR_DENIED, "this address is read-only, and refuses %s",
                  method->name);
}

static bool keeps_its_place(const Request *request)
{
    return task_ok(request->call->task) && call_changes(request->call);
}

static void dispatch(Request *request)
{
    if (!task_ok(request->call->task))
        request_finish(request);
    else if (request->call->handler->lane == LANE_LOOP)
        waits_serve(request);
    else
        lanes_admit(request);
}

static void advance(Server *server);

static void prepare(void *data)
{
    Request *request = data;
    decode(request);
    call_split(request->call);
}

static void on_prepared(void *data)
{
    Request *request = data;
    Server *server = request->server;
    server->preparing--;
    request->stage = REQUEST_PREPARED;
    if (!keeps_its_place(request)) {
        g_queue_remove(&server->intake, request);
        dispatch(request);
    }
    advance(server);
}

static void advance(Server *server)
{
    Request *request = NULL;
    while ((request = g_queue_peek_head(&server->intake)) && request->stage == REQUEST_PREPARED)
        dispatch(g_queue_pop_head(&server->intake));

    /* The pool has more threads than this, so the lanes never wait for one. */
    unsigned threads = g_get_num_processors();
    for (GList *item = server->intake.head; item && server->preparing < threads;
         item = item->next) {
        request = item->data;
        if (request->stage != REQUEST_RAW)
            continue;
        request->stage = REQUEST_PREPARING;
        server->preparing++;
        pool_run(server, prepare, on_prepared, request);
    }
}

void intake_receive(void *context, Exchange *exchange, GBytes *bytes, bool read_only)
{
    Server *server = context;
    Request *request = request_new(server);
    request->exchange = exchange;
    request->bytes = bytes;
    Client *client = &request->call->client;
    client->is_read_only = read_only;
    exchange_name_client(exchange, client->name, sizeof client->name);

    size_t size = g_bytes_get_size(bytes);
    if (size < LARGE_BYTES || size > FRAME_MAX_BYTES) {
        decode(request);
        request->stage = REQUEST_PREPARED;
        if (!keeps_its_place(request)) {
            dispatch(request);
            return;
        }
    } else if (server->held_bytes > 0 &&
               server->held_bytes + size > server->config->max_queue_bytes) {
        request_refuse(request, ERROR_BUSY, "%.1f MiB of requests are waiting: try again",
                       (double)server->held_bytes / (1 << 20));
        return;
    } else {
        request->held_bytes = size;
        server->held_bytes += size;
    }
    if (request_refuse_if_busy(request, server->intake.length, "requests"))
        return;
    g_queue_push_tail(&server->intake, request);
    advance(server);
}
