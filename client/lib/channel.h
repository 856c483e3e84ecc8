/* One connection to the daemon, which carries numbered frames. It never sends a frame again and
 * is never reopened. One thread uses it; nng's threads fill its inbox. */
#pragma once

#include <glib.h>
#include <stdint.h>

#include "proto/wire/error.h"

enum { CHANNEL_MAX_IN_FLIGHT = 4096 };

typedef struct {
    char *ca_file, *certificate_file, *key_file, *server_name; /* any may be NULL */
} TlsSettings;

typedef struct Channel Channel;

Channel *channel_open(const char *url, const TlsSettings *tls, Error *error);
void channel_close(Channel *channel);

/* Queues a frame. `number` has its top bit set. A failure shows as CHANNEL_LOST. */
void channel_send(Channel *channel, uint32_t number, GBytes *frame);

typedef enum { CHANNEL_REPLY, CHANNEL_TIMEOUT, CHANNEL_LOST } ChannelEvent;

/* Waits until `deadline` on the monotonic clock; 0 is for ever. The caller owns `*reply`. */
ChannelEvent channel_receive(Channel *channel, int64_t deadline, uint32_t *number, GBytes **reply);
