/* Waiting for jobs. */
#include "client/lib/internal.h"
#include "client/lib/json.h"
#include "proto/wire/pack.h"

enum { POLL_MS = 200, MAX_RESTARTS = 100 };

typedef struct {
    lgd_progress_function progress;
    void *context;
    bool stop_on_reconnect; /* after a restart, the job's number may mean nothing */
} Watch;

static lgd_result *poll_job(lgd_client *client, uint64_t job, uint64_t events_seen)
{
    g_autoptr(Packer) packer = packer_new();
    pack_uint(packer, "job", job);
    pack_uint(packer, "timeout_ms",
              client->timeout_ms ? MIN(POLL_MS, client->timeout_ms / 2) : POLL_MS);
    pack_uint(packer, "events_from", events_seen);
    g_autoptr(GBytes) params = packer_finish(packer);
    return client_call(client, "wait", params, NULL);
}

/* NULL without an error means that the connection is a new one. */
static lgd_result *watch_job(lgd_client *client, uint64_t job, const Watch *watch)
{
    uint64_t connections = client->connections, events_seen = 0;

    while (client->error.code == ERROR_NONE) {
        g_autoptr(lgd_result) state = poll_job(client, job, events_seen);
        if (watch->stop_on_reconnect && client->connections != connections && client->channel) {
            client_begin(client);
            return NULL;
        }
        if (!state)
            return NULL;
        const Value *value = result_value(state);
        const char *name = field_string(value, "state");
        bool stop = watch->progress && watch->progress(state, watch->context) != 0;
        events_seen += value_length(value_field(value, "events"));

        if (g_strcmp0(name, "done") == 0) {
            result_narrow(state, "result");
            return g_steal_pointer(&state);
        }
        if (g_strcmp0(name, "cancelled") == 0)
            error_set(&client->error, ERROR_CANCELLED, "job %" G_GUINT64_FORMAT " was cancelled",
                      job);
        else if (g_strcmp0(name, "failed") == 0)
            client_adopt_error(client, value_field(value, "error"));
        else if (stop)
            error_set(&client->error, ERROR_CANCELLED, "stopped waiting for job %" G_GUINT64_FORMAT,
                      job);
    }
    return NULL;
}

lgd_status lgd_wait(lgd_client *client, uint64_t job, lgd_progress_function progress, void *context,
                    lgd_result **result)
{
    client_begin(client);
    return client_finish(client, watch_job(client, job, &(Watch){progress, context, false}),
                         result);
}

/* The same request id finds the job if it survived or finished, and else starts it again. */
static lgd_result *run_job(lgd_client *client, const char *method, GBytes *params,
                           const Watch *watch)
{
    g_autofree char *request_id = g_uuid_string_random();

    for (int restarts = 0; restarts <= MAX_RESTARTS; restarts++) {
        g_autoptr(lgd_result) started = client_call(client, method, params, request_id);
        if (!started || !value_field(result_value(started), "job"))
            return g_steal_pointer(&started);
        lgd_result *result = watch_job(client, field_uint(result_value(started), "job"), watch);
        if (result || client->error.code != ERROR_NONE)
            return result;
    }
    error_set(&client->error, ERROR_UNREACHABLE, "lost the connection %d times during one job",
              MAX_RESTARTS);
    return NULL;
}

lgd_status lgd_run(lgd_client *client, const char *method, const void *params, size_t size,
                   lgd_progress_function progress, void *context, lgd_result **result)
{
    client_begin(client);
    g_autoptr(GBytes) bytes = params_borrow(params, size);
    const Watch watch = {progress, context, true};
    return client_finish(client, run_job(client, method, bytes, &watch), result);
}

lgd_status lgd_run_json(lgd_client *client, const char *method, const char *params,
                        lgd_progress_function progress, void *context, lgd_result **result)
{
    client_begin(client);
    g_autoptr(GBytes) bytes = params ? json_to_msgpack(params, &client->error) : NULL;
    const Watch watch = {progress, context, true};
    return client_finish(client, run_job(client, method, bytes, &watch), result);
}
