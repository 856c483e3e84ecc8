/* The daemon's side of TLS: its credentials, their renewal, and news of refused clients. */
#pragma once

#include <nng/nng.h>

#include "daemon/settings/config.h"

typedef struct {
    nng_listener listener;
    /* The credentials in use; NULL where the address has no TLS. */
    struct nng_tls_config *current;
    /* Those before. nng's threads read its pointer without a lock, and may just have done so. */
    struct nng_tls_config *retired;
    uint64_t refusals; /* that have been logged */
} Tls;

/* Whether the TLS files can be read and used, if an address needs them. It starts nng's threads, so
 * a daemon must have blocked its signals before. */
bool tls_check(const Config *config, Error *error);

/* Before the listener starts. Clear it even after a failure. */
bool tls_prepare(Tls *tls, nng_listener listener, const Config *config, Error *error);
void tls_clear(Tls *tls);

/* These do nothing where the address has no TLS. Open connections outlive a renewal. */
bool tls_renew(Tls *tls, const Config *config, Error *error);
void tls_log_refusals(Tls *tls);
