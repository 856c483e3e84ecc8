/* Help for people, and with --json for the programs that write man pages and completions. */
#include "client/cli/help.h"

#include <string.h>

#include "client/cli/catalogue.h"
#include "client/output/terminal.h"
#include "proto/methods/validate.h"

enum { TERM_WIDTH = 28, LINE_WIDTH = 100 };

/* A term, with its explanation wrapped beside it. */
static void print_entry(const char *term, const char *text)
{
    size_t width = CLAMP(terminal_columns(), 60, LINE_WIDTH);
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    size_t column = (size_t)printf("  %-*s", TERM_WIDTH, term);

    for (char **word = words; *word; word++) {
        if (word == words ? strlen(term) >= TERM_WIDTH : column + 1 + strlen(*word) > width)
            column = (size_t)printf("\n  %*s", TERM_WIDTH, "") - 1;
        column += (size_t)printf(" %s", *word);
    }
    putchar('\n');
}

static const char *placeholder(const Field *field)
{
    if (field->choices)
        return field->choices;
    if (field->type == FIELD_INTEGER || field->type == FIELD_NUMBER)
        return field->type == FIELD_INTEGER ? "N" : "X";
    return field->type == FIELD_BOOL ? "" : "VALUE";
}

static void print_field(const Field *field, bool positional)
{
    g_autofree char *name = positional ? g_ascii_strup(field->name, -1) : flag_spelling(field);
    g_autofree char *term = g_strjoin(" ", name, positional ? "" : placeholder(field), NULL);
    g_autoptr(GString) text = g_string_new(field->summary);
    bool is_number = field->type == FIELD_INTEGER || field->type == FIELD_NUMBER;

    if (positional && field->choices)
        g_string_append_printf(text, " (%s)", field->choices);
    if (is_number && field->maximum > field->minimum && field->maximum < 1e9)
        g_string_append_printf(text, " (%.15g to %.15g)", field->minimum, field->maximum);
    if (field->type == FIELD_STRINGS && !positional)
        g_string_append(text, " (may be repeated)");
    if (field->fallback)
        g_string_append_printf(text, " [default: %s]", field->fallback);
    print_entry(g_strchomp(term), text->str);
}

static char *capitalised_summary(const Command *command)
{
    char *summary = g_strdup(command_summary(command));
    *summary = g_ascii_toupper(*summary);
    return summary;
}

static void print_command(const Command *command)
{
    g_autofree Field *fields = command_fields(command);
    g_autofree char *summary = capitalised_summary(command);

    printf("Usage: lgctl %s [FLAGS]%s%s\n\n%s\n", command->name, command->usage ? " " : "",
           command->usage ? command->usage : "", summary);
    for (int positional = 1; positional >= 0; positional--) {
        const char *heading = positional ? "\nArguments:\n" : "\nFlags:\n";
        for (const Field *field = fields; field->name; field++)
            if (command_is_positional(command, field) == positional) {
                fputs(heading, stdout);
                heading = "";
                print_field(field, positional);
            }
    }
    puts("\n`lgctl help` lists the flags of every command, such as --url, --model and --json.");
}

static void print_overview(void)
{
    const char *topic = NULL, *last_topic = "";
    const Command *command = NULL;

    puts("Usage: lgctl [FLAGS] COMMAND [ARGUMENTS]\n\n"
         "Learns a language's grammar from raw text, through the daemon lgd.\n"
         "To begin: lgctl learn corpus.txt; lgctl classes; echo 'A sentence.' | lgctl parse");
    for (size_t index = 0; (command = command_at(index, &topic)); index++) {
        g_autofree char *term = g_strjoin(" ", command->name, command->usage, NULL);
        if (strcmp(topic, last_topic) != 0)
            printf("\n%s:\n", topic);
        last_topic = topic;
        g_autofree char *summary = capitalised_summary(command);
        print_entry(term, summary);
    }
    puts("\nFlags of every command:");
    for (const Field *field = global_flags; field->name; field++)
        print_field(field, false);
    puts("\nExit statuses: 2 usage, 3 bad input, 4 unknown name, 5 daemon unreachable, 1 other.\n"
         "`lgctl COMMAND --help` explains a command.");
}

static void pack_field(Packer *packer, const Field *field)
{
    g_autofree char *flag = flag_spelling(field);
    g_auto(GStrv) choices = g_strsplit(field->choices ? field->choices : "", "|", -1);

    pack_map(packer, NULL);
    pack_string(packer, "name", field->name);
    pack_string(packer, "flag", flag);
    pack_string(packer, "type", field_type_name(field->type));
    pack_string(packer, "summary", field->summary);
    pack_bool(packer, "required", field->required);
    pack_string(packer, "default", field->fallback);
    if (field->maximum > field->minimum) {
        pack_double(packer, "minimum", field->minimum);
        pack_double(packer, "maximum", field->maximum);
    }
    pack_array(packer, "choices");
    for (char **choice = choices; *choice; choice++)
        pack_string(packer, NULL, *choice);
    pack_end(packer);
    pack_end(packer);
}

static void pack_command(Packer *packer, const Command *command, const char *topic)
{
    g_autofree Field *fields = command_fields(command);
    g_autofree char *summary = capitalised_summary(command);

    pack_map(packer, NULL);
    pack_string(packer, "name", command->name);
    pack_string(packer, "topic", topic);
    pack_string(packer, "usage", command->usage ? command->usage : "");
    pack_string(packer, "summary", summary);
    pack_string(packer, "method", command->method);
    for (int positional = 1; positional >= 0; positional--) {
        pack_array(packer, positional ? "arguments" : "flags");
        for (const Field *field = fields; field->name; field++)
            if (command_is_positional(command, field) == positional)
                pack_field(packer, field);
        pack_end(packer);
    }
    pack_end(packer);
}

static Message *describe_commands(const Command *only)
{
    g_autoptr(Packer) packer = packer_new();
    const Command *command = NULL;
    const char *topic = NULL;

    pack_string(packer, "version", LGD_VERSION);
    pack_array(packer, "flags");
    for (const Field *field = global_flags; field->name; field++)
        pack_field(packer, field);
    pack_end(packer);
    pack_array(packer, "commands");
    for (size_t index = 0; (command = command_at(index, &topic)); index++)
        if (!only || command == only)
            pack_command(packer, command, topic);
    return message_from_packer(packer);
}

void help_print(const Invocation *invocation, const Command *command)
{
    if (invocation->json) {
        g_autoptr(Message) description = describe_commands(command);
        invocation_print(invocation, message_root(description), NULL);
    } else if (command) {
        print_command(command);
    } else {
        print_overview();
    }
}

static bool run_help(Invocation *invocation)
{
    const char *name = invocation->arguments[0];
    const Command *command = name ? command_named(name, &invocation->error) : NULL;
    if (name && !command)
        return false;
    help_print(invocation, command);
    return true;
}

const Command help_commands[] = {
    {.name = "help",
     .usage = "[COMMAND]",
     .summary = "explain lgctl, or one command",
     .run = run_help},
    {0},
};
