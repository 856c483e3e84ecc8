/* Who may connect: socket permissions, client certificates, and the rule on plain tcp. */
#include "daemon/server/net/endpoint.h"

#include <arpa/inet.h>
#include <errno.h>
#include <grp.h>
#include <nng/protocol/reqrep0/rep.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#include "daemon/base/lock_file.h"
#include "proto/wire/address.h"
#include "proto/wire/frame.h"

/* Past its limit nng hangs up without a word, so that limit stands above ours. */
enum { RECEIVE_LIMIT = FRAME_MAX_BYTES + (16 << 20) };

/* This replaces the C library's sendmsg, for nng's sake. When a peer leaves before the greeting,
 * nng 1.5 turns EPIPE into NNG_ECLOSED, takes that for its own listener closing, and never accepts
 * again. After ECONNRESET it carries on. Reopening a dead listener instead would hang up on every
 * other client, and a TLS listener cannot be probed without a client's key. */
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
ssize_t sendmsg(int socket, const struct msghdr *message, int flags)
{
    ssize_t sent = syscall(SYS_sendmsg, socket, message, flags);
    if (sent < 0 && errno == EPIPE)
        errno = ECONNRESET;
    return sent;
}

static bool check(int status, Error *error)
{
    return status == 0 || error_set(error, status == NNG_EADDRINUSE ? ERROR_CONFLICT : ERROR_USAGE,
                                    "%s", nng_strerror(status));
}

static bool prepare_ipc(Endpoint *endpoint, nng_listener listener, const char *url,
                        const Config *config, Error *error)
{
    const char *path = address_path(url);
    g_autofree char *directory = g_path_get_dirname(path);
    g_autofree char *lock = g_strconcat(path, ".lock", NULL);
    struct stat status;

    if (g_mkdir_with_parents(directory, 0755) != 0)
        return error_set(error, ERROR_USAGE, "cannot create %s: %s", directory, g_strerror(errno));
    if (!address_check_private(url, error))
        return false;
    /* nng would delete whatever stands at the path. */
    if (lstat(path, &status) == 0 && !S_ISSOCK(status.st_mode))
        return error_set(error, ERROR_USAGE, "a file that is no socket is in the way");
    endpoint->lock = lock_file_take(lock, "this socket", error);
    int mode = (int)strtol(config->socket_mode, NULL, 8);
    /* Until the socket has its own group, the daemon's gets no access. */
    return endpoint->lock >= 0 &&
           check(nng_listener_set_int(listener, NNG_OPT_IPC_PERMISSIONS,
                                      config->socket_group ? mode & 0700 : mode),
                 error);
}

static bool give_to_group(const char *path, const Config *config, Error *error)
{
    const struct group *group = getgrnam(config->socket_group);
    if (!group)
        return error_set(error, ERROR_USAGE, "\"socket_group\": there is no group \"%s\"",
                         config->socket_group);
    if (chown(path, (uid_t)-1, group->gr_gid) != 0 ||
        chmod(path, (mode_t)strtol(config->socket_mode, NULL, 8)) != 0)
        return error_set(error, ERROR_USAGE, "\"socket_group\": %s", g_strerror(errno));
    return true;
}

static bool is_loopback(const char *host)
{
    struct in_addr old;
    struct in6_addr modern;
    if (inet_pton(AF_INET, host, &old) == 1)
        return ntohl(old.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
    if (inet_pton(AF_INET6, host, &modern) == 1)
        return IN6_IS_ADDR_LOOPBACK(&modern);
    return strcmp(host, "localhost") == 0;
}

static bool check_plain_tcp(const char *url, const Config *config, Error *error)
{
    nng_url *parts = NULL;
    if (!check(nng_url_parse(&parts, url), error))
        return false;
    bool allowed = config->allow_plain_tcp || is_loopback(parts->u_hostname);
    nng_url_free(parts);
    return allowed || error_set(error, ERROR_USAGE,
                                "plain tcp beyond loopback lets anyone in: use tls+tcp, or set "
                                "\"allow_plain_tcp\"");
}

bool endpoints_check(const Config *config, Error *error)
{
    const GStrv lists[] = {config->listen, config->listen_read_only};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        for (GStrv url = lists[i]; *url; url++)
            if (g_str_has_prefix(*url, "tcp") && !check_plain_tcp(*url, config, error))
                return error_prefix(error, "cannot listen on %s", *url);
    return true;
}

static bool listen_on(Endpoint *endpoint, const char *url, const Config *config, Error *error)
{
    const char *path = address_path(url);
    struct sockaddr_un longest;
    if (path && strlen(path) >= sizeof longest.sun_path)
        return error_set(error, ERROR_USAGE, "a socket's path may have %zu bytes at most",
                         sizeof longest.sun_path - 1);

    nng_listener listener;
    endpoint->is_open = check(nng_rep0_open(&endpoint->socket), error);
    if (!endpoint->is_open ||
        !check(nng_socket_set_size(endpoint->socket, NNG_OPT_RECVMAXSZ, RECEIVE_LIMIT), error) ||
        !check(nng_listener_create(&listener, endpoint->socket, url), error))
        return false;
    bool prepared = path ? prepare_ipc(endpoint, listener, url, config, error)
                         : !g_str_has_prefix(url, "tls") ||
                               tls_prepare(&endpoint->tls, listener, config, error);
    return prepared && check(nng_listener_start(listener, 0), error) &&
           (!path || !config->socket_group || give_to_group(path, config, error));
}

bool endpoint_open(Endpoint *endpoint, const char *url, const Config *config, Error *error)
{
    *endpoint = (Endpoint){.lock = -1};
    return listen_on(endpoint, url, config, error) ||
           error_prefix(error, "cannot listen on %s", url);
}

void endpoint_close(Endpoint *endpoint)
{
    if (endpoint->is_open)
        nng_close(endpoint->socket);
    tls_clear(&endpoint->tls);
    if (endpoint->lock >= 0)
        close(endpoint->lock);
    *endpoint = (Endpoint){.lock = -1};
}
