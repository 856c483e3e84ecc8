/* Carries requests from nng's threads to the loop, and replies back. Only the loop's thread calls
 * these. */
#pragma once

#include <uv.h>

#include "daemon/settings/config.h"

typedef struct Listeners Listeners;

/* One request's way back to its client. It ends with exchange_reply, or with listeners_close. */
typedef struct Exchange Exchange;

/* The receiver takes `request` over. */
typedef void (*Receiver)(void *context, Exchange *exchange, GBytes *request, bool read_only);

/* Binds every address. Clients can connect from now on, and wait until listeners_start. The
 * configuration must outlive the listeners. */
Listeners *listeners_open(const Config *config, Error *error);
void listeners_start(Listeners *listeners, uv_loop_t *loop, Receiver receive, void *context);

/* Reads the TLS files again, for the connections to come. */
void listeners_renew(Listeners *listeners);
void listeners_log_refusals(Listeners *listeners);

/* Hangs up on all clients. Free the listeners once the loop has ended. */
void listeners_close(Listeners *listeners);
void listeners_free(Listeners *listeners);

/* Names the client: its user and process on `ipc`, else its host. */
void exchange_name_client(const Exchange *exchange, char *name, size_t size);
bool exchange_is_abandoned(const Exchange *exchange);
void exchange_reply(Exchange *exchange, GBytes *reply);
