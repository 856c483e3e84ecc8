/* The commands about a model's published grammars. */
#include <inttypes.h>

#include "client/cli/command.h"
#include "client/output/terminal.h"

static void print_grammars(const Value *result)
{
    terminal_table(result, "grammars",
                   "grammar current made_at made_by background rounds tokens classes new_words "
                   "words_changed tokens_changed");
}

static const char *id_in(const Value *result, const char *key)
{
    return field_string(result, key) ? field_string(result, key) : NO_GRAMMAR;
}

static void print_rolled_back(const Value *result)
{
    terminal_print("The grammar is %s; it was %s.\n", id_in(result, "grammar"),
                   id_in(result, "previous"));
}

static void print_news(const Value *result)
{
    terminal_print("%s\n", id_in(result, "grammar"));
}

/* Asks often enough that --timeout does not take silence for a dead daemon. */
static Message *await_grammar(Invocation *invocation, const char *after)
{
    enum { WAIT_MILLISECONDS = 500 };
    g_autoptr(Packer) params = packer_new();
    pack_string(params, "after", after);
    pack_uint(params, "timeout_ms", WAIT_MILLISECONDS);
    return invocation_call(invocation, "watch", params);
}

static bool run_watch(Invocation *invocation)
{
    g_autofree char *seen = g_strdup(field_string(invocation->options, "after"));
    uint64_t wanted = field_uint(invocation->options, "count");
    for (uint64_t told = 0; wanted == 0 || told < wanted;) {
        g_autoptr(Message) message = await_grammar(invocation, seen);
        if (!message)
            return false;
        const Value *news = message_root(message);
        if (!seen)
            terminal_warn("waiting for a grammar after %s", id_in(news, "grammar"));
        g_free(seen);
        seen = g_strdup(id_in(news, "grammar"));
        if (!field_bool(news, "changed"))
            continue;
        invocation_print(invocation, news, print_news);
        told++;
        if (fflush(stdout) != 0)
            return error_set(&invocation->error, ERROR_STORE, "cannot write standard output");
    }
    return true;
}

static void print_background(const Value *result)
{
    terminal_print("Background learning of %s is %s.\n", field_string(result, "model"),
                   field_string(result, "background"));
}

const Command grammars_commands[] = {
    {.name = "grammars", .method = "grammars", .print = print_grammars},
    {.name = "rollback",
     .usage = "GRAMMAR",
     .method = "rollback",
     .positional = "grammar",
     .print = print_rolled_back},
    {.name = "watch",
     .summary = "print the id of each grammar that the model gets from now on",
     .method = "watch",
     .hidden = "timeout_ms",
     .flags = FIELDS({.name = "after",
                      .type = FIELD_STRING,
                      .summary = "the grammar that you have; if the model's differs, it is told at "
                                 "once"},
                     {.name = "count",
                      .type = FIELD_INTEGER,
                      .minimum = 1,
                      .maximum = 4294967295.0,
                      .summary = "end after this many"}),
     .run = run_watch},
    {.name = "background",
     .usage = "on|off|default",
     .method = "background",
     .positional = "mode",
     .print = print_background},
    {0},
};
