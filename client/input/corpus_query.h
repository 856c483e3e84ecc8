/* Puts the user's files to a query that takes text: `tag`, `parse` or `score`. */
#pragma once

#include "client/cli/command.h"
#include "client/input/origin.h"

/* The result for one piece of the files: packed, unless the invocation wants JSON. */
typedef struct {
    const Value *result;
    const Origin *origin; /* NULL without --json and --keep-lines */
    uint64_t sentences_before;
    GString *text; /* empty at first */
} Answer;

/* Each answer goes through both, on any thread. They fail by setting the error of the invocation
 * that they are given, and no later answer is printed then. */
typedef struct {
    /* For several answers at once. */
    void (*format)(Invocation *invocation, const Answer *answer, const void *context);
    /* For one at a time, in the order of the text. */
    void (*print)(Invocation *invocation, const Answer *answer, void *context);
    void *context;
} AnswerHandler;

bool corpus_query(Invocation *invocation, const char *method, char **paths, AnswerHandler handler);
