/* One request, from its arrival to its answer: a Call, and the way back to its client. It belongs
 * to the loop, except that its call belongs to the thread that prepares or runs it. */
#pragma once

#include "daemon/engine/call.h"
#include "daemon/server/server.h"

typedef struct {
    Call *call;
    Server *server;
    Exchange *exchange; /* NULL once answered, and for the daemon's own requests */
    uint64_t arrival;   /* its place among all requests */
    int64_t arrived_at;
    GBytes *bytes; /* until they are decoded */
    size_t held_bytes;
    enum { REQUEST_RAW, REQUEST_PREPARING, REQUEST_PREPARED, REQUEST_RUNNING } stage;
    struct Job *job;
    bool runs_alone; /* a job's second try */
    /* Of new text's second try: it waits for the running requests that arrived before this and may
     * hold its memory. 0 for any other. */
    uint64_t waits_for;
    bool may_gather;
    GPtrArray *gathered; /* Request: the others that run with it, on its thread; or NULL */
} Request;

Request *request_new(Server *server);
void request_free(Request *request);

/* Who does what to which model, for the log. The caller frees it. */
char *request_describe(const Request *request);

/* Replies with the call's error, or else with this result. */
void request_reply(Request *request, GBytes *result);
/* Replies with the call's outcome, and frees the request. */
void request_finish(Request *request);
void request_refuse(Request *request, ErrorCode code, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* Refuses the request as busy if the daemon is stopping or so many of its kind are waiting. */
bool request_refuse_if_busy(Request *request, size_t waiting, const char *kind);

/* Runs `work` on libuv's pool, and then `done`, which may be NULL, on the loop. */
void pool_run(Server *server, void (*work)(void *data), void (*done)(void *data), void *data);
