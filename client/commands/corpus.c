/* The commands that add text to a model. */
#include "client/commands/corpus.h"

#include <inttypes.h>

#include "client/commands/spool.h"
#include "client/input/corpus_input.h"
#include "client/output/terminal.h"
#include "proto/wire/counted.h"

void print_submitted(const Value *totals)
{
    uint64_t sentences = field_uint(totals, "sentences"), tokens = field_uint(totals, "tokens");
    uint64_t files = field_uint(totals, "files") - field_uint(totals, "skipped_files");
    terminal_print("added %s, %s, from %s\n", counted(sentences, "sentence"),
                   counted(tokens, "token"), counted(files, "file"));
    uint64_t replaced = field_uint(totals, "replaced_tokens");
    if (field_uint(totals, "replaced_sources") > 0)
        terminal_print("the old text of %s is forgotten\n", counted(replaced, "token"));
}

static bool run_submit(Invocation *invocation)
{
    g_autoptr(Message) totals = corpus_submit(invocation, invocation->arguments);
    if (totals)
        invocation_print(invocation, message_root(totals), print_submitted);
    return totals != NULL;
}

const Command corpus_commands[] = {
    {.name = "submit",
     .usage = "FILE...",
     .summary = "add files, directories or standard input (-) to the model",
     .flags = FIELDS(SUBMIT_FLAGS),
     .run = run_submit},
    {.name = "spool",
     .usage = "DIRECTORY",
     .summary = "submit the files dropped in DIRECTORY/incoming, each exactly once",
     .positional = "directory",
     .flags = spool_flags,
     .run = spool_run},
    {0},
};
