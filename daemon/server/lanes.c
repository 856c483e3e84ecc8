#include "daemon/server/lanes.h"

#include "daemon/base/log.h"
#include "daemon/engine/gathering.h"
#include "daemon/server/syncs.h"

/* After giving way so often, a background job runs to its end, so that it does not starve. */
enum { MOST_WAYS_GIVEN = 3 };
/* While one has the device, the other splits its texts or packs its replies. */
enum { GATHERINGS_A_MODEL = 2 };

static const struct {
    const char *requests;
    unsigned threads, threads_a_model;
} lane_rules[LANE_COUNT] = {
    [LANE_DISK] = {"pages", 4, 1},
    [LANE_QUERY] = {"queries", 24, 8},
    [LANE_HEAVY] = {"heavy queries", 8, 2},
    [LANE_CHANGE] = {"changes", 8, 1},
    [LANE_JOB] = {"jobs", 4, 1},
};

struct Lanes {
    Server *server;
    GHashTable *queues; /* NamedModel -> ModelQueue, while the model exists or has requests */
    GQueue busy;        /* those with requests, the one that was served longest ago first */
    unsigned unfinished[LANE_COUNT], running[LANE_COUNT];
    unsigned jobs_to_run_alone; /* no other job starts before them */
    int64_t ended_at;
};

Lanes *lanes_new(Server *server)
{
    Lanes *lanes = g_new0(Lanes, 1);
    lanes->server = server;
    lanes->queues = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    return lanes;
}

void lanes_free(Lanes *lanes)
{
    g_hash_table_unref(lanes->queues);
    g_free(lanes);
}

unsigned lanes_threads(void)
{
    unsigned threads = 0;
    for (Lane lane = 0; lane < LANE_COUNT; lane++)
        threads += lane_rules[lane].threads;
    return threads;
}

unsigned lanes_unfinished(const Lanes *lanes, Lane lane)
{
    return lanes->unfinished[lane];
}

unsigned lanes_running(const Lanes *lanes, Lane lane)
{
    return lanes->running[lane];
}

int64_t lanes_idle_since(const Lanes *lanes)
{
    return lanes->busy.length > 0 ? 0 : lanes->ended_at;
}

ModelQueue *lanes_queue(Lanes *lanes, NamedModel *named)
{
    ModelQueue *queue = g_hash_table_lookup(lanes->queues, named);
    if (!queue) {
        queue = g_new0(ModelQueue, 1);
        queue->named = engine_acquire(lanes->server->engine, named->name);
        queue->changed_at = g_get_monotonic_time();
        g_hash_table_insert(lanes->queues, named, queue);
    }
    return queue;
}

static Lane lane_of(const Request *request)
{
    return request->call->handler->lane;
}

static bool is_writer(const Request *request)
{
    return lane_of(request) == LANE_CHANGE || lane_of(request) == LANE_JOB;
}

static bool passes_jobs(const Request *writer)
{
    return call_has(writer->call, HANDLER_ADDS_TEXT) && writer->waits_for == 0;
}

static bool lets_text_pass(const Request *writer)
{
    return call_has(writer->call, HANDLER_ON_SNAPSHOT) &&
           !(writer->runs_alone && writer->stage == REQUEST_RUNNING);
}

static bool is_empty(const ModelQueue *queue)
{
    return queue->readers.length + queue->writers.length == 0;
}

static void join(Lanes *lanes, NamedModel *named, Request *request)
{
    ModelQueue *queue = lanes_queue(lanes, named);
    if (is_empty(queue))
        g_queue_push_tail(&lanes->busy, queue);
    g_queue_push_tail(is_writer(request) ? &queue->writers : &queue->readers, request);
    queue->unfinished[lane_of(request)]++;
    queue->held_bytes += request->held_bytes;
    queue->is_learning |= request->call->is_background;
}

static void leave(Lanes *lanes, NamedModel *named, Request *request)
{
    ModelQueue *queue = lanes_queue(lanes, named);
    g_queue_remove(is_writer(request) ? &queue->writers : &queue->readers, request);
    queue->unfinished[lane_of(request)]--;
    queue->held_bytes -= request->held_bytes;
    if (!is_empty(queue))
        return;
    g_queue_remove(&lanes->busy, queue);
    if (!named_model_status(named).exists) {
        g_hash_table_remove(lanes->queues, named);
        engine_release(lanes->server->engine, named);
    }
}

/* What a writer's end means for background learning. */
static void note_writer(ModelQueue *queue, const Request *request)
{
    const Call *call = request->call;
    if (call->is_background) {
        bool gave_way = request->job && request->job->gave_way && !task_ok(call->task);
        queue->is_learning = false;
        queue->due_since = 0;
        queue->ways_given = gave_way ? queue->ways_given + 1 : 0;
        queue->holds_learning = !task_ok(call->task) && !gave_way;
    } else if (lane_of(request) == LANE_CHANGE) {
        queue->changed_at = g_get_monotonic_time();
        queue->holds_learning = false;
    }
}

