/* Requests and their replies. A request keeps its bytes until it is answered, so that it can be
 * sent again, with the same id, after `busy` or on a new connection. */
#include "client/lib/internal.h"
#include "client/lib/json.h"
#include "proto/methods/methods.h"
#include "proto/wire/pack.h"

enum { MAX_REQUEST_BYTES = 64 << 20, FIRST_PAUSE_MS = 10, LONGEST_PAUSE_MS = 500 };

/* Each of a call's first outages gets the whole retry time. Later ones share the last, so that a
 * request that brings the daemon down is not sent for ever. */
enum { FRESH_OUTAGES = 10 };

struct lgd_pending {
    uint32_t number;
    GBytes *request, *reply;
};

/* The pauses between one call's attempts. */
typedef struct {
    int64_t deadline; /* 0 before the first failure */
    int32_t pause_ms;
    unsigned outages;
} Backoff;

static int64_t after_milliseconds(uint32_t milliseconds)
{
    return g_get_monotonic_time() + milliseconds * G_TIME_SPAN_MILLISECOND;
}

/* Sleeps before another attempt; false when the time is up. The jitter spreads out clients that
 * were turned away together. */
static bool back_off(const lgd_client *client, Backoff *backoff)
{
    if (backoff->deadline == 0) {
        backoff->deadline = after_milliseconds(client->retry_ms);
        backoff->pause_ms = FIRST_PAUSE_MS;
    }
    if (g_get_monotonic_time() >= backoff->deadline)
        return false;
    g_usleep(g_random_int_range(backoff->pause_ms / 2, backoff->pause_ms) *
             G_TIME_SPAN_MILLISECOND);
    backoff->pause_ms = MIN(2 * backoff->pause_ms, LONGEST_PAUSE_MS);
    return true;
}

static bool connect_and_resend(lgd_client *client, Error *error)
{
    client->channel = channel_open(client->url, &client->tls, error);
    if (!client->channel)
        return false;
    client->connections++;
    for (const GList *link = client->pending.head; link; link = link->next) {
        const lgd_pending *pending = link->data;
        if (!pending->reply)
            channel_send(client->channel, pending->number, pending->request);
    }
    return true;
}

lgd_status lgd_connect(lgd_client *client)
{
    client_begin(client);
    if (!client->channel)
        connect_and_resend(client, &client->error);
    return client_finish(client, NULL, NULL);
}

static bool reconnect(lgd_client *client, Backoff *backoff)
{
    g_autofree char *loss = g_strdup_printf("lost the connection to the daemon at %s", client->url);

    g_clear_pointer(&client->channel, channel_close);
    if (++backoff->outages <= FRESH_OUTAGES)
        backoff->deadline = 0;
    if (client->notice && client->retry_ms > 0 && backoff->deadline == 0) {
        g_autofree char *message =
            g_strdup_printf("%s; trying again for up to %g s", loss, client->retry_ms / 1000.0);
        client->notice(message, client->notice_context);
    }
    while (back_off(client, backoff))
        if (connect_and_resend(client, &(Error){0}))
            return true;
    return error_set(&client->error, ERROR_UNREACHABLE, "%s", loss);
}

static bool connect_for_call(lgd_client *client)
{
    if (!client->expects_daemon)
        return connect_and_resend(client, &client->error);
    return connect_and_resend(client, &(Error){0}) || reconnect(client, &(Backoff){0});
}

/* A method that this release does not know may be a change. */
static bool needs_request_id(const char *name)
{
    const Method *method = method_named(name);
    return !method || method->kind == METHOD_CHANGE || method->kind == METHOD_JOB;
}

static GBytes *encode_request(const lgd_client *client, const char *method, GBytes *params,
                              const char *request_id)
{
    g_autoptr(Packer) packer = packer_new();
    g_autofree char *fresh_id =
        !request_id && needs_request_id(method) ? g_uuid_string_random() : NULL;

    pack_uint(packer, "v", PROTOCOL_VERSION);
    pack_string(packer, "method", method);
    if (client->model)
        pack_string(packer, "model", client->model);
    if (request_id || fresh_id)
        pack_string(packer, "id", request_id ? request_id : fresh_id);
    if (params)
        pack_encoded(packer, "params", params);
    return packer_finish(packer);
}

static lgd_pending *send_request(lgd_client *client, const char *method, GBytes *params,
                                 const char *request_id)
{
    Error *error = &client->error;
    if (!method)
        error_set(error, ERROR_USAGE, "the method is NULL");
    if (client->pending.length >= CHANNEL_MAX_IN_FLIGHT)
        error_set(error, ERROR_USAGE, "more than %d calls in flight", CHANNEL_MAX_IN_FLIGHT);
    if (error->code != ERROR_NONE)
        return NULL;

    g_autoptr(GBytes) request = encode_request(client, method, params, request_id);
    if (g_bytes_get_size(request) > MAX_REQUEST_BYTES) {
        error_set(error, ERROR_BAD_INPUT, "the request has %zu bytes, and the limit is %d MiB",
                  g_bytes_get_size(request), MAX_REQUEST_BYTES >> 20);
        return NULL;
    }
    if (!client->channel && !connect_for_call(client))
        return NULL;

    lgd_pending *pending = g_new0(lgd_pending, 1);
    pending->number = ++client->last_number | 0x80000000U;
    pending->request = g_steal_pointer(&request);
    g_queue_push_tail(&client->pending, pending);
    channel_send(client->channel, pending->number, pending->request);
    return pending;
}

void pending_free(lgd_pending *pending)
{
    g_bytes_unref(pending->request);
    g_bytes_unref(pending->reply);
    g_free(pending);
}

