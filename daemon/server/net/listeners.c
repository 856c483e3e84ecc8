/* Each request has an nng context of its own for as long as it lasts, so no client can use up a
 * pool of them. nng's callbacks only hand the exchange to the loop. */
#include "daemon/server/net/listeners.h"

#include <arpa/inet.h>
#include <inttypes.h>
#include <string.h>

#include "daemon/base/log.h"
#include "daemon/server/net/endpoint.h"

/* A client that leaves this much unread is hung up on, without waiting for the timeout. */
enum { MAX_UNREAD_REPLIES = 4096, MAX_UNREAD_BYTES = 512 << 20 };

typedef struct {
    Listeners *all;
    Endpoint endpoint;
    bool read_only;
} Listener;

struct Listeners {
    const Config *config;
    Listener *items;
    unsigned count;
    Receiver receive;
    void *context;
    uv_async_t wake;
    GAsyncQueue *finished; /* exchanges whose operation has ended */
    GHashTable *exchanges; /* all of them */
    GHashTable *backlogs;  /* a connection's id -> Backlog, while it has one */
};

struct Exchange {
    Listener *listener;
    nng_ctx context;
    nng_aio *operation;
    nng_pipe connection;
    size_t reply_bytes; /* 0 until the reply is on its way */
};

typedef struct {
    size_t replies, bytes;
} Backlog;

/* nng fails these calls only when the host's memory is gone, which GLib too treats as fatal. */
static void require(int status)
{
    if (status != 0)
        g_error("nng: %s", nng_strerror(status));
}

static void on_operation_end(void *data)
{
    Exchange *exchange = data;
    Listeners *listeners = exchange->listener->all;
    g_async_queue_push(listeners->finished, exchange);
    uv_async_send(&listeners->wake);
}

static void await_request(Listener *listener)
{
    Exchange *exchange = g_new0(Exchange, 1);
    exchange->listener = listener;
    require(nng_aio_alloc(&exchange->operation, on_operation_end, exchange));
    require(nng_ctx_open(&exchange->context, listener->endpoint.socket));
    g_hash_table_add(listener->all->exchanges, exchange);
    nng_ctx_recv(exchange->context, exchange->operation);
}

static void exchange_free(void *data)
{
    Exchange *exchange = data;
    nng_aio_stop(exchange->operation);
    /* A failed send leaves its message with us. */
    nng_msg *unsent = nng_aio_get_msg(exchange->operation);
    if (unsent)
        nng_msg_free(unsent);
    nng_aio_free(exchange->operation);
    nng_ctx_close(exchange->context);
    g_free(exchange);
}

static void free_message(void *message)
{
    nng_msg_free(message);
}

static void on_received(Listeners *listeners, Exchange *exchange)
{
    await_request(exchange->listener);
    if (nng_aio_result(exchange->operation) != 0) {
        g_hash_table_remove(listeners->exchanges, exchange);
        return;
    }
    nng_msg *message = nng_aio_get_msg(exchange->operation);
    nng_aio_set_msg(exchange->operation, NULL);
    exchange->connection = nng_msg_get_pipe(message);
    GBytes *request = g_bytes_new_with_free_func(nng_msg_body(message), nng_msg_len(message),
                                                 free_message, message);
    listeners->receive(listeners->context, exchange, request, exchange->listener->read_only);
}

static void hang_up(const Exchange *exchange)
{
    if (nng_pipe_close(exchange->connection) == 0)
        log_line(LEVEL_WARNING, "hung up on a client that does not read its replies");
}

static void *backlog_key(const Exchange *exchange)
{
    return GINT_TO_POINTER(nng_pipe_id(exchange->connection));
}

static void on_sent(Listeners *listeners, Exchange *exchange)
{
    if (nng_aio_result(exchange->operation) == NNG_ETIMEDOUT)
        hang_up(exchange);
    Backlog *backlog = g_hash_table_lookup(listeners->backlogs, backlog_key(exchange));
    backlog->bytes -= exchange->reply_bytes;
    if (--backlog->replies == 0)
        g_hash_table_remove(listeners->backlogs, backlog_key(exchange));
    g_hash_table_remove(listeners->exchanges, exchange);
}

static void on_wake(uv_async_t *wake)
{
    Listeners *listeners = wake->data;
    /* Later arrivals wake the loop again, so a flood cannot keep it from its other work. */
    for (int left = g_async_queue_length(listeners->finished); left > 0; left--) {
        Exchange *exchange = g_async_queue_pop(listeners->finished);
        if (exchange->reply_bytes > 0)
            on_sent(listeners, exchange);
        else
            on_received(listeners, exchange);
    }
}

