/* What an lgctl command sees. Most commands are a method, a list of positional fields and a
 * printer: their flags and help come from the method table. */
#pragma once

#include <stdio.h>

#include "proto/methods/methods.h"
#include "proto/wire/pack.h"
#include "proto/wire/unpack.h"

typedef struct Connection Connection;

typedef struct {
    Connection *connection;
    bool json;
    const Value *options; /* every flag and positional field by name, checked, defaults filled in */
    char **arguments;     /* the positional arguments that no field took */
    Error error;          /* printed on exit; its code picks the exit status */
    const Value *given;   /* those of the options that the user gave */
    void (*on_event)(const Value *event); /* sees each event of an awaited job; may be NULL */
} Invocation;

typedef struct {
    const char *name;       /* NULL ends a list */
    const char *usage;      /* of the arguments: "WORD", "[FILE...]" */
    const char *summary;    /* NULL for the method's */
    const char *method;     /* whose fields are the flags; may be NULL */
    const char *positional; /* the fields given without a flag, in order: "left right" */
    const char *hidden;     /* the method's fields that `run` fills in: "text source" */
    const Field *flags;     /* further flags, for lgctl alone */
    /* With `run` NULL, the method is called and its result goes to invocation_print. */
    bool (*run)(Invocation *invocation);
    void (*print)(const Value *result);
} Command;

/* One list a topic, each in commands/TOPIC.c. */
extern const Command service_commands[], corpus_commands[], grammar_commands[], grammars_commands[],
    class_commands[], edits_commands[], context_commands[], similarity_commands[], word_commands[],
    reading_commands[], graph_commands[], report_commands[], export_commands[], shard_commands[],
    backup_commands[], teach_commands[], sources_commands[], copies_commands[];

/* A packer that holds those of the options that are fields of `method`, to add further ones to. */
Packer *invocation_params(const Invocation *invocation, const char *method);

/* Calls a method on the chosen model and returns its result, or NULL with invocation->error set.
 * `params` is finished but not freed, and may be NULL. A change gets a request id, and is sent
 * again after `busy` or a lost connection; a job is awaited, with its progress shown.
 *
 * One command's queries are answered by one grammar: that of --grammar, or else that of the first
 * answer. So a command that keeps several in flight first waits for one. */
Message *invocation_call(Invocation *invocation, const char *method, Packer *params);

/* clang-format off */
/* With this flag, invocation_call gives a job's number, {job}, in place of its result. */
#define DETACH_FLAG \
    {.name = "detach", .type = FIELD_BOOL, \
     .summary = "print the job's number and return at once; see `wait`"}
/* clang-format on */

/* Waits for a job that is under way, as invocation_call does. */
Message *invocation_wait(Invocation *invocation, uint64_t job);

/* invocation_call for several calls in flight at once. `request_id` may be NULL. invocation_receive
 * waits for the reply and frees the pending call. A failed send gives NULL, which it takes too. */
typedef struct PendingCall PendingCall;
PendingCall *invocation_send(Invocation *invocation, const char *method, Packer *params,
                             const char *request_id);
Message *invocation_receive(Invocation *invocation, PendingCall *pending);

/* Prints a result: as one line of JSON with --json, else through `print` (NULL: a key a line). */
void invocation_print(const Invocation *invocation, const Value *result,
                      void (*print)(const Value *result));

/* Calls a method with the command's options as its parameters, and prints the result. */
bool invocation_call_and_print(Invocation *invocation, const char *method,
                               void (*print)(const Value *result));

/* For a --json result too long to hold, {"KEY": [rows...], totals...}: prints the next rows, and
 * at last the totals (a map, or NULL) and the invocation's error, if there is one. */
void invocation_print_rows(const Invocation *invocation, const char *key, const Value *rows);
void invocation_end_rows(const Invocation *invocation, const char *key, const Value *totals);

/* Finishes a packer, without freeing it, as a message. */
Message *message_from_packer(Packer *packer);
