/* The list of jobs, and their numbers, which no later run of the daemon gives out again. */
#include "daemon/server/jobs.h"

#include <inttypes.h>
#include <string.h>

#include "daemon/base/log.h"
#include "daemon/server/metrics.h"

enum { ENDED_JOBS_KEPT = 1000, NUMBERS_AHEAD = 1000 };

struct Jobs {
    Server *server;
    GQueue all, queued; /* Job */
    Waits *waits;

    /* Numbers below the limit are reserved on the disk, ahead of need. */
    uint64_t next_number, number_limit;
    bool is_reserving;
    Error reserve_error, last_reserve_error; /* the pool's, and the loop's copy */
};

static void reserve_numbers(void *data)
{
    Jobs *jobs = data;
    jobs->reserve_error = (Error){0};
    directory_set_job_limit(jobs->server->directory, jobs->number_limit + NUMBERS_AHEAD,
                            &jobs->reserve_error);
}

static void on_reserved(void *data)
{
    Jobs *jobs = data;
    jobs->is_reserving = false;
    jobs->last_reserve_error = jobs->reserve_error;
    if (jobs->reserve_error.code == ERROR_NONE)
        jobs->number_limit += NUMBERS_AHEAD;
}

static uint64_t take_number(Jobs *jobs, Error *error)
{
    if (jobs->number_limit - jobs->next_number < NUMBERS_AHEAD / 2 && !jobs->is_reserving) {
        jobs->is_reserving = true;
        server_work(jobs->server, reserve_numbers, on_reserved, jobs);
    }
    if (jobs->next_number < jobs->number_limit)
        return jobs->next_number++;
    *error = jobs->last_reserve_error;
    error_set(error, ERROR_BUSY, "jobs come faster than the disk can number them: try again");
    return 0;
}

Jobs *jobs_new(Server *server)
{
    Jobs *jobs = g_new0(Jobs, 1);
    jobs->server = server;
    jobs->waits = waits_new(&server->loop);
    jobs->next_number = jobs->number_limit = directory_job_limit(server->directory);
    reserve_numbers(jobs);
    on_reserved(jobs);
    return jobs;
}

void jobs_close(Jobs *jobs)
{
    waits_close(jobs->waits);
}

static void job_free(void *data)
{
    Job *job = data;
    g_mutex_clear(&job->lock);
    g_ptr_array_unref(job->events);
    g_array_unref(job->stages);
    g_bytes_unref(job->result);
    g_free(job->model);
    g_free(job->id);
    g_free(job);
}

void jobs_free(Jobs *jobs)
{
    g_queue_clear_full(&jobs->all, job_free);
    g_free(jobs->waits);
    g_free(jobs);
}

static Job *job_new(Jobs *jobs, Request *request, uint64_t number)
{
    Job *job = g_new0(Job, 1);
    g_mutex_init(&job->lock);
    job->number = number;
    job->method = request->frame.method;
    job->model = g_strdup(request->frame.model);
    job->id = g_strdup(request->frame.id);
    memcpy(job->hash, request->frame.hash, sizeof job->hash);
    job->is_background = !request->exchange;
    job->wake = waits_wake(jobs->waits);
    job->request = request;
    job->events = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    job->stages = g_array_new(FALSE, FALSE, sizeof(Stage));
    return job;
}

/* A failed job may be tried again. One from before a restart finds its receipt when it runs. */
static const Job *find_twin(const Jobs *jobs, const Frame *frame)
{
    for (const GList *item = jobs->all.tail; item && frame->id; item = item->prev) {
        const Job *job = item->data;
        if (job->state != JOB_FAILED && g_strcmp0(job->id, frame->id) == 0 &&
            strcmp(job->model, frame->model) == 0)
            return job;
    }
    return NULL;
}

static void answer_as_twin(Request *request, const Job *twin)
{
    if (memcmp(twin->hash, request->frame.hash, sizeof twin->hash) != 0)
        task_fail(&request->task, ERROR_CONFLICT, "the id \"%s\" was used for another request",
                  twin->id);
    pack_uint(request->call.result, "job", twin->number);
    pack_bool(request->call.result, "repeated", true);
    request_finish(request);
}