void exchange_name_client(const Exchange *exchange, char *name, size_t size)
{
    nng_pipe connection = exchange->connection;
    uint64_t user = 0, process = 0;
    nng_sockaddr address = {0};
    if (nng_pipe_get_uint64(connection, NNG_OPT_IPC_PEER_UID, &user) == 0 &&
        nng_pipe_get_uint64(connection, NNG_OPT_IPC_PEER_PID, &process) == 0) {
        g_snprintf(name, size, "user %" PRIu64 ", process %" PRIu64, user, process);
        return;
    }
    nng_pipe_get_addr(connection, NNG_OPT_REMADDR, &address);
    if (address.s_family == NNG_AF_INET)
        inet_ntop(AF_INET, &address.s_in.sa_addr, name, size);
    else if (address.s_family == NNG_AF_INET6)
        inet_ntop(AF_INET6, address.s_in6.sa_addr, name, size);
    else
        g_strlcpy(name, "a client that has gone", size);
}

bool exchange_is_abandoned(const Exchange *exchange)
{
    return nng_socket_id(nng_pipe_socket(exchange->connection)) < 0;
}

void exchange_reply(Exchange *exchange, GBytes *reply)
{
    Listeners *listeners = exchange->listener->all;
    Backlog *backlog = g_hash_table_lookup(listeners->backlogs, backlog_key(exchange));
    if (!backlog) {
        backlog = g_new0(Backlog, 1);
        g_hash_table_insert(listeners->backlogs, backlog_key(exchange), backlog);
    }
    if (backlog->replies == MAX_UNREAD_REPLIES || backlog->bytes > MAX_UNREAD_BYTES)
        hang_up(exchange);
    exchange->reply_bytes = g_bytes_get_size(reply);
    backlog->replies++;
    backlog->bytes += exchange->reply_bytes;

    nng_msg *message = NULL;
    require(nng_msg_alloc(&message, exchange->reply_bytes));
    memcpy(nng_msg_body(message), g_bytes_get_data(reply, NULL), exchange->reply_bytes);
    nng_aio_set_msg(exchange->operation, message);
    nng_aio_set_timeout(exchange->operation,
                        (nng_duration)listeners->config->send_timeout_seconds * 1000);
    nng_ctx_send(exchange->context, exchange->operation);
}

static bool open_each(Listeners *listeners, GStrv urls, bool read_only, Error *error)
{
    for (; *urls; urls++) {
        Listener *listener = &listeners->items[listeners->count++];
        listener->all = listeners;
        listener->read_only = read_only;
        if (!endpoint_open(&listener->endpoint, *urls, listeners->config, error))
            return false;
        log_line(LEVEL_INFO, "listening on %s%s", *urls, read_only ? ", read-only" : "");
    }
    return true;
}

Listeners *listeners_open(const Config *config, Error *error)
{
    Listeners *listeners = g_new0(Listeners, 1);
    listeners->config = config;
    listeners->items =
        g_new0(Listener, g_strv_length(config->listen) + g_strv_length(config->listen_read_only));
    listeners->finished = g_async_queue_new();
    listeners->exchanges = g_hash_table_new_full(NULL, NULL, exchange_free, NULL);
    listeners->backlogs = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    if (open_each(listeners, config->listen, false, error) &&
        open_each(listeners, config->listen_read_only, true, error))
        return listeners;
    listeners_free(listeners);
    return NULL;
}

void listeners_start(Listeners *listeners, uv_loop_t *loop, Receiver receive, void *context)
{
    listeners->receive = receive;
    listeners->context = context;
    uv_async_init(loop, &listeners->wake, on_wake);
    listeners->wake.data = listeners;
    for (unsigned i = 0; i < listeners->count; i++)
        await_request(&listeners->items[i]);
}

void listeners_renew(Listeners *listeners)
{
    Error error = {0};
    for (unsigned i = 0; i < listeners->count && error.code == ERROR_NONE; i++)
        if (!tls_renew(&listeners->items[i].endpoint.tls, listeners->config, &error))
            log_line(LEVEL_ERROR, "the certificates stay as they were: %s", error.message);
}

void listeners_log_refusals(Listeners *listeners)
{
    for (unsigned i = 0; i < listeners->count; i++)
        tls_log_refusals(&listeners->items[i].endpoint.tls);
}

void listeners_close(Listeners *listeners)
{
    /* Freeing an exchange waits for its callback, so none is left to wake a closed handle. */
    g_hash_table_remove_all(listeners->exchanges);
    for (; listeners->count > 0; listeners->count--)
        endpoint_close(&listeners->items[listeners->count - 1].endpoint);
    if (g_steal_pointer(&listeners->wake.data))
        uv_close((uv_handle_t *)&listeners->wake, NULL);
}

void listeners_free(Listeners *listeners)
{
    if (!listeners)
        return;
    listeners_close(listeners);
    g_hash_table_unref(listeners->exchanges);
    g_hash_table_unref(listeners->backlogs);
    g_async_queue_unref(listeners->finished);
    g_free(listeners->items);
    g_free(listeners);
}
