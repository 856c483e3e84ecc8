/* A command's calls, made through the client library. */
#include "client/cli/connection.h"

#include <inttypes.h>
#include <math.h>
#include <stdatomic.h>
#include <string.h>

#include "client/cli/signals.h"
#include "client/lib/result.h"
#include "client/output/terminal.h"
#include "proto/methods/validate.h"

enum { IMPATIENT_MS = 5000 };

struct Connection {
    lgd_client *client;
    const Value *globals;
    char *model;
    bool names_model;
    char *grammar; /* that answered the command's first query; or NULL */
    char *last_note;
    unsigned losses;
};

typedef struct {
    const Invocation *invocation;
    uint64_t job;
} Watcher;

static void show_notice(const char *message, void *connection)
{
    ((Connection *)connection)->losses++;
    terminal_warn("%s", message);
}

/* A flag, or else its environment variable. */
static const char *setting(const Value *globals, const char *name)
{
    if (field_string(globals, name))
        return field_string(globals, name);
    g_autofree char *upper = g_ascii_strup(name, -1);
    g_autofree char *variable = g_strconcat("LGD_", upper, NULL);
    const char *value = g_getenv(variable);
    return value && *value ? value : NULL;
}

/* The environment's TLS settings must not stand in the way of a local call. */
static void set_tls(lgd_client *client, const Value *globals)
{
    static const char *const names[] = {"tls_ca", "tls_cert", "tls_key", "tls_server_name"};
    const char *values[G_N_ELEMENTS(names)];
    bool secure = g_str_has_prefix(lgd_url(client), "tls+");

    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        values[i] = secure ? setting(globals, names[i]) : field_string(globals, names[i]);
    lgd_set_tls(client, values[0], values[1], values[2], values[3]);
}

Connection *connection_new(const Value *globals, const char *url)
{
    Connection *connection = g_new(Connection, 1);
    lgd_client *client = lgd_client_new(url);

    *connection = (Connection){.client = client,
                               .globals = globals,
                               .model = g_strdup(setting(globals, "model")),
                               .names_model = field_string(globals, "model") != NULL};
    lgd_set_model(client, connection->model);
    set_tls(client, globals);
    lgd_set_retry(client, (uint32_t)ceil(1000 * field_double(globals, "retry")));
    lgd_set_timeout(client, (uint32_t)ceil(1000 * field_double(globals, "timeout")));
    lgd_set_notice(client, show_notice, connection);
    return connection;
}

/* Copies lose the daemon together, and one notice will do. */
static void show_copys_notice(const char *message, void *context G_GNUC_UNUSED)
{
    static _Atomic int64_t last_at;
    int64_t now = g_get_monotonic_time();
    if (now - atomic_exchange(&last_at, now) > G_TIME_SPAN_SECOND)
        terminal_warn("%s", message);
}

Connection *connection_copy(const Connection *connection)
{
    Connection *copy = connection_new(connection->globals, connection_url(connection));
    connection_set_model(copy, connection->model);
    copy->grammar = g_strdup(connection->grammar);
    copy->last_note = g_strdup(connection->last_note);
    lgd_set_notice(copy->client, show_copys_notice, NULL);
    lgd_expect_daemon(copy->client);
    return copy;
}

void connection_free(Connection *connection)
{
    lgd_client_free(connection->client);
    g_free(connection->model);
    g_free(connection->grammar);
    g_free(connection->last_note);
    g_free(connection);
}

const char *connection_url(const Connection *connection)
{
    return lgd_url(connection->client);
}

const char *connection_model(const Connection *connection)
{
    return connection->model ? connection->model : "default";
}

bool connection_names_model(const Connection *connection)
{
    return connection->names_model;
}

const char *connection_grammar(const Connection *connection)
{
    return connection->grammar;
}

unsigned connection_losses(const Connection *connection)
{
    return connection->losses;
}

void connection_set_model(Connection *connection, const char *model)
{
    g_free(connection->model);
    connection->model = g_strdup(model);
    connection->names_model = true;
    g_clear_pointer(&connection->grammar, g_free);
    lgd_set_model(connection->client, model);
}

void connection_set_impatient(Connection *connection)
{
    lgd_set_retry(connection->client, 0);
    lgd_set_timeout(connection->client, IMPATIENT_MS);
}

Message *message_from_packer(Packer *packer)
{
    Error error = {0};
    g_autoptr(GBytes) bytes = packer_finish(packer);
    Message *message = message_decode(bytes, SIZE_MAX, &error);
    if (!message)
        g_error("lgctl packed a bad message: %s", error.message);
    return message;
}

/* Whether a value is what the daemon would fill in by itself. */
static bool is_default(const Field *field, const Value *value)
{
    g_autoptr(Packer) packer = packer_new();
    if (!field->fallback || !field_pack_text(field, field->fallback, packer))
        return false;
    g_autoptr(Message) fallback = message_from_packer(packer);
    return msgpack_object_equal(*value_field(message_root(fallback), field->name), *value);
}

static bool takes_pin(const Method *method)
{
    return method && method->kind == METHOD_QUERY && field_named(method->fields, "grammar");
}

/* Defaults are left to the daemon, which may be of another release. */
Packer *invocation_params(const Invocation *invocation, const char *method)
{
    const Method *called = method_named(method);
    Packer *packer = packer_new();

    for (const Field *field = called ? called->fields : NULL; field && field->name; field++) {
        if (takes_pin(called) && strcmp(field->name, "grammar") == 0)
            continue; /* invocation_send adds it */
        const Value *value = value_field(invocation->options, field->name);
        if (value && (value_field(invocation->given, field->name) || !is_default(field, value)))
            pack_object(packer, field->name, value);
    }
    return packer;
}

