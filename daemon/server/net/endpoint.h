/* One address that the daemon listens on, with the checks and options that its transport needs. */
#pragma once

#include "daemon/server/net/tls.h"

typedef struct {
    nng_socket socket; /* REP */
    int lock;          /* of an ipc socket's path, or -1 */
    Tls tls;
    bool is_open;
} Endpoint;

/* Refuses plain tcp beyond loopback, unless the configuration allows it. Binds nothing. */
bool endpoints_check(const Config *config, Error *error);

/* For an address of a configuration that passed that check. Close it even after a failure. */
bool endpoint_open(Endpoint *endpoint, const char *url, const Config *config, Error *error);
void endpoint_close(Endpoint *endpoint);
