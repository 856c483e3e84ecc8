/* What a method's handler sees. Handlers are blocking C, run off the loop, and have the device to
 * themselves except inside a job's task_step. They report failure through the task. */
#pragma once

#include "daemon/engine/entries.h"
#include "daemon/learn/model.h"
#include "daemon/store/store.h"

typedef struct Call Call;
struct Call {
    Task *task;
    Model *model;
    const Value *params; /* validated against the method table, with the defaults filled in */
    const Batch *batch;  /* the split text, for a method that takes text */
    Packer *result;      /* an open map; discarded if the task fails */
    GBytes *entry;       /* for a change or job that takes text: the batch, encoded */
    const Piece *piece;  /* set it to record a piece with the final commit */
    bool prune;          /* the setting of that name */
};

typedef struct {
    const char *method; /* NULL ends a list */
    void (*run)(Call *call);
} Handler;

/* One list a topic, as in the method table, each in handlers/TOPIC.c. */
extern const Handler corpus_handlers[], grammar_handlers[], class_handlers[], similarity_handlers[],
    word_handlers[], graph_handlers[], export_handlers[], shard_handlers[];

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

/* Adds a map to the job's `events`, which waiting clients see at once. */
void call_report(Call *call, GBytes *event);

/* The model's store, for reading; NULL before its first change. */
Store *call_store(Call *call);
/* Holds a query's reply back until all that the store has committed is on the disk. */
void call_sync_before_reply(Call *call);
