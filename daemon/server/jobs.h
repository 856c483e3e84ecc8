/* Jobs: long changes that run one at a time, and can be listed, awaited and cancelled. */
#pragma once

#include "daemon/server/request.h"

typedef enum { JOB_QUEUED, JOB_RUNNING, JOB_DONE, JOB_FAILED, JOB_CANCELLED } JobState;

typedef struct {
    const char *name;
    double seconds;
} Stage;

struct Job {
    uint64_t number;
    const Method *method;
    char *model, *id;
    uint8_t hash[FRAME_HASH_BYTES];
    bool is_background;
    uv_async_t *wake; /* the loop, for a new event */
    _Atomic bool cancelled;

    /* The loop's. */
    JobState state;
    Request *request; /* until the end */
    bool yielded;     /* it was cancelled to let a client in */
    int64_t started_at, ended_at;
    GBytes *result;
    Error error;

    /* Shared, under the lock. */
    GMutex lock;
    const char *stage;
    uint64_t done, total;
    GPtrArray *events; /* GBytes */

    /* The long lane's. */
    GArray *stages; /* Stage */
    int64_t began_at, stepped_at;
};

/* jobs.c, on the loop. Creating and freeing block. */
Jobs *jobs_new(Server *server);
/* Closes the handles, and forgets the waiting clients, who will ask again after the restart. */
void jobs_close(Jobs *jobs);
void jobs_free(Jobs *jobs);

/* Answers with the job's number, and queues it. A request without an exchange is a background job.
 */
void jobs_admit(Request *request);
/* The first queued job that may start, which counts as running from now on; or NULL. */
Request *jobs_take(Jobs *jobs, bool (*may_start)(const Request *request));
void job_end(Job *job);
void job_cancel(Job *job);
/* Of one slot, or of all for NULL. */
void jobs_cancel_all(Server *server, const Slot *slot);

/* All that are remembered, oldest first. */
const GQueue *jobs_all(const Jobs *jobs);
unsigned jobs_queued(const Jobs *jobs);
Job *jobs_find(const Jobs *jobs, uint64_t number, Error *error);

/* job_waits.c, on the loop. */
typedef struct Waits Waits;
Waits *waits_new(uv_loop_t *loop);
uv_async_t *waits_wake(Waits *waits);
/* Answers those whose job has news, or whose time is up. */
void waits_answer(Waits *waits);
void waits_close(Waits *waits);
Waits *jobs_waits(const Jobs *jobs);

const char *job_state_name(JobState state);
void serve_jobs(Request *request);
void serve_wait(Request *request);
void serve_cancel(Request *request);

/* job_steps.c, on the long lane. */
void job_begin(Job *job);
void job_report(Job *job, GBytes *event);
/* Around work that needs no device, whose time counts under `stage`. */
void job_leave_device(Job *job);
void job_resume(Job *job, const char *stage);
/* The result with `stages` and `seconds`. */
GBytes *job_add_timings(Job *job, GBytes *result);
