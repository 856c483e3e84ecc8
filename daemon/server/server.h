/* The running daemon: the engine's host. All of it belongs to the loop's thread. */
#pragma once

#include "daemon/engine/engine.h"
#include "daemon/server/net/listeners.h"

enum { EXIT_USAGE = 2 };

typedef struct Lanes Lanes;
typedef struct Jobs Jobs;
typedef struct Waits Waits;
typedef struct Syncs Syncs;
typedef struct Upkeep Upkeep;
typedef struct Metrics Metrics;

typedef struct {
    const Flags *flags;
    Config *config;
    Engine *engine;
    Listeners *listeners;
    Lanes *lanes;
    Jobs *jobs;
    Waits *waits;
    Syncs *syncs;
    Upkeep *upkeep;
    Metrics *metrics;

    /* Requests on their way in. */
    GQueue intake; /* in order of arrival */
    unsigned preparing;
    uint64_t arrivals, held_bytes;

    uv_loop_t loop;
    uv_async_t news; /* the only field for other threads */
    uv_timer_t tick;
    uv_poll_t signals;
    int signal_file;
    unsigned pool_work; /* queued or running */
    bool is_ready, is_lingering;
    Error failure; /* stops the daemon at the next news */
    int exit_status;
    char *notified_status;
} Server;

/* Serves until a signal or a fatal error, and returns the exit status. The caller has started no
 * thread. */
int server_run(const Flags *flags, Config *config);
