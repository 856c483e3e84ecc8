/* Decides what runs next. A model has one writer at a time: a job starts after the changes that
 * came before it, and a change waits while a job runs on its model. Queries wait for neither,
 * but for `pieces`. */
#include <string.h>

#include "daemon/server/jobs.h"
#include "daemon/server/journal.h"

enum { REST_MICROSECONDS = 2 * G_USEC_PER_SEC };

static bool is_named(const Request *request, const char *method)
{
    return strcmp(request->frame.method->name, method) == 0;
}

/* A slow disk holds changes back after their lane. */
static size_t unanswered_changes(const Server *server)
{
    const Request *running = server->running[LANE_SHORT];
    return server->changes.length + (running && request_changes(running)) +
           journal_waiting(server->journal);
}

void lanes_admit(Request *request)
{
    Server *server = request->server;
    bool is_transfer = is_named(request, "backup") || is_named(request, "upload");
    bool is_change = !is_transfer && request_changes(request);
    GQueue *queue = is_transfer ? &server->transfers
                    : is_change ? &server->changes
                                : &server->queries;
    size_t waiting = is_change ? unanswered_changes(server) : queue->length;
    if (request_refuse_if_busy(request, waiting, is_change ? "changes" : "queries"))
        return;

    request_bind(request);
    request->lane = is_transfer ? LANE_DISK : LANE_SHORT;
    g_queue_push_tail(queue, request);
    if (is_change) {
        request->slot->waiting_changes++;
        background_yield(server, request);
        if (is_named(request, "drop") && !drop_is_repeated(request))
            jobs_cancel_all(server, request->slot);
    }
    lanes_advance(server);
}

static void run(void *request)
{
    call_run(request);
}

static void on_run(void *data)
{
    Request *request = data;
    Server *server = request->server;
    server->running[request->lane] = NULL;
    server->idle_since = g_get_monotonic_time();
    if (request->lane == LANE_SHORT && request_changes(request)) {
        request->slot->waiting_changes--;
        request->slot->changed_at = g_get_monotonic_time();
        /* Background learning would only redo what was undone. */
        request->slot->learning_held = is_named(request, "undo");
    }
    Error error = request->task.error;
    if (request->job)
        job_end(request->job);
    else if (request->store_to_sync)
        journal_acknowledge(server->journal, request);
    else
        request_finish(request);

    if (device_is_lost(server->device)) {
        error_set(&error, ERROR_DEVICE, "an OpenCL call failed");
        error_prefix(&error, "the device is lost; a restart brings every model back");
        server_fail(server, &error);
    }
    lanes_advance(server);
}

static void start(Server *server, Request *request)
{
    if (!request)
        return;
    server->running[request->lane] = request;
    server_work(server, run, on_run, request);
}

static Request *take_first(GQueue *queue, bool (*must_wait)(const Request *))
{
    for (GList *item = queue->head; item; item = item->next) {
        Request *request = item->data;
        if (!must_wait(request)) {
            g_queue_delete_link(queue, item);
            return request;
        }
    }
    return NULL;
}

static bool awaits_job(const Request *change)
{
    return change->slot->job != NULL;
}

/* A killed client can leave pieces waiting behind a job. Its next run must hear of them. */
static bool awaits_pieces(const Request *query)
{
    if (!is_named(query, "pieces"))
        return false;
    const char *source = field_string(query->call.params, "source");
    for (const GList *item = query->server->changes.head; item; item = item->next) {
        const Request *change = item->data;
        if (change->arrival < query->arrival &&
            strcmp(change->frame.model, query->frame.model) == 0 &&
            g_strcmp0(field_string(change->call.params, "source"), source) == 0)
            return true;
    }
    return false;
}

/* Queries and changes alternate, so that a stream of one does not hold up the other. */
static Request *take_short(Server *server)
{
    Request *request = server->prefers_change ? take_first(&server->changes, awaits_job) : NULL;
    if (!request)
        request = take_first(&server->queries, awaits_pieces);
    if (!request)
        request = take_first(&server->changes, awaits_job);
    server->prefers_change = !request || !request_changes(request);
    return request;
}

static bool may_start(const Request *job)
{
    const Server *server = job->server;
    const Request *running = server->running[LANE_SHORT];
    if (running && running->slot == job->slot && request_changes(running))
        return false;
    for (const GList *item = server->changes.head; item; item = item->next) {
        const Request *change = item->data;
        if (change->slot == job->slot && change->arrival < job->arrival)
            return false;
    }
    return true;
}

void lanes_advance(Server *server)
{
    if (!server->running[LANE_LONG])
        start(server, jobs_take(server->jobs, may_start));
    if (!server->running[LANE_SHORT])
        start(server, take_short(server));
    if (!server->running[LANE_DISK])
        start(server, g_queue_pop_head(&server->transfers));
}

static void release_spares(void *data)
{
    Server *server = data;
    turn_take(&server->turn);
    device_release_spares(server->device);
    turn_give(&server->turn);
}

static void on_released(void *server)
{
    (void)server;
}

void lanes_tick(Server *server)
{
    if (!server->idle_since || server->running[LANE_SHORT] || server->running[LANE_LONG] ||
        g_get_monotonic_time() - server->idle_since < REST_MICROSECONDS)
        return;
    server->idle_since = 0;
    server_work(server, release_spares, on_released, server);
}

void lanes_refuse_waiting(Server *server)
{
    GQueue *queues[] = {&server->queries, &server->changes, &server->transfers};
    for (size_t i = 0; i < G_N_ELEMENTS(queues); i++)
        while (queues[i]->length > 0)
            request_refuse(g_queue_pop_head(queues[i]), ERROR_BUSY, "the daemon is stopping");
}
