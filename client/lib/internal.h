/* What the library's own files share. Not installed. */
#pragma once

#include "client/lib/channel.h"
#include "client/lib/result.h"

struct lgd_client {
    char *url, *model;
    TlsSettings tls;
    uint32_t retry_ms, timeout_ms;
    bool expects_daemon;
    lgd_notice_function notice;
    void *notice_context;
    Channel *channel;     /* NULL when not connected */
    uint64_t connections; /* made so far: a change tells that the daemon may have restarted */
    uint32_t last_number;
    GQueue pending; /* lgd_pending, in the order sent */
    Error error;
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(lgd_result, lgd_result_free)

/* Each public function that can fail starts with client_begin, and ends with client_finish, which
 * hands `result` (may be NULL) over or frees it. */
void client_begin(lgd_client *client);
lgd_status client_finish(lgd_client *client, lgd_result *result, lgd_result **destination);

/* A call that leaves its failure in client->error. `params` and `request_id` may be NULL. */
lgd_result *client_call(lgd_client *client, const char *method, GBytes *params,
                        const char *request_id);
/* Takes the daemon's {code, message} as the client's error. */
void client_adopt_error(lgd_client *client, const Value *error);
void pending_free(lgd_pending *pending);

/* Borrows a caller's msgpack; NULL for none. */
GBytes *params_borrow(const void *params, size_t size);

/* A result takes its message over. `value` is a map within it. */
lgd_result *result_new(Message *message, const Value *value);
/* Makes the result stand for one of its fields. */
void result_narrow(lgd_result *result, const char *key);
