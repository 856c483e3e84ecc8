/* Look-ups in the command tables. */
#include "client/cli/catalogue.h"

#include <limits.h>
#include <string.h>

#include "client/cli/help.h"
#include "proto/methods/validate.h"

enum { LONGEST_SUGGESTED = 32, DAY_SECONDS = 86400 };

const Field global_flags[] = {
    {.name = "url",
     .type = FIELD_STRING,
     .summary = "the daemon's address: ipc://PATH, tcp://HOST:PORT or tls+tcp://HOST:PORT "
                "(else $LGD_URL, else the local daemon)"},
    {.name = "local",
     .type = FIELD_STRING,
     .minimum = 1,
     .maximum = PATH_MAX,
     .summary = "work on the models in this directory, with no running daemon"},
    {.name = "from",
     .type = FIELD_STRING,
     .minimum = 1,
     .maximum = PATH_MAX,
     .summary = "use the file that `export grammar` wrote, with no running daemon"},
    {.name = "device",
     .type = FIELD_STRING,
     .summary = "with --local or --from: auto, gpu, cpu, or an index from `devices`"},
    {.name = "model",
     .type = FIELD_STRING,
     .summary = "the model to use (else $LGD_MODEL, else `default`)"},
    {.name = "json", .type = FIELD_BOOL, .summary = "print the result, or the error, as JSON"},
    {.name = "csv", .type = FIELD_BOOL, .summary = "print the table as CSV, for a spreadsheet"},
    {.name = "tsv", .type = FIELD_BOOL, .summary = "the same, with tabs"},
    {.name = "retry",
     .type = FIELD_NUMBER,
     .fallback = "60",
     .maximum = DAY_SECONDS,
     .summary = "seconds to keep trying when the daemon is busy or the connection is lost"},
    {.name = "timeout",
     .type = FIELD_NUMBER,
     .fallback = "0",
     .maximum = DAY_SECONDS,
     .summary = "seconds to wait for each reply; 0 is for ever"},
    {.name = "tls_ca",
     .type = FIELD_STRING,
     .summary = "PEM file of the CA that signed the daemon's certificate (else $LGD_TLS_CA)"},
    {.name = "tls_cert",
     .type = FIELD_STRING,
     .summary = "PEM file of the client's certificate (else $LGD_TLS_CERT)"},
    {.name = "tls_key",
     .type = FIELD_STRING,
     .summary = "PEM file of its key, if that is apart (else $LGD_TLS_KEY)"},
    {.name = "tls_server_name",
     .type = FIELD_STRING,
     .summary = "the name in the daemon's certificate (else $LGD_TLS_SERVER_NAME, else the "
                "address's host)"},
    {.name = "help", .type = FIELD_BOOL, .summary = "explain lgctl, or the command"},
    {.name = "version", .type = FIELD_BOOL, .summary = "print lgctl's version"},
    {0},
};

static const struct {
    const char *heading;
    const Command *commands;
} topics[] = {
    {"Learning and parsing", corpus_commands},
    {"Learning and parsing", sources_commands},
    {"Learning and parsing", grammar_commands},
    {"Learning and parsing", grammars_commands},
    {"Learning and parsing", teach_commands},
    {"Learning and parsing", context_commands},
    {"Words and classes", class_commands},
    {"Words and classes", edits_commands},
    {"Words and classes", word_commands},
    {"Words and classes", reading_commands},
    {"Words and classes", similarity_commands},
    {"Words and classes", graph_commands},
    {"Results and files", report_commands},
    {"Results and files", export_commands},
    {"Results and files", shard_commands},
    {"The daemon", service_commands},
    {"The daemon", copies_commands},
    {"The daemon", backup_commands},
    {"The daemon", help_commands},
};

const Command *command_at(size_t index, const char **topic)
{
    for (size_t i = 0; i < G_N_ELEMENTS(topics); i++)
        for (const Command *command = topics[i].commands; command->name; command++)
            if (index-- == 0) {
                if (topic)
                    *topic = topics[i].heading;
                return command;
            }
    return NULL;
}

/* Insertions, deletions, replacements and swaps of neighbours. */
static size_t edit_distance(const char *from, const char *to)
{
    size_t rows = strlen(from), columns = strlen(to);
    size_t cost[LONGEST_SUGGESTED + 1][LONGEST_SUGGESTED + 1] = {{0}};

    if (rows > LONGEST_SUGGESTED || columns > LONGEST_SUGGESTED)
        return SIZE_MAX;
    for (size_t i = 0; i <= rows; i++)
        for (size_t j = 0; j <= columns; j++) {
            cost[i][j] = i + j;
            if (i > 0 && j > 0)
                cost[i][j] = MIN(MIN(cost[i - 1][j], cost[i][j - 1]) + 1,
                                 cost[i - 1][j - 1] + (from[i - 1] != to[j - 1]));
            if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1])
                cost[i][j] = MIN(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    return cost[rows][columns];
}

void suggestion_offer(Suggestion *suggestion, const char *name)
{
    size_t length = strlen(suggestion->typed), distance = edit_distance(suggestion->typed, name);
    bool close = distance <= (length > 4 ? 2 : 1) ||
                 (length >= 3 && g_str_has_prefix(name, suggestion->typed));

    if (close && (!suggestion->closest || distance < suggestion->distance)) {
        suggestion->closest = name;
        suggestion->distance = distance;
    }
}

const Command *command_named(const char *name, Error *error)
{
    Suggestion suggestion = {.typed = name};
    const Command *command = NULL;

    for (size_t index = 0; (command = command_at(index, NULL)); index++) {
        if (strcmp(command->name, name) == 0)
            return command;
        suggestion_offer(&suggestion, command->name);
    }
    if (suggestion.closest)
        error_set(error, ERROR_USAGE, "unknown command \"%s\"; did you mean `%s`?", name,
                  suggestion.closest);
    error_set(error, ERROR_USAGE, "unknown command \"%s\"; `lgctl help` lists them", name);
    return NULL;
}

static const Method *method_of(const Command *command)
{
    return command->method ? method_named(command->method) : NULL;
}

const char *command_summary(const Command *command)
{
    if (command->summary)
        return command->summary;
    return method_of(command) ? method_of(command)->summary : "";
}

static bool is_listed(const char *list, const char *name)
{
    g_auto(GStrv) names = g_strsplit(list ? list : "", " ", -1);
    return g_strv_contains((const char *const *)names, name);
}

Field *command_fields(const Command *command)
{
    GArray *fields = g_array_new(TRUE, TRUE, sizeof(Field));
    const Method *method = method_of(command);

    for (const Field *field = method ? method->fields : NULL; field && field->name; field++)
        if (!is_listed(command->hidden, field->name) && !field_named(command->flags, field->name))
            g_array_append_vals(fields, field, 1);
    for (const Field *field = command->flags; field && field->name; field++)
        if (field_named(command->flags, field->name) == field)
            g_array_append_vals(fields, field, 1);
    return (Field *)g_array_free(fields, FALSE);
}

bool command_is_positional(const Command *command, const Field *field)
{
    return is_listed(command->positional, field->name);
}

char *flag_spelling(const Field *field)
{
    return g_strdelimit(g_strconcat("--", field->name, NULL), "_", '-');
}
