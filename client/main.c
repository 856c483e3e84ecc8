/* lgctl: reads the command line, runs one command, and turns its error into an exit status. */
#include <errno.h>
#include <malloc.h>
#include <stdlib.h>

#include "client/cli/command_line.h"
#include "client/cli/connection.h"
#include "client/cli/help.h"
#include "client/cli/own_daemon.h"
#include "client/commands/shard.h"
#include "client/output/sheet.h"
#include "client/output/terminal.h"

static int exit_status(ErrorCode code)
{
    switch (code) {
    case ERROR_NONE:
        return EXIT_SUCCESS;
    case ERROR_USAGE:
        return 2;
    case ERROR_BAD_INPUT:
        return 3;
    case ERROR_UNKNOWN_NAME:
        return 4;
    case ERROR_UNREACHABLE:
        return 5;
    default:
        return EXIT_FAILURE;
    }
}

static bool call_and_print(Invocation *invocation, const Command *command)
{
    g_autoptr(Packer) params = invocation_params(invocation, command->method);
    g_autoptr(Message) result = invocation_call(invocation, command->method, params);
    if (!result)
        return false;
    invocation_print(invocation, message_root(result),
                     field_bool(invocation->options, "detach") ? NULL : command->print);
    return true;
}

/* Refuses what would be lost when the command's own daemon ends. */
static bool check_where_to_run(const CommandLine *line, Error *error)
{
    const Value *globals = message_root(line->globals);
    bool is_local = value_field(globals, "local"), is_from_file = value_field(globals, "from");
    const Method *method = line->command->method ? method_named(line->command->method) : NULL;
    if (is_local + is_from_file + (value_field(globals, "url") != NULL) > 1)
        return error_set(error, ERROR_USAGE, "give only one of --url, --local and --from");
    if (!is_local && !is_from_file && value_field(globals, "device"))
        return error_set(error, ERROR_USAGE,
                         "--device goes with --local or --from: a running lgd has its own");
    if (is_local && field_bool(message_root(line->options), "detach"))
        return error_set(error, ERROR_USAGE,
                         "--local leaves nothing running, so it cannot --detach");
    if (is_from_file && method && (method->kind == METHOD_CHANGE || method->kind == METHOD_JOB))
        return error_set(error, ERROR_USAGE,
                         "--from only reads the file, and `%s` changes a model: use --local DIR",
                         line->command->name);
    return true;
}

static bool choose_output(const CommandLine *line, Error *error)
{
    const Value *globals = message_root(line->globals);
    bool is_csv = field_bool(globals, "csv"), is_tsv = field_bool(globals, "tsv");
    if (is_csv + is_tsv + line->json > 1)
        return error_set(error, ERROR_USAGE, "give only one of --json, --csv and --tsv");
    if (is_csv || is_tsv)
        sheet_choose(is_csv ? ',' : '\t');
    return true;
}

static bool load_grammar_file(Invocation *invocation, const char *path)
{
    if (!path)
        return true;
    g_autoptr(Message) imported = import_grammar(invocation, path);
    return imported != NULL;
}

static void run_command(Invocation *invocation, const CommandLine *line)
{
    const Command *command = line->command;
    const Value *globals = message_root(line->globals);
    const char *state = field_string(globals, "local"), *file = field_string(globals, "from");
    g_autoptr(OwnDaemon) daemon = NULL;
    if (!choose_output(line, &invocation->error) || !check_where_to_run(line, &invocation->error) ||
        ((state || file) &&
         !(daemon = own_daemon_start(state, field_string(globals, "device"), &invocation->error))))
        return;

    invocation->connection =
        connection_new(globals, daemon ? own_daemon_url(daemon) : field_string(globals, "url"));
    invocation->options = message_root(line->options);
    invocation->given = message_root(line->given);
    invocation->arguments = line->arguments;
    if (!load_grammar_file(invocation, file) ||
        !(command->run ? command->run(invocation) : call_and_print(invocation, command)))
        error_set(&invocation->error, ERROR_INTERNAL, "%s failed", command->name);
    if (sheet_is_wanted() && !sheet_is_begun() && invocation->error.code == ERROR_NONE)
        terminal_warn("`%s` gave no table, so --csv and --tsv did not apply", command->name);
    terminal_progress_end();
    g_clear_pointer(&invocation->connection, connection_free);
}

static void run(Invocation *invocation, const CommandLine *line)
{
    if (line->help) {
        help_print(invocation, line->command);
    } else if (line->version) {
        puts(line->json ? "{\"version\":\"" LGD_VERSION "\"}" : "lgctl " LGD_VERSION);
    } else if (line->command) {
        run_command(invocation, line);
    } else {
        error_set(&invocation->error, ERROR_USAGE, "no command; `lgctl help` lists them");
    }
}

int main(int count, char **words)
{
    /* Each piece of a file needs buffers of megabytes: reuse them, and spare the page faults. */
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 256 << 20);
    Invocation invocation = {0};
    CommandLine line;
    bool parsed = command_line_parse(&line, words + (count > 0), &invocation.error);

    invocation.json = line.json;
    if (parsed)
        run(&invocation, &line);
    if (fflush(stdout) != 0 || ferror(stdout))
        error_set(&invocation.error, ERROR_STORE, "cannot write standard output: %s",
                  g_strerror(errno));
    if (invocation.error.code != ERROR_NONE)
        invocation_print_error(&invocation);
    if (invocation.error.code == ERROR_UNREACHABLE && g_strcmp0(line.command->name, "doctor") != 0)
        terminal_warn("is lgd running? `lgctl doctor` looks for the cause");
    command_line_clear(&line);
    return exit_status(invocation.error.code);
}
