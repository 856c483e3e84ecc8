/* A flag is `--name`, `--name VALUE` or `--name=VALUE`. The only short one is -h, so that words
 * such as -LRB- and -1 need no quoting; after `--` everything is a word. */
#include "client/cli/command_line.h"

#include <string.h>

#include "client/cli/catalogue.h"
#include "proto/methods/validate.h"

typedef struct {
    const Field *field;
    const char *text;
} Setting;

typedef struct {
    CommandLine *line;
    Field *fields;    /* the command's; NULL before its name */
    GArray *settings; /* Setting, in the order typed */
    GPtrArray *words; /* positional */
    Error *error;
} Parser;

static bool is_flag(const char *word)
{
    return g_str_has_prefix(word, "--") && g_ascii_isalpha(word[2]);
}

static void add_setting(Parser *parser, const Field *field, const char *text)
{
    Setting setting = {field, text};
    g_array_append_val(parser->settings, setting);
}

static void refuse_flag(const Parser *parser, const char *word, const char *name)
{
    Suggestion suggestion = {.typed = name};
    int length = (int)strcspn(word, "=");

    for (const Field *field = parser->fields; field && field->name; field++)
        suggestion_offer(&suggestion, field->name);
    for (const Field *field = global_flags; field->name; field++)
        suggestion_offer(&suggestion, field->name);
    if (suggestion.closest) {
        g_autofree char *flag = flag_spelling(&(Field){.name = suggestion.closest});
        error_set(parser->error, ERROR_USAGE, "unknown flag %.*s; did you mean %s?", length, word,
                  flag);
    } else if (parser->line->command) {
        error_set(parser->error, ERROR_USAGE,
                  "unknown flag %.*s; see `lgctl %s --help`, or put -- before a word like this",
                  length, word, parser->line->command->name);
    } else {
        error_set(parser->error, ERROR_USAGE,
                  "unknown flag %.*s; a command's own flags come after its name", length, word);
    }
}

/* Returns how many further words it took. */
static size_t read_flag(Parser *parser, const char *word, const char *next)
{
    const char *equals = strchr(word, '=');
    g_autofree char *name = g_strdelimit(g_strndup(word + 2, strcspn(word + 2, "=")), "-", '_');
    const Field *field = field_named(parser->fields, name);

    if (!field)
        field = field_named(global_flags, name);
    if (!field) {
        refuse_flag(parser, word, name);
    } else if (equals || field->type == FIELD_BOOL) {
        add_setting(parser, field, equals ? equals + 1 : "true");
    } else if (!next || is_flag(next)) {
        error_set(parser->error, ERROR_USAGE, "%s needs a value", word);
    } else {
        add_setting(parser, field, next);
        return 1;
    }
    return 0;
}

static void read_word(Parser *parser, char *word)
{
    CommandLine *line = parser->line;
    if (line->command || parser->error->code != ERROR_NONE) {
        g_ptr_array_add(parser->words, word);
        return;
    }
    line->command = command_named(word, parser->error);
    if (line->command)
        parser->fields = command_fields(line->command);
}

/* It reads on after an error, to learn whether the error is wanted as JSON. */
static void read_words(Parser *parser, char **words)
{
    bool flags_ended = false;

    for (char **word = words; *word; word++) {
        if (!flags_ended && strcmp(*word, "--") == 0)
            flags_ended = true;
        else if (!flags_ended && strcmp(*word, "-h") == 0)
            read_flag(parser, "--help", NULL);
        else if (!flags_ended && is_flag(*word))
            word += read_flag(parser, word[0], word[1]);
        else
            read_word(parser, *word);
    }
}

/* The last one counts. */
static const char *typed_text(const Parser *parser, const Field *field)
{
    for (size_t i = parser->settings->len; i-- > 0;)
        if (g_array_index(parser->settings, Setting, i).field == field)
            return g_array_index(parser->settings, Setting, i).text;
    return NULL;
}

static bool is_switched_on(const Parser *parser, const char *name)
{
    return g_strcmp0(typed_text(parser, field_named(global_flags, name)), "true") == 0;
}

static bool refuse_arguments(const Parser *parser, const char *problem, const char *subject)
{
    const Command *command = parser->line->command;
    return error_set(parser->error, ERROR_USAGE, "%s %s; usage: lgctl %s [FLAGS]%s%s", problem,
                     subject, command->name, command->usage ? " " : "",
                     command->usage ? command->usage : "");
}