/* A stream of text gets one line, until its client or its source changes. */
static void log_change(ModelQueue *queue, const Request *request)
{
    if (lane_of(request) != LANE_CHANGE || !task_ok(request->call->task))
        return;
    g_autofree char *line = request_describe(request);
    guint text = call_has(request->call, HANDLER_ADDS_TEXT) ? g_str_hash(line) : 0;
    if (text == 0 || text != queue->logged_text)
        log_line(LEVEL_INFO, "%s", line);
    queue->logged_text = text;
}

static void conclude(Lanes *lanes, Request *request)
{
    Call *call = request->call;
    note_writer(lanes_queue(lanes, call->named), request);
    log_change(lanes_queue(lanes, call->named), request);
    lanes->jobs_to_run_alone -= request->runs_alone;
    leave(lanes, call->named, request);
    if (call->target)
        leave(lanes, call->target, request);
    lanes->unfinished[lane_of(request)]--;
    lanes->ended_at = g_get_monotonic_time();
    if (request->job)
        job_end(request->job);
    else if (call->store_to_sync)
        syncs_acknowledge(lanes->server->syncs, request);
    else
        request_finish(request);
}

static void advance(Lanes *lanes);

static void run(void *data)
{
    const Request *request = data;
    if (!request->gathered) {
        call_run(request->call);
        return;
    }
    g_autoptr(GPtrArray) calls = g_ptr_array_new();
    g_ptr_array_add(calls, request->call);
    for (guint i = 0; i < request->gathered->len; i++)
        g_ptr_array_add(calls, ((Request *)request->gathered->pdata[i])->call);
    calls_run_together(calls);
}

static void end_gathering(Lanes *lanes, Request *request)
{
    g_autoptr(GPtrArray) others = g_steal_pointer(&request->gathered);
    lanes_queue(lanes, request->call->named)->gatherings--;
    for (guint i = 0; i < others->len; i++)
        conclude(lanes, others->pdata[i]);
}

/* A background job gives way to a client that would have to wait for it. */
static void clear_way_for(ModelQueue *queue, const Request *writer)
{
    if (queue->ways_given >= MOST_WAYS_GIVEN)
        return;
    for (const GList *item = queue->writers.head; item->data != writer; item = item->next) {
        const Request *earlier = item->data;
        bool is_passed = passes_jobs(writer) && lets_text_pass(earlier);
        if (earlier->call->is_background && !earlier->call->cancelled && !is_passed) {
            earlier->job->gave_way = true;
            earlier->call->cancelled = true;
        }
    }
}

/* It keeps its place in its queue, for a second try. */
static void put_back(Lanes *lanes, Request *request)
{
    request->stage = REQUEST_PREPARED;
    if (request->job) {
        lanes->jobs_to_run_alone++;
        request->runs_alone = true;
        job_put_back(request->job);
        return;
    }
    request->waits_for = lanes->server->arrivals;
    clear_way_for(lanes_queue(lanes, request->call->named), request);
    log_line(LEVEL_INFO, "new text for %s lacked memory beside other work, and waits for its end",
             request->call->named->name);
}

static void fail_for_stopping(Request *request)
{
    if (request->job)
        task_fail(request->call->task, ERROR_CANCELLED, "the job was cancelled");
    else
        task_fail(request->call->task, ERROR_BUSY, "the daemon is stopping");
}

static void on_run(void *data)
{
    Request *request = data;
    Server *server = request->server;
    Lanes *lanes = server->lanes;
    lanes->running[lane_of(request)]--;
    lanes_queue(lanes, request->call->named)->running[lane_of(request)]--;
    if (request->gathered)
        end_gathering(lanes, request);
    if (device_is_lost(server->engine->device) && server->failure.code == ERROR_NONE) {
        server->failure = request->call->task->error;
        error_set(&server->failure, ERROR_DEVICE, "an OpenCL call failed");
        error_prefix(&server->failure, "the device is lost; a restart brings every model back");
        uv_async_send(&server->news);
    }
    if (request->call->must_run_alone && !server->engine->stopping) {
        put_back(lanes, request);
    } else {
        if (request->call->must_run_alone)
            fail_for_stopping(request);
        conclude(lanes, request);
    }
    advance(lanes);
}

static bool has_thread(const Lanes *lanes, const ModelQueue *queue, Lane lane)
{
    return lanes->running[lane] < lane_rules[lane].threads &&
           queue->running[lane] < lane_rules[lane].threads_a_model;
}

