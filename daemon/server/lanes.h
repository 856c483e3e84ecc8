/* Decides what runs next. Each model has a queue of readers and a queue of writers, and each lane
 * has a few threads, which the models take in turns.
 *
 * A model's writers, which are its changes and jobs, run one at a time in the order in which they
 * came, except that new text passes the jobs that work on a snapshot, if it has the memory. Its
 * readers wait for no writer. The engine's locks keep those that run at once apart. Short queries
 * that can be gathered get few threads, and each that starts takes along all that wait and ask the
 * same. So none waits for company, and the longer the queue, the larger the launch.
 *
 * Every limit on what may wait is a model's own, so a model that is held up makes no other busy. */
#pragma once

#include "daemon/server/jobs.h"

/* Times are g_get_monotonic_time's. */
typedef struct {
    NamedModel *named;
    GQueue readers, writers; /* Request, by arrival; running ones too */
    unsigned unfinished[LANE_COUNT], running[LANE_COUNT];
    unsigned gatherings; /* running */
    uint64_t held_bytes;
    int64_t changed_at;
    guint logged_text; /* a hash of the last log line about added text */

    /* For background learning. */
    bool is_learning;
    int64_t due_since;   /* when it came to have enough new text */
    unsigned ways_given; /* by its background jobs in a row, to a client */
    bool holds_learning; /* after one failed or was cancelled, until the next change */
} ModelQueue;

Lanes *lanes_new(Server *server);
void lanes_free(Lanes *lanes);
/* The most that the lanes use at once. */
unsigned lanes_threads(void);

/* Queues the request, or refuses it. A job is answered with its number. */
void lanes_admit(Request *request);
void lanes_cancel_job(Job *job);
/* Cancels the queries whose clients have gone. */
void lanes_cancel_abandoned(Lanes *lanes);
/* Refuses all that waits, and cancels the jobs and queries that run. */
void lanes_stop(Lanes *lanes);

/* The queue of a model that exists. */
ModelQueue *lanes_queue(Lanes *lanes, NamedModel *named);
unsigned lanes_unfinished(const Lanes *lanes, Lane lane);
unsigned lanes_running(const Lanes *lanes, Lane lane);
/* When the last request ended; 0 while one is queued or runs. */
int64_t lanes_idle_since(const Lanes *lanes);

static inline unsigned lanes_waiting(const Lanes *lanes, Lane lane)
{
    return lanes_unfinished(lanes, lane) - lanes_running(lanes, lane);
}
