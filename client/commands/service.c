/* The commands about the daemon itself, its models and its jobs. */
#include <inttypes.h>

#include "client/cli/connection.h"
#include "client/commands/doctor.h"
#include "client/commands/learning.h"
#include "client/output/terminal.h"

static void print_devices(const Value *result)
{
    terminal_table(result, "devices", "index in_use usable gpu compute_units memory platform name");
    const Value *devices = value_field(result, "devices");
    for (size_t i = 0; i < value_length(devices); i++) {
        const char *flaw = field_string(value_item(devices, i), "flaw");
        if (flaw)
            terminal_print("Device %zu is not usable: %s\n", i, flaw);
    }
}

static void print_field(const Value *field)
{
    g_autoptr(GString) line = g_string_new(field_string(field, "summary"));
    if (field_bool(field, "required"))
        g_string_append(line, " (required)");
    terminal_print("  %-20s %-8s %s\n", field_string(field, "name"), field_string(field, "type"),
                   line->str);
}

static void print_description(const Value *result)
{
    const Value *methods = value_field(result, "methods");

    terminal_print("lgd %s, protocol %" PRIu64 "\n", field_string(result, "release"),
                   field_uint(result, "protocol"));
    for (size_t i = 0; i < value_length(methods); i++) {
        const Value *method = value_item(methods, i), *fields = value_field(method, "fields");
        terminal_print("\n%s (%s): %s\n", field_string(method, "name"),
                       field_string(method, "kind"), field_string(method, "summary"));
        for (size_t j = 0; j < value_length(fields); j++)
            print_field(value_item(fields, j));
        if (field_string(method, "returns"))
            terminal_print("  Returns %s\n", field_string(method, "returns"));
    }
}

static void print_metrics(const Value *result)
{
    const char *text = field_string(result, "text");
    g_auto(GStrv) lines = g_strsplit(text ? text : "", "\n", -1);
    for (char **line = lines; *line; line++)
        if (**line)
            terminal_print("%s\n", *line);
}

static void print_models(const Value *result)
{
    const Value *models = value_field(result, "models");

    terminal_table(result, "models",
                   "model sentences tokens words pairs classes grammar memory job");
    for (size_t i = 0; i < value_length(models); i++)
        if (field_string(value_item(models, i), "error"))
            terminal_warn("%s: %s", field_string(value_item(models, i), "model"),
                          field_string(value_item(models, i), "error"));
}

static void print_created(const Value *result)
{
    terminal_print("Model %s %s, with a window of %" PRIu64 ".\n", field_string(result, "model"),
                   field_bool(result, "created") ? "is created" : "exists already",
                   field_uint(result, "window"));
    for (const Field *field = FIELDS(TEXT_RULES_FIELDS); field->name; field++)
        if (field_string(result, field->name))
            terminal_print("Its %s: %s\n", field->name, field_string(result, field->name));
}

static void print_abbreviations(const Value *result)
{
    const Value *words = value_field(result, "abbreviations");
    for (size_t i = 0; i < value_length(words); i++)
        terminal_print("%s.\n", value_string(value_item(words, i)));
}

static void print_dropped(const Value *result)
{
    terminal_print("Model %s is dropped.\n", field_string(result, "model"));
}

/* The model must be named, so that a bare `drop` never deletes the default one. */
static bool call_on_named_model(Invocation *invocation, const char *method,
                                void (*print)(const Value *result))
{
    if (invocation->arguments[0])
        connection_set_model(invocation->connection, invocation->arguments[0]);
    if (!connection_names_model(invocation->connection))
        return error_set(&invocation->error, ERROR_USAGE, "name the model: lgctl %s NAME", method);
    return invocation_call_and_print(invocation, method, print);
}

static bool run_create(Invocation *invocation)
{
    return call_on_named_model(invocation, "create", print_created);
}

static bool run_drop(Invocation *invocation)
{
    return call_on_named_model(invocation, "drop", print_dropped);
}

/* A job that has ended keeps its last stage's figures, which would look like work undone. */
static void pack_job_row(Packer *packer, const Value *job)
{
    static const char *const kept[] = {"job", "model", "method", "state", "seconds"};
    g_autoptr(GString) progress = g_string_new(field_string(job, "stage"));

    pack_map(packer, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(kept); i++)
        if (value_field(job, kept[i]))
            pack_object(packer, kept[i], value_field(job, kept[i]));
    if (field_uint(job, "total") > 0)
        g_string_append_printf(progress, ", %" PRIu64 " of %" PRIu64, field_uint(job, "done"),
                               field_uint(job, "total"));
    if (g_strcmp0(field_string(job, "state"), "running") == 0)
        pack_string(packer, "progress", progress->str);
    pack_end(packer);
}

static void print_jobs(const Value *result)
{
    const Value *jobs = value_field(result, "jobs");
    g_autoptr(Packer) packer = packer_new();

    pack_array(packer, "jobs");
    for (size_t i = 0; i < value_length(jobs); i++)
        pack_job_row(packer, value_item(jobs, i));
    g_autoptr(Message) rows = message_from_packer(packer);
    terminal_table(message_root(rows), "jobs", "job model method state seconds progress");
}

static bool run_wait(Invocation *invocation)
{
    invocation->on_event = invocation->json ? NULL : print_round;
    g_autoptr(Message) message =
        invocation_wait(invocation, field_uint(invocation->options, "job"));
    if (!message)
        return false;
    const Value *result = message_root(message);
    invocation_print(invocation, result, value_field(result, "rounds") ? print_learned : NULL);
    warn_of_notes(result);
    return true;
}

const Command service_commands[] = {
    {.name = "status", .method = "status"},
    {.name = "abbreviations", .method = "abbreviations", .print = print_abbreviations},
    {.name = "devices", .method = "devices", .print = print_devices},
    {.name = "models", .method = "models", .print = print_models},
    {.name = "create", .usage = "NAME", .method = "create", .run = run_create},
    {.name = "drop", .usage = "NAME", .method = "drop", .run = run_drop},
    {.name = "jobs", .method = "jobs", .print = print_jobs},
    {.name = "wait",
     .usage = "JOB",
     .summary = "follow a job to its end, and print its result",
     .method = "wait",
     .positional = "job",
     .hidden = "timeout_ms events_from",
     .run = run_wait},
    {.name = "cancel", .usage = "JOB", .method = "cancel", .positional = "job"},
    {.name = "metrics", .method = "metrics", .print = print_metrics},
    {.name = "describe", .method = "describe", .print = print_description},
    {.name = "doctor",
     .summary = "explain an unreachable daemon, a missing driver or a fallback to the CPU",
     .run = run_doctor},
    {0},
};
