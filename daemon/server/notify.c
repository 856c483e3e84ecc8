#include "daemon/server/notify.h"

#include <inttypes.h>
#include <systemd/sd-daemon.h>

#include "daemon/server/jobs.h"
#include "proto/wire/counted.h"

enum { TICK_MILLISECONDS = 500 };

uint64_t notify_interval_milliseconds(void)
{
    uint64_t watchdog = 0;
    if (sd_watchdog_enabled(0, &watchdog) <= 0)
        return TICK_MILLISECONDS;
    return CLAMP(watchdog / 1000 / 3, 1, TICK_MILLISECONDS);
}

static char *status_text(const Server *server)
{
    g_autoptr(ModelList) list = engine_models(server->engine);
    unsigned models = list->count, failed = 0;
    uint64_t tokens = 0;
    for (unsigned i = 0; i < models; i++) {
        ModelStatus status = named_model_status(list->items[i]);
        failed += status.error.code != ERROR_NONE;
        tokens += status.summary.tokens;
    }
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s: %s, %s", device_info(server->engine->device)->name,
                    counted(models, "model"), counted(tokens, "token"));
    if (failed > 0)
        g_string_append_printf(text, "; %u out of service", failed);
    for (const GList *item = jobs_all(server->jobs)->head; item; item = item->next) {
        const Job *job = item->data;
        if (job->state == JOB_RUNNING)
            g_string_append_printf(text, "; job %" PRIu64 ": %s on %s", job->number,
                                   job->method->name, job->model);
    }
    return g_string_free(text, FALSE);
}

void notify_tick(Server *server)
{
    /* It comes from the loop, so it shows that requests are being answered. */
    if (sd_watchdog_enabled(0, NULL) > 0)
        sd_notify(0, "WATCHDOG=1");
    if (server->engine->stopping)
        return;
    if (!server->is_ready) {
        sd_notify(0, "STATUS=Loading the models\nEXTEND_TIMEOUT_USEC=30000000");
        return;
    }
    g_autofree char *status = status_text(server);
    if (g_strcmp0(status, server->notified_status) != 0)
        sd_notifyf(0, "STATUS=%s", status);
    g_free(server->notified_status);
    server->notified_status = g_steal_pointer(&status);
}

void notify_ready(Server *server)
{
    g_autofree char *status = status_text(server);
    sd_notifyf(0, "READY=1\nSTATUS=%s", status);
}

void notify_reloading(void)
{
    sd_notifyf(0, "RELOADING=1\nMONOTONIC_USEC=%" PRId64, (int64_t)g_get_monotonic_time());
}

void notify_stopping(void)
{
    sd_notify(0, "STOPPING=1\nSTATUS=Stopping");
}
