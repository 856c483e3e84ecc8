/* The daemon's life: opening, signals, the periodic tick, and stopping. */
#include "daemon/server/server.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "daemon/base/log.h"
#include "daemon/server/jobs.h"
#include "daemon/server/journal.h"
#include "daemon/server/metrics.h"

enum {
    /* Beside those that split text: three lanes, a sync, a checkpoint, a sweep, job numbers. */
    FURTHER_THREADS = 7,
    LINGER_MILLISECONDS = 20, /* for the last replies to leave */
};

typedef struct {
    uv_work_t handle;
    Server *server;
    void (*work)(void *data), (*done)(void *data);
    void *data;
} Work;

static void run_work(uv_work_t *handle)
{
    const Work *work = handle->data;
    work->work(work->data);
}

static void close_handles(uv_timer_t *tick)
{
    Server *server = tick->data;
    if (server->pool_work > 0)
        return;
    jobs_close(server->jobs);
    listeners_close(server->listeners);
    uv_close((uv_handle_t *)&server->signals, NULL);
    uv_close((uv_handle_t *)tick, NULL);
}

static void close_if_idle(Server *server)
{
    if (server->stopping && server->pool_work == 0)
        uv_timer_start(&server->tick, close_handles, LINGER_MILLISECONDS, 0);
}

static void end_work(uv_work_t *handle, int status)
{
    (void)status;
    g_autofree Work *work = handle->data;
    work->done(work->data);
    work->server->pool_work--;
    close_if_idle(work->server);
}

void server_work(Server *server, void (*work)(void *data), void (*done)(void *data), void *data)
{
    Work *item = g_new(Work, 1);
    *item = (Work){.handle.data = item, .server = server, .work = work, .done = done, .data = data};
    server->pool_work++;
    uv_queue_work(&server->loop, &item->handle, run_work, end_work);
}

/* What runs goes on to its end, or a job to its next step. All that waits is refused as busy. */
static void stop(Server *server)
{
    if (server->stopping)
        return;
    server->stopping = true;
    log_line(LEVEL_INFO, "stopping");
    notify_stopping();
    lanes_refuse_waiting(server);
    jobs_cancel_all(server, NULL);
    close_if_idle(server);
}

void server_fail(Server *server, const Error *error)
{
    if (server->exit_status == EXIT_SUCCESS)
        log_line(LEVEL_ERROR, "%s", error->message);
    server->exit_status = EXIT_FAILURE;
    stop(server);
}

static void set_log_level(const char *name)
{
    log_set_level(strcmp(name, "error") == 0     ? LEVEL_ERROR
                  : strcmp(name, "warning") == 0 ? LEVEL_WARNING
                  : strcmp(name, "debug") == 0   ? LEVEL_DEBUG
                                                 : LEVEL_INFO);
}

static void reload(Server *server)
{
    if (server->is_ready)
        notify_reloading();
    Error error = {0};
    g_autoptr(Config) fresh = config_load(server->flags, &error);
    if (fresh) {
        config_update(server->config, fresh);
        set_log_level(server->config->log_level);
        device_set_memory_budget(server->device, server->config->memory_budget);
        log_line(LEVEL_INFO, "reloaded the configuration");
    } else {
        log_line(LEVEL_ERROR, "the configuration stays as it was: %s", error.message);
    }
    if (server->is_ready)
        notify_ready(server);
}

static void on_signal(uv_poll_t *signals, int status, int events)
{
    (void)status, (void)events;
    Server *server = signals->data;
    struct signalfd_siginfo received;
    while (read(server->signal_file, &received, sizeof received) == sizeof received) {
        if (received.ssi_signo != SIGHUP)
            stop(server);
        else if (!server->stopping)
            reload(server);
    }
}

/* PoCL and LLVM install handlers of their own, at times that we do not choose. A signal that every
 * thread blocks reaches none of them, and is read from a descriptor. */
static int capture_signals(void)
{
    sigset_t ours, ignored;
    sigemptyset(&ours);
    sigaddset(&ours, SIGTERM);
    sigaddset(&ours, SIGINT);
    sigaddset(&ours, SIGHUP);
    sigprocmask(SIG_BLOCK, &ours, NULL);
    /* A closed log and a file size limit then show as failed writes. */
    sigemptyset(&ignored);
    sigaddset(&ignored, SIGPIPE);
    sigaddset(&ignored, SIGXFSZ);
    sigprocmask(SIG_BLOCK, &ignored, NULL);
    return signalfd(-1, &ours, SFD_NONBLOCK | SFD_CLOEXEC);
}

static void on_tick(uv_timer_t *tick)
{
    Server *server = tick->data;
    notify_tick(server);
    if (!server->is_ready || server->stopping)
        return;
    background_consider(server);
    journal_tick(server->journal);
    lanes_tick(server);
}

static void on_loaded(Server *server)
{
    server->is_ready = true;
    listeners_start(server->listeners, &server->loop, intake_receive, server);
    log_line(LEVEL_INFO, "ready");
    notify_ready(server);
}

static void serve(Server *server)
{
    uv_loop_init(&server->loop);
    server->slots = slots_new();
    server->drops = drops_load(server->config->state);
    server->metrics = metrics_new();
    server->journal = journal_new(server);
    server->jobs = jobs_new(server);

    uv_poll_init(&server->loop, &server->signals, server->signal_file);
    uv_timer_init(&server->loop, &server->tick);
    server->signals.data = server->tick.data = server;
    uv_poll_start(&server->signals, UV_READABLE, on_signal);
    uv_timer_start(&server->tick, on_tick, 0, notify_interval_milliseconds());
    startup_load(server, on_loaded);
    uv_run(&server->loop, UV_RUN_DEFAULT);

    uv_loop_close(&server->loop);
    jobs_free(server->jobs);
    journal_free(server->journal);
    metrics_free(server->metrics);
    slots_free(server->slots);
    drops_free(server->drops);
    g_free(server->notified_status);
}

static bool open_all(Server *server, Error *error)
{
    const Config *config = server->config;
    g_autofree char *threads = g_strdup_printf("%u", g_get_num_processors() + FURTHER_THREADS);
    g_autofree char *cache = g_build_filename(config->state, "cache", NULL);
    g_setenv("UV_THREADPOOL_SIZE", threads, TRUE);
    if (!(server->directory = directory_open(config->state, error)))
        return false;
    device_fallback_cache(cache);
    if (!(server->listeners = listeners_open(config, error)) ||
        !(server->device = device_open(config->device, config->memory_budget, error)))
        return false;
    server->devices = device_list();
    const DeviceInfo *device = device_info(server->device);
    log_line(LEVEL_INFO, "lgd %s on %s (%s, %s), with its state in %s", LGD_VERSION, device->name,
             device->is_gpu ? "a GPU" : "no GPU", device->platform, config->state);
    return true;
}

int server_run(const Flags *flags, Config *config)
{
    Server server = {.flags = flags, .config = config, .signal_file = capture_signals()};
    Error error = {0};
    set_log_level(config->log_level);
    if (open_all(&server, &error)) {
        serve(&server);
        g_array_unref(server.devices);
    } else {
        log_line(LEVEL_ERROR, "%s", error.message);
        server.exit_status = error.code == ERROR_USAGE ? EXIT_USAGE : EXIT_FAILURE;
    }
    listeners_free(server.listeners);
    device_close(server.device);
    directory_close(server.directory);
    close(server.signal_file);
    return server.exit_status;
}
