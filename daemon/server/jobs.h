/* The list of jobs, which clients can read, await and cancel by number. No later run of the daemon
 * gives a number out again. When a job runs is for the lanes to say. */
#pragma once

#include "daemon/server/request.h"

typedef enum { JOB_QUEUED, JOB_RUNNING, JOB_DONE, JOB_FAILED, JOB_CANCELLED } JobState;

typedef struct Job {
    uint64_t number;
    const Method *method;
    char *model, *id;
    uint8_t hash[FRAME_HASH_BYTES];
    bool is_background;
    JobState state;
    Request *request; /* until the end */
    bool gave_way;    /* it was cancelled to let a client in */
    int64_t started_at, ended_at;
    Progress *progress;
    GBytes *result;
    Error error;
} Job;

/* Both block. */
Jobs *jobs_new(Server *server);
void jobs_free(Jobs *jobs);

/* Finishes the request if a job has its id already. */
bool jobs_answer_twin(Jobs *jobs, Request *request);
/* Makes the request a job, and replies with its number; or finishes it with an error. */
bool jobs_add(Jobs *jobs, Request *request);
void job_start(Job *job);
/* Makes a running job a queued one again. */
void job_put_back(Job *job);
/* Takes the outcome from the job's request, and frees that. */
void job_end(Job *job);

/* The ids of a dropped model are free again. */
void jobs_forget_ids(Jobs *jobs, const char *model);

/* All that are remembered, oldest first. */
const GQueue *jobs_all(const Jobs *jobs);
Job *jobs_find(const Jobs *jobs, uint64_t number, Error *error);
const char *job_state_name(JobState state);
