/* The socket is a raw REQ: a cooked one sends requests again by itself, which would run a change
 * twice on a daemon that got no request id, and hides a lost connection from the caller. */
#include "client/lib/channel.h"

#include <nng/nng.h>
#include <nng/protocol/reqrep0/req.h>
#include <nng/supplemental/tls/tls.h>
#include <string.h>

#include "proto/wire/address.h"
#include "proto/wire/pem.h"

enum { NEVER_MS = 1 << 30, LARGE_FRAME_BYTES = 1 << 20 };

struct Channel {
    nng_socket socket;
    nng_aio *receiver;
    GAsyncQueue *inbox; /* nng_msg, or &lost_marker */
    /* nng takes only messages of its own. One thread copies the large frames into those, and the
     * frames that must not overtake them, while the caller prepares the next. */
    GThreadPool *copier;
    gint backlog;
};

typedef struct {
    uint32_t number;
    GBytes *bytes;
} QueuedFrame;

static char lost_marker;

static void free_inbox_item(void *item)
{
    if (item != &lost_marker)
        nng_msg_free(item);
}

static void on_received(void *context)
{
    Channel *channel = context;
    if (nng_aio_result(channel->receiver) != 0) {
        g_async_queue_push(channel->inbox, &lost_marker);
        return;
    }
    g_async_queue_push(channel->inbox, nng_aio_get_msg(channel->receiver));
    nng_recv_aio(channel->socket, channel->receiver);
}

static void on_disconnected(nng_pipe pipe, nng_pipe_ev event, void *context)
{
    (void)pipe;
    (void)event;
    g_async_queue_push(((Channel *)context)->inbox, &lost_marker);
}

static bool load_credentials(nng_tls_config *config, const TlsSettings *tls, Error *error)
{
    g_autofree char *authority = pem_read(tls->ca_file, ERROR_BAD_INPUT, error);
    if (!authority)
        return false;
    if (nng_tls_config_ca_chain(config, authority, NULL) != 0)
        return error_set(error, ERROR_BAD_INPUT, "%s holds no usable PEM certificate: %s",
                         tls->ca_file, pem_fault(authority, "it is damaged, or of another kind"));
    if (!tls->certificate_file)
        return true;

    const char *key_file = tls->key_file ? tls->key_file : tls->certificate_file;
    g_autofree char *certificate = pem_read(tls->certificate_file, ERROR_BAD_INPUT, error);
    g_autofree char *key = pem_read(key_file, ERROR_BAD_INPUT, error);
    if (!certificate || !key)
        return false;
    if (nng_tls_config_own_cert(config, certificate, key, NULL) != 0)
        return error_set(
            error, ERROR_BAD_INPUT,
            "%s and %s are not a PEM certificate and its unencrypted key: %s",
            tls->certificate_file, key_file,
            pem_fault(certificate, pem_fault(key, "one is damaged, or of another kind")));
    return true;
}

/* Without a server name and the mode REQUIRED, nng would accept any certificate. */
static bool secure_dialer(nng_dialer dialer, const char *url, const TlsSettings *tls, Error *error)
{
    nng_tls_config *config = NULL;
    nng_url *parts = NULL;
    int status = nng_url_parse(&parts, url);

    if (status == 0)
        status = nng_tls_config_alloc(&config, NNG_TLS_MODE_CLIENT);
    if (status == 0)
        status = nng_tls_config_auth_mode(config, NNG_TLS_AUTH_MODE_REQUIRED);
    if (status == 0)
        status = nng_tls_config_server_name(config, tls->server_name ? tls->server_name
                                                                     : parts->u_hostname);
    bool loaded = status == 0 && load_credentials(config, tls, error);
    if (loaded)
        status = nng_dialer_set_ptr(dialer, NNG_OPT_TLS_CONFIG, config);
    g_clear_pointer(&config, nng_tls_config_free);
    g_clear_pointer(&parts, nng_url_free);
    if (status != 0)
        return error_set(error, ERROR_USAGE, "cannot set up TLS: %s", nng_strerror(status));
    return loaded;
}

static bool uses_tls(const char *url)
{
    return g_str_has_prefix(url, "tls+tcp");
}

static bool check_address(const char *url, const TlsSettings *tls, Error *error)
{
    if (!address_path(url) && !g_str_has_prefix(url, "tcp") && !uses_tls(url))
        return error_set(error, ERROR_USAGE,
                         "\"%s\" is not an address: use ipc://PATH, tcp://HOST:PORT or "
                         "tls+tcp://HOST:PORT",
                         url);
    if (!uses_tls(url) &&
        (tls->ca_file || tls->certificate_file || tls->key_file || tls->server_name))
        return error_set(error, ERROR_USAGE, "TLS settings need a tls+tcp:// address, not %s", url);
    if (uses_tls(url) && !tls->ca_file)
        return error_set(error, ERROR_USAGE, "a tls+tcp:// address needs the CA's certificate");
    if (tls->key_file && !tls->certificate_file)
        return error_set(error, ERROR_USAGE, "a TLS key needs its certificate");
    return address_check_private(url, error);
}

static int open_socket(Channel *channel)
{
    int status = nng_req0_open_raw(&channel->socket);
    if (status == 0)
        status = nng_socket_set_int(channel->socket, NNG_OPT_SENDBUF, 2 * CHANNEL_MAX_IN_FLIGHT);
    if (status == 0)
        status = nng_socket_set_size(channel->socket, NNG_OPT_RECVMAXSZ, 0);
    if (status == 0)
        status = nng_socket_set_ms(channel->socket, NNG_OPT_RECONNMINT, NEVER_MS);
    if (status == 0)
        status = nng_pipe_notify(channel->socket, NNG_PIPE_EV_REM_POST, on_disconnected, channel);
    if (status == 0)
        status = nng_aio_alloc(&channel->receiver, on_received, channel);
    return status;
}

