#include "daemon/server/host_methods.h"

#include "daemon/server/lanes.h"
#include "daemon/server/metrics.h"
#include "daemon/server/syncs.h"

static Server *server_of(const Call *call)
{
    return call->host.context;
}

static void pack_job(Packer *packer, const Job *job)
{
    int64_t until = job->request ? g_get_monotonic_time() : job->ended_at;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&job->progress->lock);
    pack_uint(packer, "job", job->number);
    pack_string(packer, "model", job->model);
    pack_string(packer, "method", job->method->name);
    pack_string(packer, "state", job_state_name(job->state));
    pack_string(packer, "stage", job->progress->stage);
    pack_uint(packer, "done", job->progress->done);
    pack_uint(packer, "total", job->progress->total);
    pack_double(packer, "seconds",
                job->started_at ? (double)(until - job->started_at) / G_USEC_PER_SEC : 0);
    pack_bool(packer, "background", job->is_background);
}

static Job *named_job(Call *call)
{
    return jobs_find(server_of(call)->jobs, field_uint(call->params, "job"), &call->task->error);
}

static void handle_jobs(Call *call)
{
    pack_array(call->result, "jobs");
    for (const GList *item = jobs_all(server_of(call)->jobs)->head; item; item = item->next) {
        pack_map(call->result, NULL);
        pack_job(call->result, item->data);
        pack_end(call->result);
    }
    pack_end(call->result);
}

static void handle_cancel(Call *call)
{
    Job *job = named_job(call);
    if (!job)
        return;
    job->gave_way = false;
    lanes_cancel_job(job);
    pack_job(call->result, job);
}

static bool has_news(const Job *job, uint64_t events_from)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&job->progress->lock);
    return !job->request || job->progress->events->len > events_from;
}

static void handle_wait(Call *call)
{
    const Job *job = named_job(call);
    uint64_t events_from = field_uint(call->params, "events_from");
    if (!job)
        return;
    /* A client whose job the shutdown cut short hears nothing, and so sends it again. */
    call->is_postponed = (!has_news(job, events_from) && !call->is_overdue) ||
                         (job->state == JOB_CANCELLED && call->engine->stopping);
    if (call->is_postponed)
        return;

    pack_job(call->result, job);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&job->progress->lock);
    pack_array(call->result, "events");
    for (uint64_t i = events_from; i < job->progress->events->len; i++)
        pack_encoded(call->result, NULL, job->progress->events->pdata[i]);
    pack_end(call->result);
    if (job->state == JOB_DONE)
        pack_encoded(call->result, "result", job->result);
    else if (!job->request)
        frame_pack_error(call->result, &job->error);
}

static void handle_metrics(Call *call)
{
    const Server *server = server_of(call);
    QueueLengths lengths = {
        .queries =
            lanes_waiting(server->lanes, LANE_QUERY) + lanes_waiting(server->lanes, LANE_HEAVY),
        .changes = lanes_waiting(server->lanes, LANE_CHANGE) + server->intake.length +
                   syncs_waiting(server->syncs, NULL),
        .jobs = lanes_waiting(server->lanes, LANE_JOB),
        .running_jobs = lanes_running(server->lanes, LANE_JOB),
    };
    g_autofree char *text = metrics_text(server->metrics, server->engine, lengths);
    pack_string(call->result, "text", text);
}

const Handler host_handlers[] = {
    {"jobs", handle_jobs, LANE_LOOP, 0},
    {"wait", handle_wait, LANE_LOOP, 0},
    {"cancel", handle_cancel, LANE_LOOP, HANDLER_CONTROLS},
    {"metrics", handle_metrics, LANE_LOOP, 0},
    {0},
};
