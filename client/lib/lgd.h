/* The C client library of lgd, the grammar-learning daemon.
 *
 * A client belongs to one thread at a time; make one for each thread. It cannot be used after
 * fork(). Strings that you pass are copied. A function that can fail returns an lgd_status, and
 * lgd_error_message then tells more. Every `result` argument may be NULL; otherwise it receives a
 * result to free, or NULL on failure. Running out of memory aborts.
 *
 * The daemon's `describe` method lists the methods and their parameters. */
#ifndef LGD_H
#define LGD_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct lgd_client lgd_client;
typedef struct lgd_pending lgd_pending;
typedef struct lgd_result lgd_result;

/* The numbers never change. Later releases may add to them. */
typedef enum {
    LGD_OK = 0,
    LGD_ERROR_USAGE = 1,        /* a malformed request, or a wrong type or range */
    LGD_ERROR_BAD_INPUT = 2,    /* text that cannot be taken */
    LGD_ERROR_UNKNOWN_NAME = 3, /* no such word, class, model, job or method */
    LGD_ERROR_UNREACHABLE = 4,  /* no answer: a change may or may not have been made */
    LGD_ERROR_BUSY = 5,         /* the daemon's queue stayed full */
    LGD_ERROR_MEMORY = 6,       /* the daemon's memory budget is full */
    LGD_ERROR_NOT_READY = 7,    /* the model lacks text, classes or a proposal */
    LGD_ERROR_CONFLICT = 8,     /* a request id was used before, for another request */
    LGD_ERROR_DENIED = 9,
    LGD_ERROR_VERSION = 10,
    LGD_ERROR_CANCELLED = 11,
    LGD_ERROR_STORE = 12,
    LGD_ERROR_DEVICE = 13,
    LGD_ERROR_INTERNAL = 14
} lgd_status;

/* The library's release, as "1.0.0". */
const char *lgd_version(void);
/* "ok", or the error's code as the protocol spells it. */
const char *lgd_status_name(lgd_status status);

/* Clients */

/* A NULL `url` finds the local daemon as lgctl does. Nothing is connected yet. */
lgd_client *lgd_client_new(const char *url);
/* Also frees the calls that were sent and not received. */
void lgd_client_free(lgd_client *client);
const char *lgd_url(const lgd_client *client);
/* The cause of the last failure, valid until the client is next used. */
const char *lgd_error_message(const lgd_client *client);

/* The model of later calls. NULL is `default`. */
void lgd_set_model(lgd_client *client, const char *model);

/* PEM files for a tls+tcp:// address. The CA is required. Without `key_file` the key is in the
 * certificate's file. Without `server_name` the daemon's certificate must name the address's host.
 */
void lgd_set_tls(lgd_client *client, const char *ca_file, const char *certificate_file,
                 const char *key_file, const char *server_name);

/* For how long a call is tried again, under the same request id, after `busy` or after the
 * connection is lost: 60,000 ms unless set. A daemon that was never reached fails at once. */
void lgd_set_retry(lgd_client *client, uint32_t milliseconds);
/* Makes a call treat a daemon that it cannot reach as one that it has lost, and so try again. */
void lgd_expect_daemon(lgd_client *client);
/* Called when a connection is lost and the retries begin. */
typedef void (*lgd_notice_function)(const char *message, void *context);
void lgd_set_notice(lgd_client *client, lgd_notice_function notice, void *context);
/* How long to wait for one reply. 0, the default, is for ever. */
void lgd_set_timeout(lgd_client *client, uint32_t milliseconds);

/* Optional: the first call connects too. */
lgd_status lgd_connect(lgd_client *client);

/* Calls. `params` is a msgpack map, or a JSON object, or NULL for none. */

/* A job's method gives {"job": N} at once: see lgd_wait and lgd_run. */
lgd_status lgd_call(lgd_client *client, const char *method, const void *params, size_t size,
                    lgd_result **result);
lgd_status lgd_call_json(lgd_client *client, const char *method, const char *params,
                         lgd_result **result);

/* Up to 4,096 calls may be in flight, and be received in any order. lgd_receive frees `pending`.
 * A change counts once for one `request_id`, even from another process; NULL makes a fresh id. */
lgd_status lgd_send(lgd_client *client, const char *method, const void *params, size_t size,
                    const char *request_id, lgd_pending **pending);
lgd_status lgd_send_json(lgd_client *client, const char *method, const char *params,
                         const char *request_id, lgd_pending **pending);
lgd_status lgd_receive(lgd_client *client, lgd_pending *pending, lgd_result **result);

/* Adds UTF-8 text of whole sentences, under 64 MiB, to the model. On LGD_OK it is durable. */
enum { LGD_TOKENIZED = 1 }; /* one sentence a line, words separated by white space */
lgd_status lgd_submit(lgd_client *client, const char *text, size_t size, unsigned flags,
                      const char *request_id, lgd_result **result);

/* Jobs */

/* Sees the job's `job`, `state`, `stage`, `done`, `total` and new `events` several times a second.
 * It must not use the client. Returning non-zero ends the wait with LGD_ERROR_CANCELLED, and
 * leaves the job running. */
typedef int (*lgd_progress_function)(const lgd_result *state, void *context);

/* Waits for a job, and gives its result or its error. `progress` may be NULL. */
lgd_status lgd_wait(lgd_client *client, uint64_t job, lgd_progress_function progress, void *context,
                    lgd_result **result);
/* Starts a job and waits for it. If the daemon restarts meanwhile, the job is asked for again. */
lgd_status lgd_run(lgd_client *client, const char *method, const void *params, size_t size,
                   lgd_progress_function progress, void *context, lgd_result **result);
lgd_status lgd_run_json(lgd_client *client, const char *method, const char *params,
                        lgd_progress_function progress, void *context, lgd_result **result);

/* Results. What these return lives as long as the result, which may outlive its client. */

const void *lgd_result_msgpack(const lgd_result *result, size_t *size);
/* One line. Binaries become Base64 strings. */
const char *lgd_result_json(const lgd_result *result);
/* A value at the top level: 0, NaN or NULL if it is missing, nil or of another type. */
int64_t lgd_result_integer(const lgd_result *result, const char *key);
double lgd_result_number(const lgd_result *result, const char *key);
const char *lgd_result_string(const lgd_result *result, const char *key);
void lgd_result_free(lgd_result *result);

#ifdef __cplusplus
}
#endif

#endif