static const char *explain(int status, const char *url)
{
    if (status == NNG_EPEERAUTH)
        return "its certificate is not signed by the CA, or is for another server name";
    if (uses_tls(url) && (status == NNG_ECRYPTO || status == NNG_ECLOSED ||
                          status == NNG_ECONNRESET || status == NNG_ECONNSHUT))
        return "the TLS handshake failed (check the CA, the server name and the client "
               "certificate)";
    if (status == NNG_ECONNREFUSED || status == NNG_ENOENT)
        return "nothing listens there";
    return nng_strerror(status);
}

/* What to add when a certificate may have been refused for being an IP address's. */
static const char *address_hint(int status, const char *url, const TlsSettings *tls)
{
    nng_url *parts = NULL;
    if ((status != NNG_EPEERAUTH && status != NNG_ECRYPTO) || nng_url_parse(&parts, url) != 0)
        return "";
    bool is_address =
        g_hostname_is_ip_address(tls->server_name ? tls->server_name : parts->u_hostname);
    nng_url_free(parts);
    return is_address
               ? ". The server name is an IP address, which older TLS libraries never find in a "
                 "certificate: give one of its DNS names (lgctl --tls-server-name)"
               : "";
}

static bool dial(Channel *channel, const char *url, const TlsSettings *tls, Error *error)
{
    nng_dialer dialer;
    int status = open_socket(channel);
    if (status != 0)
        return error_set(error, ERROR_INTERNAL, "cannot open a socket: %s", nng_strerror(status));
    status = nng_dialer_create(&dialer, channel->socket, url);
    if (status != 0)
        return error_set(error, ERROR_USAGE, "\"%s\" is not an address: %s", url,
                         nng_strerror(status));
    if (uses_tls(url) && !secure_dialer(dialer, url, tls, error))
        return false;
    if (!address_path(url))
        (void)nng_dialer_set_bool(dialer, NNG_OPT_TCP_KEEPALIVE, true);
    status = nng_dialer_start(dialer, 0);
    if (status != 0)
        return error_set(error, ERROR_UNREACHABLE, "cannot reach the daemon at %s: %s%s", url,
                         explain(status, url), address_hint(status, url, tls));
    nng_recv_aio(channel->socket, channel->receiver);
    return true;
}

Channel *channel_open(const char *url, const TlsSettings *tls, Error *error)
{
    if (!check_address(url, tls, error))
        return NULL;
    Channel *channel = g_new0(Channel, 1);
    channel->inbox = g_async_queue_new_full(free_inbox_item);
    if (dial(channel, url, tls, error))
        return channel;
    channel_close(channel);
    return NULL;
}

void channel_close(Channel *channel)
{
    if (channel->copier)
        g_thread_pool_free(channel->copier, FALSE, TRUE);
    if (channel->receiver)
        nng_aio_stop(channel->receiver);
    nng_close(channel->socket);
    g_clear_pointer(&channel->receiver, nng_aio_free);
    g_async_queue_unref(channel->inbox);
    g_free(channel);
}

static void send_now(Channel *channel, uint32_t number, GBytes *frame)
{
    size_t size = 0;
    const void *data = g_bytes_get_data(frame, &size);
    nng_msg *message = NULL;

    if (nng_msg_alloc(&message, size) != 0)
        g_error("out of memory for a request of %zu bytes", size);
    memcpy(nng_msg_body(message), data, size);
    if (nng_msg_header_append_u32(message, number) != 0 ||
        nng_sendmsg(channel->socket, message, 0) != 0) {
        nng_msg_free(message);
        g_async_queue_push(channel->inbox, &lost_marker);
    }
}

static void send_queued(void *data, void *context)
{
    g_autofree QueuedFrame *frame = data;
    Channel *channel = context;
    send_now(channel, frame->number, frame->bytes);
    g_bytes_unref(frame->bytes);
    g_atomic_int_add(&channel->backlog, -1);
}

void channel_send(Channel *channel, uint32_t number, GBytes *frame)
{
    if (g_bytes_get_size(frame) < LARGE_FRAME_BYTES && g_atomic_int_get(&channel->backlog) == 0) {
        send_now(channel, number, frame);
        return;
    }
    if (!channel->copier)
        channel->copier = g_thread_pool_new(send_queued, channel, 1, TRUE, NULL);
    g_atomic_int_inc(&channel->backlog);
    QueuedFrame queued = {number, g_bytes_ref(frame)};
    g_thread_pool_push(channel->copier, g_memdup2(&queued, sizeof queued), NULL);
}

ChannelEvent channel_receive(Channel *channel, int64_t deadline, uint32_t *number, GBytes **reply)
{
    int64_t left = deadline - g_get_monotonic_time();
    void *item = deadline ? g_async_queue_timeout_pop(channel->inbox, MAX(left, 0))
                          : g_async_queue_pop(channel->inbox);
    if (!item)
        return CHANNEL_TIMEOUT;
    if (item == &lost_marker)
        return CHANNEL_LOST;
    if (nng_msg_header_trim_u32(item, number) != 0)
        *number = 0;
    *reply =
        g_bytes_new_with_free_func(nng_msg_body(item), nng_msg_len(item), free_inbox_item, item);
    return CHANNEL_REPLY;
}
