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
    uint32_t grammars_kept;
    bool prune, background_learning;
} CallSettings;

/* Whoever runs the engine. */
typedef struct {
    void *context;
    /* A job has reported an event, or a model may have another grammar. From any thread; may be
     * NULL. */
    void (*on_news)(void *context);
} Host;

/* The rest of a query's result, to be packed once the locks are given up. `pack` is told where the
 * call's sentences start among those that the handler saw. */
typedef struct {
    void *data; /* refers to no model and no device memory */
    void (*pack)(void *data, Call *call, uint32_t first_sentence);
    GDestroyNotify free;
} LateAnswer;

struct Call {
    /* For the handler. */
    Task *task;
    Model *model; /* for a query a snapshot, by the grammar that the parameter `grammar` pins */
    const Value *params;    /* validated against the method table, with the defaults filled in */
    Batch *batch;           /* the split text, for a method that takes text */
    GBytes *entry;          /* for a change or job that takes text: the batch, encoded */
    Packer *result;         /* an open map; discarded if the task fails */
    LateAnswer late_answer; /* may be left empty */
    const Piece *piece;     /* set it to record a piece with the final commit */
    CallSettings settings;
    Engine *engine;
    NamedModel *named, *target;
    Client client;
    char *spent_upload; /* a file to delete when the call ends */
    /* A handler of the loop sets this if it has no news yet. It then runs again at each news, and
     * a last time, with `is_overdue`, after the parameter timeout_ms. */
    bool is_postponed, is_overdue;

    /* For the host. */
    Host host;
    Frame frame;
    const Handler *handler;
    Progress *progress;     /* a job's; the host owns it */
    bool is_background;     /* a `learn` with no client, and no parameters until it runs */
    _Atomic bool cancelled; /* a job or a query then fails at its next step */
    /* A job or new text has run beside other work, which may have held its memory. */
    _Atomic bool had_company;
    bool must_run_alone;  /* so it lacked memory, and is ready to be run again */
    bool lacked_copy;     /* of the pairs that a snapshot of its model reads, at its last try */
    Store *store_to_sync; /* before the answer */

    /* Private. */
    Task own_task;
    const TextRules *split_by; /* the rules that made `batch` */
    GPtrArray *notes;
    GBytes *answer;   /* the result, once it is complete */
    bool is_party;    /* it runs for several calls, which pack its late answer */
    bool has_entry;   /* one was committed */
    bool keeps_model; /* a job lets in only other models' calls, for now */
    bool is_final;    /* the final commit is made */
    bool is_second_try;
    Grammar *grammar_before; /* a change's or job's, while it runs */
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

/* Whether the call will run again, alone, if it now fails for want of memory. */
static inline bool call_gets_second_try(const Call *call)
{
    return call->had_company && !call->has_entry && !call->is_second_try;
}

/* Adds to `notes`, which clients show as warnings. With NULL, the result has the key at least. */
void call_note(Call *call, const char *note);
/* Notes it if the model has only part of what these HANDLER_READS_* flags name. */
void call_note_coverage(Call *call, unsigned reads);

/* Shows other threads the models as they are now, and wakes those who watch them. */
void call_publish(Call *call);

/* Adds a map to the job's `events`, which waiting clients see at once. */
void call_report(Call *call, GBytes *event);

/* Lets others use the device, as a step does, around work that does not need it. A job's time
 * counts under `stage`. */
void call_leave_device(Call *call);
void call_return_to_device(Call *call, const char *stage);

/* Gives a draft its id, makes it durable and publishes it, taking it over. With GRAMMAR_PUSH `undo`
 * returns to the one before. Without, it replaces that one, and keeps its id if it tags and parses
 * alike. The last call of a request is GRAMMAR_FINAL, after the result is complete: the id is added
 * to that as `grammar`, and the reply commits with it. */
enum { GRAMMAR_PUSH = 1, GRAMMAR_FINAL = 2 };
bool call_commit_grammar(Call *call, Grammar *grammar, unsigned flags);

/* Appends an entry to the journal, before the handler applies it to the model, which must then be
 * unable to fail. The request's last commit is ENTRY_FINAL, after the result is complete. */
enum { ENTRY_FINAL = GRAMMAR_FINAL };
bool call_commit_entry(Call *call, EntryKind kind, GBytes *entry, unsigned flags);

/* A final entry, with a draft that replaces the stored grammar. The handler publishes that. */
bool call_commit_entry_and_grammar(Call *call, EntryKind kind, GBytes *entry, Grammar *draft);

/* The final commit of anything else, after the result is complete. */
bool call_commit(Call *call, Commit commit);
/* The same to any store, and synced, but with the model's lock in hand: for a job that then swaps
 * the model, since no query may see the one without the other. */
bool call_commit_alone(Call *call, Store *store, Commit commit);
/* If the store has a receipt of that id, makes it the answer. Either may be NULL. Returns whether
 * the call is answered, or has failed. */
bool call_answer_from_receipt(Call *call, Store *store, const char *id);

/* Once the handler has returned: commits what it has not, such as the receipt. */
void call_commit_rest(Call *call);

/* Holds a query's reply back until all that the store has committed is on the disk. */
void call_sync_before_reply(Call *call);