/* A command that reads its own arguments takes as many as its usage shows. */
static size_t most_words(const Command *command)
{
    if (!command->run || !command->usage)
        return 0;
    g_auto(GStrv) shown = g_strsplit(command->usage, " ", -1);
    return strstr(command->usage, "...") ? SIZE_MAX : g_strv_length(shown);
}

static bool assign_words(Parser *parser)
{
    const Command *command = parser->line->command;
    g_auto(GStrv) names = g_strsplit(command->positional ? command->positional : "", " ", -1);
    char **words = (char **)parser->words->pdata;
    size_t taken = 0, count = parser->words->len;

    for (char **name = names; *name && taken < count; name++) {
        const Field *field = field_named(parser->fields, *name);
        if (!field)
            return error_set(parser->error, ERROR_INTERNAL, "%s has no field %s", command->name,
                             *name);
        if (typed_text(parser, field))
            continue;
        do
            add_setting(parser, field, words[taken++]);
        while (field->type == FIELD_STRINGS && taken < count);
    }
    if (taken < count && count > most_words(command))
        return refuse_arguments(parser, "unexpected argument",
                                words[MAX(taken, most_words(command))]);
    parser->line->arguments = g_new0(char *, count - taken + 1);
    for (size_t i = taken; i < count; i++)
        parser->line->arguments[i - taken] = words[i];
    return true;
}

static char *label_of(const Parser *parser, const Field *field)
{
    bool positional = field_named(parser->fields, field->name) == field &&
                      command_is_positional(parser->line->command, field);
    return positional ? g_ascii_strup(field->name, -1) : flag_spelling(field);
}

static bool pack_typed(const Parser *parser, const Field *field, Packer *packer)
{
    g_autofree char *label = label_of(parser, field);
    const char *last = typed_text(parser, field);

    if (!last)
        return !field->required || refuse_arguments(parser, "missing", label);
    if (field->type == FIELD_STRINGS)
        pack_array(packer, field->name);
    for (size_t i = 0; i < parser->settings->len; i++) {
        const Setting *setting = &g_array_index(parser->settings, Setting, i);
        if (setting->field == field && !g_utf8_validate(setting->text, -1, NULL))
            return error_set(parser->error, ERROR_USAGE, "%s is not UTF-8", label);
        if (setting->field == field && field->type == FIELD_STRINGS)
            pack_string(packer, NULL, setting->text);
    }
    /* Text of the wrong type goes in as a string, for field_check to say what it must be. */
    if (field->type == FIELD_STRINGS)
        pack_end(packer);
    else if (!field_pack_text(field, last, packer))
        pack_string(packer, field->name, last);
    return true;
}

static Message *collect(const Parser *parser, const Field *fields)
{
    g_autoptr(Packer) packer = packer_new();
    for (const Field *field = fields; field->name; field++)
        if (!pack_typed(parser, field, packer))
            return NULL;

    g_autoptr(Message) given = message_from_packer(packer);
    for (const Field *field = fields; field->name; field++) {
        const Value *value = value_field(message_root(given), field->name);
        g_autofree char *label = label_of(parser, field);
        if (value && !field_check(field, value, label, parser->error))
            return NULL;
    }
    return g_steal_pointer(&given);
}

static bool build_options(Parser *parser)
{
    CommandLine *line = parser->line;
    if (!assign_words(parser))
        return false;
    g_autoptr(Message) globals = collect(parser, global_flags);
    line->given = collect(parser, parser->fields);
    if (!globals || !line->given)
        return false;
    line->globals = params_validate(global_flags, message_root(globals), parser->error);
    line->options = params_validate(parser->fields, message_root(line->given), parser->error);
    return line->globals && line->options;
}

bool command_line_parse(CommandLine *line, char **words, Error *error)
{
    g_autoptr(GArray) settings = g_array_new(FALSE, FALSE, sizeof(Setting));
    g_autoptr(GPtrArray) positional = g_ptr_array_new();
    Parser parser = {line, NULL, settings, positional, error};

    *line = (CommandLine){0};
    read_words(&parser, words);
    line->json = is_switched_on(&parser, "json");
    line->help = is_switched_on(&parser, "help");
    line->version = is_switched_on(&parser, "version");
    if (error->code == ERROR_NONE && parser.fields && !line->help && !line->version)
        build_options(&parser);
    g_free(parser.fields);
    return error->code == ERROR_NONE;
}

void command_line_clear(CommandLine *line)
{
    message_free(line->globals);
    message_free(line->options);
    message_free(line->given);
    g_free(line->arguments);
}
