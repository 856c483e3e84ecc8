/* What an lgctl command sees. Most commands are a method, a list of positional fields and a
 * printer: their flags and help come from the method table. */
#pragma once

#include <stdio.h>

#include "proto/methods.h"
#include "proto/pack.h"
#include "proto/unpack.h"

typedef struct Connection Connection;

typedef struct {
    Connection *connection;
    bool json;
    const Value *options; /* every flag and positional field by name, checked, defaults filled in */
    char **arguments;     /* the positional arguments that no field took */
    Error error;          /* printed on exit; its code picks the exit status */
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
extern const Command service_commands[], corpus_commands[], grammar_commands[], class_commands[],
    similarity_commands[], word_commands[], graph_commands[], report_commands[], export_commands[],
    shard_commands[];

/* A packer that holds those of the options that are fields of `method`, to add further ones to. */
Packer *invocation_params(const Invocation *invocation, const char *method);

/* Calls a method on the chosen model and returns its result, or NULL with invocation->error set.
 * `params` is finished but not freed, and may be NULL. A change gets a request id, and is sent
 * again after `busy` or a lost connection; a job is awaited, with its progress shown. */
Message *invocation_call(Invocation *invocation, const char *method, Packer *params);

/* The same for several calls in flight at once. `request_id` may be NULL. invocation_receive waits
 * for the reply and frees the pending call. */
typedef struct PendingCall PendingCall;
PendingCall *invocation_send(Invocation *invocation, const char *method, Packer *params,
                             const char *request_id);
Message *invocation_receive(Invocation *invocation, PendingCall *pending);

/* Prints a result: as one line of JSON with --json, else through `print` (NULL: a key a line). */
void invocation_print(const Invocation *invocation, const Value *result,
                      void (*print)(const Value *result));