void jobs_admit(Request *request)
{
    Server *server = request->server;
    Jobs *jobs = server->jobs;
    const Job *twin = server->stopping ? NULL : find_twin(jobs, &request->frame);
    if (twin) {
        answer_as_twin(request, twin);
        return;
    }
    if (request_refuse_if_busy(request, jobs->queued.length, "jobs"))
        return;
    uint64_t number = take_number(jobs, &request->task.error);
    if (number == 0) {
        request_finish(request);
        return;
    }
    request_bind(request);
    background_yield(server, request);
    request->lane = LANE_LONG;
    request->job = job_new(jobs, request, number);
    g_queue_push_tail(&jobs->all, request->job);
    g_queue_push_tail(&jobs->queued, request->job);
    if (request->exchange)
        pack_uint(request->call.result, "job", number);
    request_reply(request);
    lanes_advance(server);
}

Request *jobs_take(Jobs *jobs, bool (*may_start)(const Request *request))
{
    for (GList *item = jobs->queued.head; item; item = item->next) {
        Job *job = item->data;
        if (!may_start(job->request))
            continue;
        g_queue_delete_link(&jobs->queued, item);
        job->state = JOB_RUNNING;
        job->started_at = g_get_monotonic_time();
        job->request->slot->job = job;
        log_line(LEVEL_INFO, "job %" PRIu64 " started: %s on %s%s", job->number, job->method->name,
                 job->model, job->is_background ? ", in the background" : "");
        return job->request;
    }
    return NULL;
}

static void forget_old_jobs(Jobs *jobs, const Job *spared)
{
    for (GList *item = jobs->all.head, *next = NULL;
         item && jobs->all.length > jobs->queued.length + ENDED_JOBS_KEPT; item = next) {
        Job *job = item->data;
        next = item->next;
        if (!job->request && job != spared) {
            g_queue_delete_link(&jobs->all, item);
            job_free(job);
        }
    }
}

void job_end(Job *job)
{
    Request *request = g_steal_pointer(&job->request);
    Server *server = request->server;
    ErrorCode code = request->task.error.code;
    job->ended_at = g_get_monotonic_time();
    job->state = code == ERROR_NONE        ? JOB_DONE
                 : code == ERROR_CANCELLED ? JOB_CANCELLED
                                           : JOB_FAILED;
    job->error = request->task.error;
    job->result = g_steal_pointer(&request->result);
    log_line(job->state == JOB_FAILED ? LEVEL_WARNING : LEVEL_INFO, "job %" PRIu64 " %s%s%s",
             job->number, job_state_name(job->state), job->state == JOB_FAILED ? ": " : "",
             job->state == JOB_FAILED ? job->error.message : "");
    metrics_count_job(server->metrics, job_state_name(job->state));

    if (request->slot->job == job)
        request->slot->job = NULL;
    if (job->is_background)
        background_note_end(request->slot, job->state == JOB_DONE, job->yielded);
    request_free(request);
    waits_answer(server->jobs->waits);
    forget_old_jobs(server->jobs, job);
}

void job_cancel(Job *job)
{
    job->cancelled = true;
    if (job->state != JOB_QUEUED)
        return;
    g_queue_remove(&job->request->server->jobs->queued, job);
    task_fail(&job->request->task, ERROR_CANCELLED, "the job was cancelled");
    job_end(job);
}

void jobs_cancel_all(Server *server, const Slot *slot)
{
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    for (const GList *item = server->jobs->all.head; item; item = item->next) {
        Job *job = item->data;
        if (slot && strcmp(job->model, slot->name) != 0)
            continue;
        /* The ids of a dropped model are free again. */
        g_clear_pointer(&job->id, g_free);
        if (job->request)
            g_ptr_array_add(chosen, job);
    }
    for (guint i = 0; i < chosen->len; i++)
        job_cancel(chosen->pdata[i]);
}

const GQueue *jobs_all(const Jobs *jobs)
{
    return &jobs->all;
}

unsigned jobs_queued(const Jobs *jobs)
{
    return jobs->queued.length;
}

Waits *jobs_waits(const Jobs *jobs)
{
    return jobs->waits;
}

Job *jobs_find(const Jobs *jobs, uint64_t number, Error *error)
{
    for (const GList *item = jobs->all.tail; item; item = item->prev)
        if (((Job *)item->data)->number == number)
            return item->data;
    error_set(error, ERROR_UNKNOWN_NAME,
              "there is no job %" PRIu64 "; a daemon knows the last %d since its start", number,
              ENDED_JOBS_KEPT);
    return NULL;
}
