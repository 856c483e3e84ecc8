/* Sends the user's corpus files to the daemon, in batches. */
#pragma once

#include "client/command.h"

/* clang-format off */
/* The flags of every command that reads a corpus, beside --tokenized. */
#define INPUT_FLAGS \
    {.name = "encoding", .type = FIELD_STRING, \
     .summary = "the files' encoding, if it is not UTF-8 (as `iconv -l` names it)"}

/* The further flags of the commands that add a corpus to a model. */
#define SUBMIT_FLAGS \
    INPUT_FLAGS, \
    {.name = "tokenized", .type = FIELD_BOOL, \
     .summary = "one sentence a line, words separated by white space"}
/* clang-format on */

/* Submits files and directories as the invocation's SUBMIT_FLAGS say. Returns the totals that
 * `submit` prints, or NULL after saying what was taken. */
Message *corpus_submit(Invocation *invocation, char **paths);

/* Calls a query that takes text (`parse`, `tag`) on each batch of the files, and hands `visit` the
 * results in order. It stops when `visit` returns false. */
typedef bool (*ResultVisitor)(Invocation *invocation, const Value *result, void *context);
bool corpus_query(Invocation *invocation, const char *method, char **paths, ResultVisitor visit,
                  void *context);
