#include "daemon/server/jobs.h"

#include <inttypes.h>
#include <string.h>

#include "daemon/base/log.h"
#include "daemon/server/metrics.h"

enum { ENDED_JOBS_KEPT = 1000, NUMBERS_AHEAD = 1000 };

struct Jobs {
    Server *server;
    GQueue all; /* Job */
    unsigned ended;

    /* Numbers below the limit are reserved on the disk, ahead of need. */
    uint64_t next_number, number_limit;
    bool is_reserving;
    Error reserve_error, last_reserve_error; /* the pool's, and the loop's copy */
};

static void reserve_numbers(void *data)
{
    Jobs *jobs = data;
    jobs->reserve_error = (Error){0};
    directory_set_job_limit(jobs->server->engine->directory, jobs->number_limit + NUMBERS_AHEAD,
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
        pool_run(jobs->server, reserve_numbers, on_reserved, jobs);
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
    jobs->next_number = jobs->number_limit = directory_job_limit(server->engine->directory);
    reserve_numbers(jobs);
    on_reserved(jobs);
    return jobs;
}

static void job_free(void *data)
{
    Job *job = data;
    progress_free(job->progress);
    g_bytes_unref(job->result);
    g_free(job->model);
    g_free(job->id);
    g_free(job);
}

void jobs_free(Jobs *jobs)
{
    g_queue_clear_full(&jobs->all, job_free);
    g_free(jobs);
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

static void reply_with_number(Request *request, const Job *job, bool is_repeated)
{
    g_autoptr(Packer) packer = packer_new();
    pack_uint(packer, "job", job->number);
    if (is_repeated)
        pack_bool(packer, "repeated", true);
    g_autoptr(GBytes) result = packer_finish(packer);
    request_reply(request, result);
}

bool jobs_answer_twin(Jobs *jobs, Request *request)
{
    Call *call = request->call;
    const Job *twin = call->engine->stopping ? NULL : find_twin(jobs, &call->frame);
    if (!twin)
        return false;
    if (memcmp(twin->hash, call->frame.hash, sizeof twin->hash) != 0)
        task_fail(call->task, ERROR_CONFLICT, "the id \"%s\" was used for another request",
                  twin->id);
    reply_with_number(request, twin, true);
    request_free(request);
    return true;
}

bool jobs_add(Jobs *jobs, Request *request)
{
    Call *call = request->call;
    uint64_t number = take_number(jobs, &call->task->error);
    if (number == 0) {
        request_finish(request);
        return false;
    }
    Job *job = request->job = g_new0(Job, 1);
    job->number = number;
    job->method = call->frame.method;
    job->model = g_strdup(call->frame.model);
    job->id = g_strdup(call->frame.id);
    memcpy(job->hash, call->frame.hash, sizeof job->hash);
    job->is_background = call->is_background;
    job->request = request;
    job->progress = call->progress = progress_new();
    g_queue_push_tail(&jobs->all, job);
    reply_with_number(request, job, false);
    return true;
}

void job_start(Job *job)
{
    job->state = JOB_RUNNING;
    job->started_at = g_get_monotonic_time();
    job->request->call->named->job = job->number;
    g_autofree char *description = request_describe(job->request);
    log_line(LEVEL_INFO, "job %" PRIu64 " started: %s", job->number, description);
}

void job_put_back(Job *job)
{
    job->state = JOB_QUEUED;
    job->request->call->named->job = 0;
    log_line(LEVEL_INFO, "job %" PRIu64 " lacked memory beside another, and waits to run alone",
             job->number);
}

static void forget_old_jobs(Jobs *jobs, const Job *spared)
{
    for (GList *item = jobs->all.head, *next = NULL; item && jobs->ended > ENDED_JOBS_KEPT;
         item = next) {
        Job *job = item->data;
        next = item->next;
        if (!job->request && job != spared) {
            g_queue_delete_link(&jobs->all, item);
            job_free(job);
            jobs->ended--;
        }
    }
}

void job_end(Job *job)
{
    Request *request = g_steal_pointer(&job->request);
    Server *server = request->server;
    Call *call = request->call;
    if (job->state == JOB_RUNNING)
        call->named->job = 0;
    job->ended_at = g_get_monotonic_time();
    job->error = call->task->error;
    job->state = job->error.code == ERROR_NONE        ? JOB_DONE
                 : job->error.code == ERROR_CANCELLED ? JOB_CANCELLED
                                                      : JOB_FAILED;
    job->result = job->state == JOB_DONE ? g_bytes_ref(call_answer(call)) : NULL;
    log_line(job->state == JOB_FAILED ? LEVEL_WARNING : LEVEL_INFO, "job %" PRIu64 " %s%s%s",
             job->number, job_state_name(job->state), job->state == JOB_FAILED ? ": " : "",
             job->state == JOB_FAILED ? job->error.message : "");
    metrics_count_job(server->metrics, job_state_name(job->state));
    request_free(request);
    server->jobs->ended++;
    forget_old_jobs(server->jobs, job);
    uv_async_send(&server->news);
}

void jobs_forget_ids(Jobs *jobs, const char *model)
{
    for (const GList *item = jobs->all.head; item; item = item->next) {
        Job *job = item->data;
        if (strcmp(job->model, model) == 0)
            g_clear_pointer(&job->id, g_free);
    }
}

const GQueue *jobs_all(const Jobs *jobs)
{
    return &jobs->all;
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

const char *job_state_name(JobState state)
{
    static const char *const names[] = {"queued", "running", "done", "failed", "cancelled"};
    return names[state];
}