/* A killed client can leave pieces waiting behind a job. Its next run must hear of them. */
static bool has_change_before(const ModelQueue *queue, const Request *reader)
{
    for (const GList *item = queue->writers.head; item; item = item->next) {
        const Request *writer = item->data;
        if (lane_of(writer) == LANE_CHANGE && writer->arrival < reader->arrival)
            return true;
    }
    return false;
}

static Request *next_reader(const Lanes *lanes, const ModelQueue *queue)
{
    for (const GList *item = queue->readers.head; item; item = item->next) {
        Request *reader = item->data;
        if (reader->may_gather && queue->gatherings == GATHERINGS_A_MODEL)
            continue;
        if (reader->stage != REQUEST_RUNNING && has_thread(lanes, queue, lane_of(reader)) &&
            !(call_has(reader->call, HANDLER_AFTER_CHANGES) && has_change_before(queue, reader)))
            return reader;
    }
    return NULL;
}

/* Whether a running request that came before `arrival` may hold memory that new text for `queue`
 * needs: any model's long work, or a snapshot of its own model. */
static bool holds_memory(const GQueue *requests, const ModelQueue *queue, uint64_t arrival)
{
    for (const GList *item = requests->head; item; item = item->next) {
        const Request *other = item->data;
        Lane lane = lane_of(other);
        if (other->stage == REQUEST_RUNNING && other->arrival < arrival &&
            (lane == LANE_JOB || lane == LANE_HEAVY ||
             (lane == LANE_QUERY && other->call->named == queue->named)))
            return true;
    }
    return false;
}

static bool awaits_memory(const Lanes *lanes, const ModelQueue *queue, const Request *writer)
{
    for (const GList *item = lanes->busy.head; item && writer->waits_for; item = item->next) {
        const ModelQueue *other = item->data;
        if (other != queue && writer->call->lacked_copy)
            continue;
        if (holds_memory(&other->readers, queue, writer->waits_for) ||
            holds_memory(&other->writers, queue, writer->waits_for))
            return true;
    }
    return false;
}

static bool may_start(Lanes *lanes, const ModelQueue *queue, const Request *writer)
{
    const Call *call = writer->call;
    if (writer->stage == REQUEST_RUNNING || call->named != queue->named ||
        !has_thread(lanes, queue, lane_of(writer)) || awaits_memory(lanes, queue, writer))
        return false;
    if (writer->job && lanes->jobs_to_run_alone > 0 &&
        (!writer->runs_alone || lanes->running[LANE_JOB] + queue->running[LANE_CHANGE] > 0))
        return false;
    return !call->target || g_queue_peek_head(&lanes_queue(lanes, call->target)->writers) == writer;
}

static Request *next_writer(Lanes *lanes, const ModelQueue *queue)
{
    GList *item = queue->writers.head;
    if (item && may_start(lanes, queue, item->data))
        return item->data;
    while (item && lets_text_pass(item->data))
        item = item->next;
    Request *writer = item ? item->data : NULL;
    return writer && passes_jobs(writer) && may_start(lanes, queue, writer) ? writer : NULL;
}

/* A running job is the first of its model's writers. */
static Request *running_job(const ModelQueue *queue)
{
    return queue->running[LANE_JOB] > 0 ? queue->writers.head->data : NULL;
}

static void note_company(const Lanes *lanes, Request *newcomer)
{
    for (const GList *item = lanes->busy.head; item; item = item->next) {
        Request *other = running_job(item->data);
        if (other)
            other->call->had_company = newcomer->call->had_company = true;
    }
}

/* The text may take the memory of the job that it passes, for a copy of what that job reads. */
static void note_company_of_text(const Lanes *lanes, const ModelQueue *queue, Request *text)
{
    text->call->had_company =
        lanes->running[LANE_JOB] + lanes->running[LANE_HEAVY] + queue->running[LANE_QUERY] > 0;
    if (running_job(queue))
        running_job(queue)->call->had_company = true;
}

static void gather(ModelQueue *queue, Request *request)
{
    queue->gatherings++;
    request->gathered = g_ptr_array_new();
    for (const GList *item = queue->readers.head; item; item = item->next) {
        Request *other = item->data;
        if (other->may_gather && other->stage != REQUEST_RUNNING && !other->call->cancelled &&
            calls_ask_alike(request->call, other->call)) {
            other->stage = REQUEST_RUNNING;
            g_ptr_array_add(request->gathered, other);
        }
    }
}

static void start(Lanes *lanes, ModelQueue *queue, Request *request)
{
    if (request->job) {
        note_company(lanes, request);
        job_start(request->job);
    } else if (call_has(request->call, HANDLER_ADDS_TEXT)) {
        note_company_of_text(lanes, queue, request);
    }
    request->stage = REQUEST_RUNNING;
    if (request->runs_alone)
        clear_way_for(queue, g_queue_peek_tail(&queue->writers));
    if (request->may_gather)
        gather(queue, request);
    lanes->running[lane_of(request)]++;
    queue->running[lane_of(request)]++;
    pool_run(lanes->server, run, on_run, request);
}

