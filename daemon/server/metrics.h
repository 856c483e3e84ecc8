/* Counters, and the whole daemon's state as Prometheus text. Only the loop's thread calls these. */
#pragma once

#include "daemon/server/server.h"

Metrics *metrics_new(void);
void metrics_free(Metrics *metrics);

/* `method` is NULL for a request that named none. */
void metrics_count_request(Metrics *metrics, const Method *method, ErrorCode outcome,
                           double seconds);
void metrics_count_job(Metrics *metrics, const char *state);

typedef struct {
    unsigned queries, changes, jobs, running_jobs;
} QueueLengths;

/* The caller frees it. */
char *metrics_text(const Metrics *metrics, Engine *engine, QueueLengths waiting);
