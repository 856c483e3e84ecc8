/* `copy` and `rename`. */
#include "client/cli/connection.h"
#include "client/output/terminal.h"

static void print_moved(const Value *result)
{
    terminal_print("Model %s is %s, with the digest %s.\n", field_string(result, "model"),
                   field_bool(result, "replaced") ? "replaced" : "made",
                   field_string(result, "digest"));
}

/* One of the two names is a field of the method, and the other the model that it is called on. */
static bool call_with_two_models(Invocation *invocation, const char *method, const char *called_on)
{
    connection_set_model(invocation->connection, field_string(invocation->options, called_on));
    return invocation_call_and_print(invocation, method, print_moved);
}

static bool run_copy(Invocation *invocation)
{
    return call_with_two_models(invocation, "copy", "to");
}

static bool run_rename(Invocation *invocation)
{
    return call_with_two_models(invocation, "rename", "original");
}

static const Field flags[] = {
    {.name = "original", .type = FIELD_STRING, .required = true, .summary = "the model"},
    {.name = "to", .type = FIELD_STRING, .required = true, .summary = "the new name"},
    {.name = "replace",
     .type = FIELD_BOOL,
     .summary = "if a model has the new name, put this one in its place, in one step"},
    {0},
};

const Command copies_commands[] = {
    {.name = "copy",
     .usage = "ORIGINAL NEW",
     .summary = "copy a model, with its text, grammars and settings, while it goes on serving",
     .positional = "original to",
     .flags = flags,
     .run = run_copy},
    {.name = "rename",
     .usage = "ORIGINAL NEW",
     .summary = "rename a model or, with --replace, swap it in for another in one step",
     .positional = "original to",
     .flags = flags,
     .run = run_rename},
    {0},
};
