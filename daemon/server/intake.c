/* The way in. Small requests are decoded on the loop. Large ones are decoded, split and encoded on
 * the pool, many at once; changes still leave here in the order in which they came. */
#include <string.h>

#include "daemon/server/jobs.h"

enum { LARGE_BYTES = 32 << 10 };

static void decode(Request *request)
{
    g_autoptr(GBytes) bytes = g_steal_pointer(&request->bytes);
    if (!frame_decode(&request->frame, bytes, &request->task.error))
        return;
    const char *method = request->frame.method->name;
    request->call.params = message_root(request->frame.params);
    if (request->read_only && (request_changes(request) || strcmp(method, "cancel") == 0))
        task_fail(&request->task, ERROR_DENIED, "this address is read-only, and refuses %s",
                  method);
}

static bool keeps_its_place(const Request *request)
{
    return task_ok(&request->task) && request_changes(request);
}

static void dispatch(Request *request)
{
    if (!task_ok(&request->task))
        request_finish(request);
    else if (request->frame.method->kind == METHOD_INSTANT)
        instant_serve(request);
    else if (request->frame.method->kind == METHOD_JOB)
        jobs_admit(request);
    else
        lanes_admit(request);
}

static void advance(Server *server);

static void prepare(void *request)
{
    decode(request);
    request_split(request);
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
        server_work(server, prepare, on_prepared, request);
    }
}

void intake_receive(void *context, Exchange *exchange, GBytes *bytes, bool read_only)
{
    Server *server = context;
    Request *request = request_new(server);
    request->exchange = exchange;
    request->bytes = bytes;
    request->read_only = read_only;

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
