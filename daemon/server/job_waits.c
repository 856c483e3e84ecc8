/* What clients see of jobs: `jobs`, `cancel`, and `wait`, whose requests are held here. */
#include "daemon/server/jobs.h"

struct Waits {
    GQueue requests;
    uv_async_t wake;
    uv_timer_t timer; /* for the earliest timeout */
};

const char *job_state_name(JobState state)
{
    static const char *const names[] = {"queued", "running", "done", "failed", "cancelled"};
    return names[state];
}

static void pack_job(Packer *packer, Job *job)
{
    int64_t until = job->request ? g_get_monotonic_time() : job->ended_at;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&job->lock);
    pack_uint(packer, "job", job->number);
    pack_string(packer, "model", job->model);
    pack_string(packer, "method", job->method->name);
    pack_string(packer, "state", job_state_name(job->state));
    pack_string(packer, "stage", job->stage);
    pack_uint(packer, "done", job->done);
    pack_uint(packer, "total", job->total);
    pack_double(packer, "seconds",
                job->started_at ? (double)(until - job->started_at) / G_USEC_PER_SEC : 0);
    pack_bool(packer, "background", job->is_background);
}

static Job *named_job(Request *request)
{
    return jobs_find(request->server->jobs, field_uint(request->call.params, "job"),
                     &request->task.error);
}

void serve_jobs(Request *request)
{
    Packer *result = request->call.result;
    pack_array(result, "jobs");
    for (const GList *item = jobs_all(request->server->jobs)->head; item; item = item->next) {
        pack_map(result, NULL);
        pack_job(result, item->data);
        pack_end(result);
    }
    request_finish(request);
}

void serve_cancel(Request *request)
{
    Job *job = named_job(request);
    if (job) {
        job->yielded = false;
        job_cancel(job);
        pack_job(request->call.result, job);
    }
    request_finish(request);
}

static int64_t deadline_of(const Request *request)
{
    return request->arrived_at + 1000 * field_int(request->call.params, "timeout_ms");
}

static bool has_news(Job *job, const Request *request)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&job->lock);
    return !job->request || job->events->len > field_uint(request->call.params, "events_from");
}

static void pack_news(Packer *result, Job *job, uint64_t events_from)
{
    pack_job(result, job);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&job->lock);
    pack_array(result, "events");
    for (uint64_t i = events_from; i < job->events->len; i++)
        pack_encoded(result, NULL, job->events->pdata[i]);
    pack_end(result);
    if (job->state == JOB_DONE)
        pack_encoded(result, "result", job->result);
    else if (!job->request)
        frame_pack_error(result, &job->error);
}

static bool answer_if_due(Request *request, int64_t now)
{
    Job *job = named_job(request);
    if (job && !has_news(job, request) && now < deadline_of(request))
        return false;
    /* A client whose job the shutdown cut short hears nothing, and so sends it again. */
    if (job && job->state == JOB_CANCELLED && request->server->stopping)
        return false;
    if (job)
        pack_news(request->call.result, job, field_uint(request->call.params, "events_from"));
    request_finish(request);
    return true;
}

static void on_timeout(uv_timer_t *timer)
{
    waits_answer(timer->data);
}

static void on_event(uv_async_t *wake)
{
    waits_answer(wake->data);
}

void waits_answer(Waits *waits)
{
    int64_t now = g_get_monotonic_time(), earliest = INT64_MAX;
    for (GList *item = waits->requests.head, *next = NULL; item; item = next) {
        next = item->next;
        if (answer_if_due(item->data, now))
            g_queue_delete_link(&waits->requests, item);
        else if (deadline_of(item->data) > now)
            earliest = MIN(earliest, deadline_of(item->data));
    }
    if (earliest < INT64_MAX)
        uv_timer_start(&waits->timer, on_timeout, (earliest - now) / 1000 + 1, 0);
}

void serve_wait(Request *request)
{
    Waits *waits = jobs_waits(request->server->jobs);
    if (answer_if_due(request, g_get_monotonic_time()) ||
        request_refuse_if_busy(request, waits->requests.length, "clients"))
        return;
    g_queue_push_tail(&waits->requests, request);
    waits_answer(waits);
}

Waits *waits_new(uv_loop_t *loop)
{
    Waits *waits = g_new0(Waits, 1);
    uv_async_init(loop, &waits->wake, on_event);
    uv_timer_init(loop, &waits->timer);
    waits->wake.data = waits->timer.data = waits;
    return waits;
}

uv_async_t *waits_wake(Waits *waits)
{
    return &waits->wake;
}

void waits_close(Waits *waits)
{
    while (waits->requests.length > 0)
        request_free(g_queue_pop_head(&waits->requests));
    uv_close((uv_handle_t *)&waits->wake, NULL);
    uv_close((uv_handle_t *)&waits->timer, NULL);
}
