/* The daemon's life: opening, signals, the periodic tick, and stopping. */
#include "daemon/server/server.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "daemon/base/log.h"
#include "daemon/server/intake.h"
#include "daemon/server/lanes.h"
#include "daemon/server/metrics.h"
#include "daemon/server/net/tls.h"
#include "daemon/server/notify.h"
#include "daemon/server/syncs.h"
#include "daemon/server/upkeep.h"
#include "daemon/server/waits.h"

enum {
    UPKEEP_THREADS = 5,       /* a sync, a checkpoint, an expiry, job numbers, spare memory */
    LINGER_MILLISECONDS = 20, /* for the last replies to leave */
};

/* Two ticks in a row with no work on the pool end the loop. */
static void close_if_idle(uv_timer_t *tick)
{
    Server *server = tick->data;
    bool was_idle = server->is_lingering;
    server->is_lingering = server->pool_work == 0;
    notify_tick(server);
    if (!was_idle || !server->is_lingering)
        return;
    waits_close(server->waits);
    listeners_close(server->listeners);
    uv_close((uv_handle_t *)&server->news, NULL);
    uv_close((uv_handle_t *)&server->signals, NULL);
    uv_close((uv_handle_t *)tick, NULL);
}

/* What runs goes on to its end, or a job to its next step. All that waits is refused as busy. */
static void stop(Server *server)
{
    if (server->engine->stopping)
        return;
    server->engine->stopping = true;
    log_line(LEVEL_INFO, "stopping");
    notify_stopping();
    lanes_stop(server->lanes);
    uv_timer_start(&server->tick, close_if_idle, 0, LINGER_MILLISECONDS);
}

/* Stops with a status that has the service manager start us again. */
static void stop_if_failed(Server *server)
{
    if (server->failure.code == ERROR_NONE || server->exit_status != EXIT_SUCCESS)
        return;
    log_line(LEVEL_ERROR, "%s", server->failure.message);
    server->exit_status = EXIT_FAILURE;
    stop(server);
}

static void on_news(uv_async_t *news)
{
    Server *server = news->data;
    stop_if_failed(server);
    waits_answer(server->waits);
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
    if (fresh && tls_check(fresh, &error)) {
        config_update(server->config, fresh);
        listeners_renew(server->listeners);
        set_log_level(server->config->log_level);
        device_set_memory_budget(server->engine->device, server->config->memory_budget);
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
        else if (!server->engine->stopping)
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
    listeners_log_refusals(server->listeners);
    if (server->is_ready)
        upkeep_tick(server->upkeep);
}

static void load(void *data)
{
    Server *server = data;
    engine_load(server->engine, &server->failure);
}

static void on_loaded(void *data)
{
    Server *server = data;
    stop_if_failed(server);
    if (server->engine->stopping)
        return;
    server->is_ready = true;
    listeners_start(server->listeners, &server->loop, intake_receive, server);
    log_line(LEVEL_INFO, "ready");
    notify_ready(server);
}

static void serve(Server *server)
{
    uv_loop_init(&server->loop);
    server->metrics = metrics_new();
    server->lanes = lanes_new(server);
    server->jobs = jobs_new(server);
    server->waits = waits_new(&server->loop);
    server->syncs = syncs_new(server);
    server->upkeep = upkeep_new(server);
    uv_async_init(&server->loop, &server->news, on_news);
    uv_poll_init(&server->loop, &server->signals, server->signal_file);
    uv_timer_init(&server->loop, &server->tick);
    server->news.data = server->signals.data = server->tick.data = server;
    uv_poll_start(&server->signals, UV_READABLE, on_signal);
    uv_timer_start(&server->tick, on_tick, 0, notify_interval_milliseconds());
    pool_run(server, load, on_loaded, server);

    uv_run(&server->loop, UV_RUN_DEFAULT);

    uv_loop_close(&server->loop);
    jobs_free(server->jobs);
    lanes_free(server->lanes);
    metrics_free(server->metrics);
    g_free(server->upkeep);
    g_free(server->syncs);
    g_free(server->waits);
    g_free(server->notified_status);
}

static bool open_all(Server *server, Error *error)
{
    const Config *config = server->config;
    g_autofree char *threads =
        g_strdup_printf("%u", g_get_num_processors() + lanes_threads() + UPKEEP_THREADS);
    g_setenv("UV_THREADPOOL_SIZE", threads, TRUE);
    if (!(server->engine = engine_open(config->state, error)) ||
        !(server->listeners = listeners_open(config, error)) ||
        !engine_open_device(server->engine, config->device, config->memory_budget, error))
        return false;

    const DeviceInfo *device = device_info(server->engine->device);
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
    } else {
        log_line(LEVEL_ERROR, "%s", error.message);
        server.exit_status = error.code == ERROR_USAGE ? EXIT_USAGE : EXIT_FAILURE;
    }
    listeners_free(server.listeners);
    engine_close(server.engine);
    close(server.signal_file);
    return server.exit_status;
}
