/* One call of a method: its parameters, its model, its result and its commit.
 *
 * A handler is blocking C, and reports failure through the task. On a lane that uses the device it
 * has the model and the device to itself, except inside task_step and task_aside. A change goes in
 * this order: reserve memory, commit, apply. So what does not fit never reaches the store, and what
 * is in the store is never missing from the model. */
#pragma once

#include "daemon/engine/engine.h"
#include "daemon/engine/entries.h"
#include "daemon/engine/handler.h"
#include "daemon/engine/progress.h"

/* The settings that a call needs, as they were when it came. */
typedef struct {
    uint32_t window; /* for a new model */
    bool prune;
} CallSettings;

/* Whoever runs the engine. */
typedef struct {
    void *context;
    /* A job has reported an event, or a model has changed. From any thread; may be NULL. */
    void (*on_news)(void *context);
} Host;

struct Call {
    /* For the handler. */
    Task *task;
    Model *model;
    Grammar *grammar;    /* the one that a query answers from, held until the call ends */
    const Value *params; /* validated against the method table, with the defaults filled in */
    Batch *batch;        /* the split text, for a method that takes text */
    GBytes *entry;       /* for a change or job that takes text: the batch, encoded */
    Packer *result;      /* an open map; discarded if the task fails */
    const Piece *piece;  /* set it to record a piece with the final commit */
    CallSettings settings;
    Engine *engine;
    NamedModel *named, *target;
    /* A handler of the loop sets this if it has no news yet. It then runs again at each news, and
     * a last time, with `is_overdue`, after the parameter timeout_ms. */
    bool is_postponed, is_overdue;

    /* For the host. */
    Host host;
    Frame frame;
    const Handler *handler;
    Progress *progress; /* a job's; the host owns it */
    bool is_background; /* a `learn` with no client, and no parameters until it runs */
    _Atomic bool cancelled;
    Store *store_to_sync; /* before the answer */

    /* Private. */
    Task own_task;
    const TextRules *split_by; /* the rules that made `batch` */
    GPtrArray *notes;
    GBytes *answer;  /* the result, once it is complete */
    bool has_entry;  /* one was committed */
    bool is_final;   /* the final commit is made */
    Grammar *undone; /* what call_undo_grammar replaced, until its commit */
};

/* ---- For the host, in this order. All but call_run are quick. */

Call *call_new(Engine *engine, Host host, CallSettings settings);
/* Once the frame is filled in: finds the models that it names. */
void call_bind(Call *call, const Handler *handler);
/* Splits the text, if there is any. call_run does so unless it is done. */
void call_split(Call *call);
void call_run(Call *call);
/* The complete result of a call that succeeded. The call keeps it. */
GBytes *call_answer(Call *call);
void call_free(Call *call);

static inline bool call_has(const Call *call, unsigned flags)
{
    return (call->handler->flags & flags) != 0;
}

static inline bool call_changes(const Call *call)
{
    return call->frame.method->kind == METHOD_CHANGE || call->frame.method->kind == METHOD_JOB;
}

/* Whether it is a `drop` whose id has counted. */
bool call_repeats_drop(const Call *call);

/* ---- For handlers. */

/* Adds to `notes`, which clients show as warnings. With NULL, the result has the key at least. */
void call_note(Call *call, const char *note);
/* Notes it if the model has only part of what these HANDLER_READS_* flags name. */
void call_note_coverage(Call *call, unsigned reads);

/* Adds a map to the job's `events`, which waiting clients see at once. */
void call_report(Call *call, GBytes *event);

/* A job lets go of the model and the device around work that needs neither, whose time counts
 * under `stage`. */
void call_leave_device(Call *call);
void call_return_to_device(Call *call, const char *stage);

/* Makes a grammar durable and publishes it, taking it over. With GRAMMAR_PUSH the one before can
 * be returned to. The last call of a request is GRAMMAR_FINAL, after the result is complete: the
 * reply commits with it. */
enum { GRAMMAR_PUSH = 1, GRAMMAR_FINAL = 2 };
bool call_commit_grammar(Call *call, Grammar *grammar, unsigned flags);

/* Appends an entry to the journal, before the handler applies it to the model, which must then be
 * unable to fail. The request's last commit is ENTRY_FINAL, after the result is complete. */
enum { ENTRY_FINAL = GRAMMAR_FINAL };
bool call_commit_entry(Call *call, EntryKind kind, GBytes *entry, unsigned flags);

/* A final entry, with a grammar that replaces the stored one. The handler publishes that. */
bool call_commit_entry_and_grammar(Call *call, EntryKind kind, GBytes *entry,
                                   const Grammar *grammar);

/* Returns to the grammar before the last pushed one; or ERROR_NOT_READY. For a change that commits
 * nothing else: it commits with the reply, once the handler has returned. */
bool call_undo_grammar(Call *call);

/* Once the handler has returned: commits what it has not, such as the receipt. */
void call_commit_rest(Call *call);

/* Holds a query's reply back until all that the store has committed is on the disk. */
void call_sync_before_reply(Call *call);
