/* The running daemon. All of it belongs to the loop's thread, unless a comment says otherwise. */
#pragma once

#include "daemon/engine/slots.h"
#include "daemon/engine/turn.h"
#include "daemon/server/net/listeners.h"
#include "daemon/store/directory.h"
#include "daemon/store/drops.h"

enum { EXIT_USAGE = 2 };

typedef struct Request Request;
typedef struct Jobs Jobs;
typedef struct Journal Journal;
typedef struct Metrics Metrics;

/* Each lane runs one request at a time on libuv's pool. The first two share the device. */
typedef enum { LANE_SHORT, LANE_LONG, LANE_DISK, LANE_COUNT } Lane;

typedef struct {
    /* For any thread. */
    Device *device; /* used with the turn */
    Turn turn;
    Directory *directory;
    _Atomic bool stopping;
    Drops *drops;

    const Flags *flags;
    Config *config;
    GArray *devices; /* DeviceInfo */
    GTree *slots;
    Listeners *listeners;
    Jobs *jobs;
    Journal *journal;
    Metrics *metrics;

    /* Requests on their way in. */
    GQueue intake; /* in order of arrival */
    unsigned preparing;
    uint64_t arrivals, held_bytes;

    /* Requests that wait for a lane, and those that have one. */
    GQueue queries, changes, transfers;
    Request *running[LANE_COUNT];
    bool prefers_change;
    int64_t idle_since; /* when the last request ended; 0 once spare memory has been given back */

    uv_loop_t loop;
    uv_timer_t tick;
    uv_poll_t signals;
    int signal_file;
    unsigned pool_work; /* queued or running */
    bool is_ready;
    int exit_status;
    char *notified_status;
} Server;

/* Serves until a signal or a fatal error, and returns the exit status. The caller has started no
 * thread. */
int server_run(const Flags *flags, Config *config);

/* Runs `work` on libuv's pool, and then `done` on the loop. */
void server_work(Server *server, void (*work)(void *data), void (*done)(void *data), void *data);

/* Logs the error and stops, with a status that has the service manager start us again. */
void server_fail(Server *server, const Error *error);

/* startup.c: loads every model off the loop, and then calls `loaded` on it. */
void startup_load(Server *server, void (*loaded)(Server *server));

/* notify.c: tells systemd, if it asked, how we are. */
uint64_t notify_interval_milliseconds(void);
void notify_tick(Server *server);
void notify_ready(Server *server);
void notify_reloading(void);
void notify_stopping(void);

/* background.c: starts a job of our own if one is due; and stops it for a client's request. */
void background_consider(Server *server);
void background_yield(Server *server, const Request *request);
void background_note_end(Slot *slot, bool succeeded, bool yielded);
