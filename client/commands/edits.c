/* The commands that correct a grammar's classes by hand. */
#include <inttypes.h>

#include "client/commands/class_file.h"
#include "client/commands/learning.h"
#include "client/input/corpus_input.h"
#include "client/output/terminal.h"

/* A kind of edit: its method, the keys of that's two lists, and how its files are read. */
typedef struct {
    const char *method, *usage, *first, *second;
    size_t (*pack_file)(const char *path, const char *encoding, Packer *params, Error *error);
} EditKind;

static void print_edits(const Value *result)
{
    terminal_table(result, "edits", "edit kind word from to");
}

static void print_made(const Value *result)
{
    print_edits(result);
    if (field_uint(result, "made") > value_length(value_field(result, "edits")))
        terminal_warn("made %" PRIu64 " edits in all; `lgctl edits` lists them",
                      field_uint(result, "made"));
}

static bool pack_argument(Packer *params, const char *key, const char *text, Error *error)
{
    if (!g_utf8_validate(text, -1, NULL))
        return error_set(error, ERROR_USAGE, "an argument is not UTF-8");
    pack_array(params, key);
    pack_string(params, NULL, text);
    pack_end(params);
    return true;
}

static bool pack_edits(Invocation *invocation, const EditKind *kind, Packer *params)
{
    char **arguments = invocation->arguments;
    const char *path = field_string(invocation->options, "file");
    Error *error = &invocation->error;
    if (!path && g_strv_length(arguments) == 2)
        return pack_argument(params, kind->first, arguments[0], error) &&
               pack_argument(params, kind->second, arguments[1], error);
    if (!path || arguments[0])
        return error_set(error, ERROR_USAGE, "usage: lgctl %s %s, or lgctl %s --file FILE",
                         kind->method, kind->usage, kind->method);
    return kind->pack_file(path, field_string(invocation->options, "encoding"), params, error) > 0;
}

static bool run_edit(Invocation *invocation, const EditKind *kind)
{
    g_autoptr(Packer) params = invocation_params(invocation, kind->method);
    if (!pack_edits(invocation, kind, params))
        return false;
    g_autoptr(Message) result = invocation_call(invocation, kind->method, params);
    return conclude_job(invocation, result, print_made);
}

static bool run_name(Invocation *invocation)
{
    return run_edit(invocation,
                    &(EditKind){"name", "CLASS NAME", "classes", "names", name_file_pack});
}

static bool run_move(Invocation *invocation)
{
    return run_edit(invocation,
                    &(EditKind){"move", "WORD CLASS", "words", "classes", move_file_pack});
}

static void print_undone(const Value *result)
{
    terminal_print("Edits undone: %" PRIu64 "; left: %" PRIu64 ".\n", field_uint(result, "undone"),
                   field_uint(result, "left"));
}

static bool run_unedit(Invocation *invocation)
{
    g_autoptr(Packer) params = invocation_params(invocation, "unedit");
    g_autoptr(Message) result = invocation_call(invocation, "unedit", params);
    return conclude_job(invocation, result, print_undone);
}

const Command edits_commands[] = {
    {.name = "name",
     .usage = "CLASS NAME",
     .summary = "name a class, given by its name or one of its words; the name outlasts learning",
     .method = "name",
     .hidden = "classes names",
     .flags = FIELDS({.name = "file",
                      .type = FIELD_STRING,
                      .summary = "many at once: `class TAB name` lines; - is standard input"},
                     ENCODING_FLAG),
     .run = run_name},
    {.name = "move",
     .usage = "WORD CLASS",
     .summary = "put a word in a class, given by its name or one of its words, and keep it there",
     .method = "move",
     .hidden = "words classes",
     .flags = FIELDS({.name = "file",
                      .type = FIELD_STRING,
                      .summary = "many at once: `word TAB class` lines; - is standard input"},
                     ENCODING_FLAG),
     .run = run_move},
    {.name = "edits", .method = "edits", .print = print_edits},
    {.name = "unedit",
     .usage = "[EDIT...]",
     .method = "unedit",
     .positional = "edits",
     .run = run_unedit},
    {0},
};