static void advance(Lanes *lanes)
{
    if (lanes->server->failure.code != ERROR_NONE)
        return;
    for (GList *item = lanes->busy.head; item;) {
        ModelQueue *queue = item->data;
        Request *request = next_writer(lanes, queue);
        if (!request && !(request = next_reader(lanes, queue))) {
            item = item->next;
            continue;
        }
        start(lanes, queue, request);
        g_queue_unlink(&lanes->busy, item);
        g_queue_push_tail_link(&lanes->busy, item);
        item = lanes->busy.head;
    }
}

static void cancel_job(Job *job)
{
    if (!job->request)
        return;
    job->request->call->cancelled = true;
    if (job->state != JOB_QUEUED)
        return;
    task_fail(job->request->call->task, ERROR_CANCELLED, "the job was cancelled");
    conclude(job->request->server->lanes, job->request);
}

void lanes_cancel_job(Job *job)
{
    Lanes *lanes = job->request ? job->request->server->lanes : NULL;
    cancel_job(job);
    if (lanes)
        advance(lanes);
}

static void cancel_jobs(Lanes *lanes, ModelQueue *queue)
{
    jobs_forget_ids(lanes->server->jobs, queue->named->name);
    g_autoptr(GList) writers = g_list_copy(queue->writers.head);
    for (const GList *item = writers; item; item = item->next)
        if (((Request *)item->data)->job)
            cancel_job(((Request *)item->data)->job);
}

static bool refuse_if_full(Lanes *lanes, Request *request)
{
    const Server *server = lanes->server;
    const NamedModel *named = request->call->named;
    const ModelQueue *queue = g_hash_table_lookup(lanes->queues, named);
    Lane lane = lane_of(request);
    /* A model may hold no more bytes than are still free, so some always are. */
    if (queue && queue->held_bytes > 0 && request->held_bytes > 0 &&
        queue->held_bytes + server->held_bytes > server->config->max_queue_bytes) {
        request_refuse(request, ERROR_BUSY, "%.1f MiB of requests are waiting: try again",
                       (double)queue->held_bytes / (1 << 20));
        return true;
    }
    size_t waiting = queue ? queue->unfinished[lane] - queue->running[lane] : 0;
    /* A slow disk holds changes back after their lane. */
    if (lane == LANE_CHANGE)
        waiting += (queue ? queue->running[lane] : 0) + syncs_waiting(server->syncs, named);
    return request_refuse_if_busy(request, waiting, lane_rules[lane].requests);
}

void lanes_admit(Request *request)
{
    Server *server = request->server;
    Lanes *lanes = server->lanes;
    Call *call = request->call;
    bool is_job = lane_of(request) == LANE_JOB;
    if ((is_job && jobs_answer_twin(server->jobs, request)) || refuse_if_full(lanes, request) ||
        (is_job && !jobs_add(server->jobs, request)))
        return;
    lanes->unfinished[lane_of(request)]++;
    request->may_gather = call_may_gather(call);
    join(lanes, call->named, request);
    if (call->target)
        join(lanes, call->target, request);
    if (is_writer(request))
        clear_way_for(lanes_queue(lanes, call->named), request);
    if (call->target)
        clear_way_for(lanes_queue(lanes, call->target), request);
    if (call_has(call, HANDLER_DROPS) && !call_repeats_drop(call))
        cancel_jobs(lanes, lanes_queue(lanes, call->named));
    advance(lanes);
}

void lanes_cancel_abandoned(Lanes *lanes)
{
    for (const GList *busy = lanes->busy.head; busy; busy = busy->next) {
        for (const GList *item = ((ModelQueue *)busy->data)->readers.head; item;
             item = item->next) {
            const Request *reader = item->data;
            if (exchange_is_abandoned(reader->exchange))
                reader->call->cancelled = true;
        }
    }
}

void lanes_stop(Lanes *lanes)
{
    g_autoptr(GPtrArray) requests = g_ptr_array_new();
    for (const GList *busy = lanes->busy.head; busy; busy = busy->next) {
        const ModelQueue *queue = busy->data;
        for (const GList *item = queue->readers.head; item; item = item->next)
            g_ptr_array_add(requests, item->data);
        for (const GList *item = queue->writers.head; item; item = item->next)
            if (((Request *)item->data)->call->named == queue->named)
                g_ptr_array_add(requests, item->data);
    }
    for (guint i = 0; i < requests->len; i++) {
        Request *request = requests->pdata[i];
        if (request->job) {
            cancel_job(request->job);
        } else if (request->stage != REQUEST_RUNNING) {
            fail_for_stopping(request);
            conclude(lanes, request);
        } else if (!is_writer(request)) {
            request->call->cancelled = true;
        }
    }
}