/* Takes the result over. */
static Message *conclude(Invocation *invocation, lgd_status status, lgd_result *result)
{
    if (status != LGD_OK)
        error_set(&invocation->error, (ErrorCode)status, "%s",
                  lgd_error_message(invocation->connection->client));
    return result ? result_into_message(result, &invocation->error) : NULL;
}

static int show_progress(const lgd_result *result, void *context)
{
    Watcher *watcher = context;
    const Value *state = result_value(result);
    const Value *events = value_field(state, "events");
    const char *stage = field_string(state, "stage");

    watcher->job = field_uint(state, "job");
    for (size_t i = 0; watcher->invocation->on_event && i < value_length(events); i++)
        watcher->invocation->on_event(value_item(events, i));
    terminal_progress(stage && *stage ? stage : field_string(state, "state"),
                      field_uint(state, "done"), field_uint(state, "total"));
    return signals_came();
}

static void cancel_job(Invocation *invocation, uint64_t job)
{
    g_autoptr(Packer) params = packer_new();
    pack_uint(params, "job", job);
    g_autoptr(Message) reply = invocation_call(invocation, "cancel", params);
    error_set(&invocation->error, ERROR_CANCELLED, "interrupted: job %" PRIu64 " is cancelled",
              job);
}

/* Ctrl-C cancels the job that this command started; a second one ends lgctl at once. */
static Message *run_job(Invocation *invocation, const char *method, GBytes *params)
{
    Watcher watcher = {invocation, 0};
    lgd_result *result = NULL;

    Deferral before = signals_defer(DEFER_CTRL_C);
    lgd_status status =
        lgd_run(invocation->connection->client, method, g_bytes_get_data(params, NULL),
                g_bytes_get_size(params), show_progress, &watcher, &result);
    signals_resume(before);
    terminal_progress_end();
    if (signals_came() && status == LGD_ERROR_CANCELLED)
        cancel_job(invocation, watcher.job);
    return conclude(invocation, status, result);
}

Message *invocation_wait(Invocation *invocation, uint64_t job)
{
    Watcher watcher = {invocation, job};
    lgd_result *result = NULL;
    lgd_status status =
        lgd_wait(invocation->connection->client, job, show_progress, &watcher, &result);
    terminal_progress_end();
    return conclude(invocation, status, result);
}

static GBytes *finish_params(Packer *params)
{
    return params ? packer_finish(params) : g_bytes_new(NULL, 0);
}

PendingCall *invocation_send(Invocation *invocation, const char *method, Packer *params,
                             const char *request_id)
{
    g_autoptr(Packer) empty = params ? NULL : packer_new();
    params = params ? params : empty;
    const char *pin = field_string(invocation->options, "grammar");
    if (takes_pin(method_named(method)) && (pin || invocation->connection->grammar))
        pack_string(params, "grammar", pin ? pin : invocation->connection->grammar);
    g_autoptr(GBytes) bytes = packer_finish(params);
    lgd_pending *pending = NULL;
    lgd_status status =
        lgd_send(invocation->connection->client, method, g_bytes_get_data(bytes, NULL),
                 g_bytes_get_size(bytes), request_id, &pending);
    conclude(invocation, status, NULL);
    return (PendingCall *)pending;
}

/* Every page of a query's answer repeats its notes. */
static void show_notes(Connection *connection, const Value *result)
{
    const Value *notes = value_field(result, "notes");
    for (size_t i = 0; i < value_length(notes); i++) {
        const char *note = value_string(value_item(notes, i));
        if (g_strcmp0(note, connection->last_note) == 0)
            continue;
        terminal_warn("%s", note);
        g_free(connection->last_note);
        connection->last_note = g_strdup(note);
    }
}

/* Nil is nothing learned. A daemon that knows no ids leaves the key out, and is sent no pin. */
static void note_grammar(Connection *connection, const Value *result)
{
    for (uint32_t i = 0; !connection->grammar && i < result->via.map.size; i++) {
        const msgpack_object_kv *field = &result->via.map.ptr[i];
        if (strcmp(value_string(&field->key), "grammar") == 0)
            connection->grammar =
                g_strdup(value_string(&field->val) ? value_string(&field->val) : NO_GRAMMAR);
    }
}

Message *invocation_receive(Invocation *invocation, PendingCall *pending)
{
    if (!pending)
        return NULL;
    lgd_result *result = NULL;
    lgd_status status =
        lgd_receive(invocation->connection->client, (lgd_pending *)pending, &result);
    Message *message = conclude(invocation, status, result);
    if (!message)
        return NULL;
    show_notes(invocation->connection, message_root(message));
    note_grammar(invocation->connection, message_root(message));
    return message;
}

Message *invocation_call(Invocation *invocation, const char *method, Packer *params)
{
    const Method *called = method_named(method);
    if (called && (called->kind == METHOD_CHANGE || called->kind == METHOD_JOB))
        g_clear_pointer(&invocation->connection->grammar, g_free);
    if (!called || called->kind != METHOD_JOB || field_bool(invocation->options, "detach"))
        return invocation_receive(invocation, invocation_send(invocation, method, params, NULL));
    g_autoptr(GBytes) bytes = finish_params(params);
    return run_job(invocation, method, bytes);
}
