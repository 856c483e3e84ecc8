/* What happens between a running job's steps: progress, timing, cancellation, and handing the
 * device to whoever waits for it. */
#include <string.h>

#include "daemon/server/jobs.h"

/* Charges the time since the last step to a stage. */
static void charge(Job *job, const char *name)
{
    int64_t now = g_get_monotonic_time();
    guint index = 0;
    while (index < job->stages->len &&
           strcmp(g_array_index(job->stages, Stage, index).name, name) != 0)
        index++;
    if (index == job->stages->len)
        g_array_append_vals(job->stages, &(Stage){.name = name}, 1);
    g_array_index(job->stages, Stage, index).seconds +=
        (double)(now - job->stepped_at) / G_USEC_PER_SEC;
    job->stepped_at = now;
}

static void charge_current(Job *job)
{
    charge(job, job->stage ? job->stage : "prepare");
}

static void take_turn(Job *job)
{
    turn_take(&job->request->server->turn);
    job->stepped_at = g_get_monotonic_time();
}

static void on_step(Task *task, const char *stage, uint64_t done, uint64_t total)
{
    const Request *request = task->context;
    Job *job = request->job;
    /* A step with nothing done yet opens its stage, and so closes the one before. */
    if (done == 0)
        charge_current(job);
    else
        charge(job, stage);

    g_mutex_lock(&job->lock);
    job->stage = stage;
    job->done = done;
    job->total = total;
    g_mutex_unlock(&job->lock);

    turn_give(&request->server->turn);
    take_turn(job);
    if (device_is_lost(task->device))
        task_fail(task, ERROR_DEVICE, "the device was lost during another request");
    else if (job->cancelled && !request->is_final)
        task_fail(task, ERROR_CANCELLED, "the job was cancelled");
}

static void on_aside(Task *task, const char *stage, void (*work)(void *data), void *data)
{
    Job *job = ((const Request *)task->context)->job;
    job_leave_device(job);
    work(data);
    job_resume(job, stage);
}

void job_begin(Job *job)
{
    job->request->task.on_aside = on_aside;
    job->request->task.on_step = on_step;
    job->began_at = job->stepped_at = g_get_monotonic_time();
}

void job_report(Job *job, GBytes *event)
{
    g_mutex_lock(&job->lock);
    g_ptr_array_add(job->events, g_bytes_ref(event));
    g_mutex_unlock(&job->lock);
    uv_async_send(job->wake);
}

void job_leave_device(Job *job)
{
    charge_current(job);
    turn_give(&job->request->server->turn);
}

void job_resume(Job *job, const char *stage)
{
    charge(job, stage);
    take_turn(job);
}

GBytes *job_add_timings(Job *job, GBytes *result)
{
    charge_current(job);
    g_autoptr(Packer) packer = packer_new();
    pack_double(packer, "seconds", (double)(job->stepped_at - job->began_at) / G_USEC_PER_SEC);
    pack_map(packer, "stages");
    for (guint i = 0; i < job->stages->len; i++) {
        const Stage *stage = &g_array_index(job->stages, Stage, i);
        pack_double(packer, stage->name, stage->seconds);
    }
    g_autoptr(GBytes) timings = packer_finish(packer);
    return frame_extend(result, timings);
}