/* A reply that nobody waits for belongs to a call that timed out. */
static void deliver(lgd_client *client, uint32_t number, GBytes *reply)
{
    for (const GList *link = client->pending.head; link; link = link->next) {
        lgd_pending *pending = link->data;
        if (pending->number == number && !pending->reply)
            pending->reply = g_bytes_ref(reply);
    }
}

static bool await_reply(lgd_client *client, const lgd_pending *pending, Backoff *backoff)
{
    int64_t deadline = client->timeout_ms ? after_milliseconds(client->timeout_ms) : 0;

    /* Another call has spent the retries already, so this one has a single attempt. */
    if (!pending->reply && !client->channel && !connect_and_resend(client, &client->error))
        return false;
    while (!pending->reply) {
        g_autoptr(GBytes) reply = NULL;
        uint32_t number = 0;
        ChannelEvent event = channel_receive(client->channel, deadline, &number, &reply);
        if (event == CHANNEL_REPLY)
            deliver(client, number, reply);
        else if (event == CHANNEL_TIMEOUT)
            return error_set(&client->error, ERROR_UNREACHABLE,
                             "the daemon at %s gave no reply within %g s", client->url,
                             client->timeout_ms / 1000.0);
        else if (!reconnect(client, backoff))
            return false;
    }
    return true;
}

static lgd_result *decode_reply(lgd_client *client, GBytes *reply)
{
    Error malformed = {0};
    g_autoptr(Message) message = message_decode(reply, SIZE_MAX, &malformed);
    if (!message) {
        error_set(&client->error, ERROR_INTERNAL, "the daemon's reply: %s", malformed.message);
        return NULL;
    }
    const Value *root = message_root(message);
    if (field_bool(root, "ok"))
        return result_new(g_steal_pointer(&message), value_field(root, "result"));
    client_adopt_error(client, value_field(root, "error"));
    return NULL;
}

static lgd_result *receive_result(lgd_client *client, lgd_pending *pending)
{
    Backoff after_loss = {0}, after_busy = {0};
    lgd_result *result = NULL;

    while (await_reply(client, pending, &after_loss)) {
        result = decode_reply(client, pending->reply);
        /* A daemon that stops says `busy` first, and that belongs to the next outage. */
        if (after_busy.outages != after_loss.outages)
            after_busy = (Backoff){.outages = after_loss.outages};
        if (client->error.code != ERROR_BUSY || !back_off(client, &after_busy))
            break;
        client_begin(client);
        g_clear_pointer(&pending->reply, g_bytes_unref);
        if (client->channel)
            channel_send(client->channel, pending->number, pending->request);
    }
    g_queue_remove(&client->pending, pending);
    pending_free(pending);
    return result;
}

lgd_result *client_call(lgd_client *client, const char *method, GBytes *params,
                        const char *request_id)
{
    lgd_pending *pending = send_request(client, method, params, request_id);
    return pending ? receive_result(client, pending) : NULL;
}

GBytes *params_borrow(const void *params, size_t size)
{
    return params && size > 0 ? g_bytes_new_static(params, size) : NULL;
}

lgd_status lgd_send(lgd_client *client, const char *method, const void *params, size_t size,
                    const char *request_id, lgd_pending **pending)
{
    client_begin(client);
    g_autoptr(GBytes) bytes = params_borrow(params, size);
    *pending = send_request(client, method, bytes, request_id);
    return client_finish(client, NULL, NULL);
}

lgd_status lgd_send_json(lgd_client *client, const char *method, const char *params,
                         const char *request_id, lgd_pending **pending)
{
    client_begin(client);
    g_autoptr(GBytes) bytes = params ? json_to_msgpack(params, &client->error) : NULL;
    *pending = send_request(client, method, bytes, request_id);
    return client_finish(client, NULL, NULL);
}

lgd_status lgd_receive(lgd_client *client, lgd_pending *pending, lgd_result **result)
{
    client_begin(client);
    if (!g_queue_find(&client->pending, pending)) {
        error_set(&client->error, ERROR_USAGE, "that call is not in flight on this client");
        return client_finish(client, NULL, result);
    }
    return client_finish(client, receive_result(client, pending), result);
}

lgd_status lgd_call(lgd_client *client, const char *method, const void *params, size_t size,
                    lgd_result **result)
{
    client_begin(client);
    g_autoptr(GBytes) bytes = params_borrow(params, size);
    return client_finish(client, client_call(client, method, bytes, NULL), result);
}

lgd_status lgd_call_json(lgd_client *client, const char *method, const char *params,
                         lgd_result **result)
{
    client_begin(client);
    g_autoptr(GBytes) bytes = params ? json_to_msgpack(params, &client->error) : NULL;
    return client_finish(client, client_call(client, method, bytes, NULL), result);
}

lgd_status lgd_submit(lgd_client *client, const char *text, size_t size, unsigned flags,
                      const char *request_id, lgd_result **result)
{
    client_begin(client);
    if (flags & ~(unsigned)LGD_TOKENIZED)
        error_set(&client->error, ERROR_USAGE, "unknown flags %#x", flags);
    if (size > MAX_REQUEST_BYTES)
        error_set(&client->error, ERROR_BAD_INPUT,
                  "the text has %zu bytes, and the limit is %d MiB", size, MAX_REQUEST_BYTES >> 20);
    if (client->error.code != ERROR_NONE)
        return client_finish(client, NULL, result);

    g_autoptr(Packer) packer = packer_new();
    pack_binary(packer, "text", text, size);
    pack_bool(packer, "tokenized", flags & LGD_TOKENIZED);
    g_autoptr(GBytes) params = packer_finish(packer);
    return client_finish(client, client_call(client, "submit", params, request_id), result);
}
