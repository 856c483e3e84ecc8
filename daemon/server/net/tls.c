#include "daemon/server/net/tls.h"

#include <netinet/in.h>
#include <nng/supplemental/tls/tls.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "daemon/base/log.h"
#include "proto/wire/counted.h"
#include "proto/wire/pem.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(nng_tls_config, nng_tls_config_free)

static bool check(int status, Error *error)
{
    return status == 0 || error_set(error, ERROR_USAGE, "%s", nng_strerror(status));
}

static char *read_setting(const char *path, const char *setting, Error *error)
{
    if (error->code != ERROR_NONE)
        return NULL;
    if (!path) {
        error_set(error, ERROR_USAGE, "tls+tcp needs the setting \"%s\"", setting);
        return NULL;
    }
    char *text = pem_read(path, ERROR_USAGE, error);
    if (!text)
        error_prefix(error, "\"%s\"", setting);
    return text;
}

static nng_tls_config *load_credentials(const Config *config, Error *error)
{
    g_autofree char *certificate = read_setting(config->tls_certificate, "tls_certificate", error);
    g_autofree char *key = read_setting(config->tls_key, "tls_key", error);
    g_autofree char *authorities = read_setting(config->tls_client_ca, "tls_client_ca", error);
    g_autoptr(nng_tls_config) credentials = NULL;
    if (!authorities || !check(nng_tls_config_alloc(&credentials, NNG_TLS_MODE_SERVER), error))
        return NULL;
    if (nng_tls_config_own_cert(credentials, certificate, key, NULL) != 0)
        error_set(error, ERROR_USAGE, "\"tls_certificate\" or \"tls_key\" is not usable: %s",
                  pem_fault(certificate, pem_fault(key, "they are not a certificate and a key")));
    if (nng_tls_config_ca_chain(credentials, authorities, NULL) != 0)
        error_set(error, ERROR_USAGE, "\"tls_client_ca\" is not usable: %s",
                  pem_fault(authorities, "it is not a list of certificates"));
    /* Without this mode, nng lets in clients that show no certificate. */
    check(nng_tls_config_auth_mode(credentials, NNG_TLS_AUTH_MODE_REQUIRED), error);
    return error->code == ERROR_NONE ? g_steal_pointer(&credentials) : NULL;
}

static bool has_tls_address(GStrv urls)
{
    while (*urls && !g_str_has_prefix(*urls, "tls"))
        urls++;
    return *urls != NULL;
}

bool tls_check(const Config *config, Error *error)
{
    if (!has_tls_address(config->listen) && !has_tls_address(config->listen_read_only))
        return true;
    g_autoptr(nng_tls_config) credentials = load_credentials(config, error);
    return credentials != NULL;
}

bool tls_prepare(Tls *tls, nng_listener listener, const Config *config, Error *error)
{
    g_autoptr(nng_tls_config) fresh = load_credentials(config, error);
    if (!fresh || !check(nng_listener_set_ptr(listener, NNG_OPT_TLS_CONFIG, fresh), error))
        return false;
    g_clear_pointer(&tls->retired, nng_tls_config_free);
    tls->listener = listener;
    tls->retired = tls->current;
    tls->current = g_steal_pointer(&fresh);
    return true;
}

void tls_clear(Tls *tls)
{
    g_clear_pointer(&tls->current, nng_tls_config_free);
    g_clear_pointer(&tls->retired, nng_tls_config_free);
}

/* nng prepares each connection before its client comes, so the next one would still be judged by
 * the old credentials. We take that turn ourselves, and hang up. */
static void use_up_prepared_connection(nng_listener listener)
{
    nng_sockaddr own = {0};
    nng_listener_get_addr(listener, NNG_OPT_LOCADDR, &own);
    struct sockaddr_in old = {
        .sin_family = AF_INET, .sin_port = own.s_in.sa_port, .sin_addr = {own.s_in.sa_addr}};
    struct sockaddr_in6 modern = {.sin6_family = AF_INET6, .sin6_port = own.s_in6.sa_port};
    memcpy(&modern.sin6_addr, own.s_in6.sa_addr, sizeof modern.sin6_addr);

    bool is_old = own.s_family == NNG_AF_INET;
    int stream = socket(is_old ? AF_INET : AF_INET6, SOCK_STREAM | SOCK_CLOEXEC, 0);
    const struct timeval patience = {.tv_sec = 1};
    if (stream < 0 ||
        setsockopt(stream, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience) != 0 ||
        connect(stream, is_old ? (struct sockaddr *)&old : (struct sockaddr *)&modern,
                is_old ? sizeof old : sizeof modern) != 0)
        log_line(LEVEL_WARNING, "one more TLS client will meet the old certificates");
    if (stream >= 0)
        close(stream);
}

bool tls_renew(Tls *tls, const Config *config, Error *error)
{
    if (!tls->current)
        return true;
    if (!tls_prepare(tls, tls->listener, config, error))
        return false;
    use_up_prepared_connection(tls->listener);
    return true;
}

/* The casts here and below are for later releases of nng, which add `const`. */
static uint64_t value_named(nng_stat *scope, const char *name)
{
    nng_stat *stat = (nng_stat *)nng_stat_find(scope, name);
    return stat ? nng_stat_value(stat) : 0;
}

/* nng_stat_find_listener would give the first listener, whichever is asked for. */
static uint64_t failed_handshakes(nng_stat *all, nng_listener listener)
{
    for (nng_stat *scope = (nng_stat *)nng_stat_child(all); scope;
         scope = (nng_stat *)nng_stat_next(scope))
        if (strcmp(nng_stat_name(scope), "listener") == 0 &&
            value_named(scope, "id") == (uint64_t)nng_listener_id(listener))
            return value_named(scope, "auth");
    return 0;
}

/* nng tells of failed handshakes only by a counter, with neither the client's address nor a cause.
 */
void tls_log_refusals(Tls *tls)
{
    nng_stat *all = NULL;
    if (!tls->current || nng_stats_get(&all) != 0)
        return;
    uint64_t refusals = failed_handshakes(all, tls->listener);
    if (refusals > tls->refusals)
        log_line(LEVEL_WARNING,
                 "refused %s: a client needs a certificate that \"tls_client_ca\" signed, and must "
                 "accept the daemon's",
                 counted(refusals - tls->refusals, "TLS connection"));
    tls->refusals = refusals;
    nng_stats_free(all);
}
