/* One request, from its arrival to its answer. It belongs to the loop, except while it is being
 * prepared or has a lane; then it belongs to that thread. */
#pragma once

#include "daemon/engine/call.h"
#include "daemon/server/server.h"

typedef struct Job Job;

struct Request {
    Call call; /* first, so that a handler's call leads here */
    Task task; /* its error is the request's */
    Server *server;
    Exchange *exchange; /* NULL once answered, and for the daemon's own requests */
    bool read_only;
    uint64_t arrival; /* its place among all requests */
    int64_t arrived_at;

    GBytes *bytes; /* until they are decoded */
    size_t held_bytes;
    enum { REQUEST_RAW, REQUEST_PREPARING, REQUEST_PREPARED } stage;
    Frame frame;
    Batch *batch;

    Slot *slot;
    Job *job;
    Lane lane;
    uint32_t window; /* for a new model */

    GBytes *result;
    bool has_entry;       /* one was committed */
    bool is_final;        /* the final commit is made */
    Grammar *undone;      /* what call_undo_grammar replaced, until its commit */
    Store *store_to_sync; /* before the answer */
};

static inline bool request_changes(const Request *request)
{
    MethodKind kind = request->frame.method->kind;
    return kind == METHOD_CHANGE || kind == METHOD_JOB;
}

/* request.c */
Request *request_new(Server *server);
void request_free(Request *request);
/* Gives the request its slot, and the settings that it needs. */
void request_bind(Request *request);
/* Splits its text, unless that is done or there is none. Off the loop. */
void request_split(Request *request);
/* Replies with the error, or else with the result. */
void request_reply(Request *request);
/* Replies, and frees the request. */
void request_finish(Request *request);
void request_refuse(Request *request, ErrorCode code, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* Refuses the request as busy if the daemon is stopping or so many of its kind are waiting. */
bool request_refuse_if_busy(Request *request, size_t waiting, const char *kind);

/* intake.c: a Receiver, whose context is the Server. */
void intake_receive(void *context, Exchange *exchange, GBytes *bytes, bool read_only);

/* lanes.c: queues a query or change; starts whatever can start; refuses all that wait. */
void lanes_admit(Request *request);
void lanes_advance(Server *server);
/* Once the daemon is at rest, gives spare device memory back. */
void lanes_tick(Server *server);
void lanes_refuse_waiting(Server *server);

/* call.c: runs the request's handler. On its lane's thread. */
void call_run(Request *request);

/* commit.c: commits what the handler has not, and completes the result. With the turn. */
void commit_finish(Request *request);

/* instant.c: answers a METHOD_INSTANT, now or later. */
void instant_serve(Request *request);

/* The methods that work on a slot rather than on a model, in lifecycle.c and backup.c. `backup`
 * and `upload` run on the disk lane, without the turn. */
void serve_create(Request *request);
void serve_drop(Request *request);
void serve_backup(Request *request);
void serve_upload(Request *request);
void serve_restore(Request *request);
/* Whether a `drop` with this id has counted. Any thread. */
bool drop_is_repeated(const Request *request);
/* backup.c: reads the upload that the request names, and deletes it. */
GBytes *take_upload(Request *request);
