/* The commands that list words, collocations and examples. */
#include "client/command.h"
#include "client/input/corpus_input.h"
#include "client/input/text_file.h"
#include "client/terminal.h"

/* Keeps a request well inside the daemon's limits on size and on values. */
enum { PAIRS_A_REQUEST = 50000 };

static void print_vocab(const Value *result)
{
    terminal_table(result, "words", "word count class");
}

static void print_colloc(const Value *result)
{
    terminal_table(result, "collocations", "left right count mi log_likelihood logdice");
    if (field_uint(value_item(value_field(result, "collocations"), 1), "count") == 1)
        terminal_warn("pairs seen once can rank high by chance; --min-count 5 leaves them out");
}

static void print_pairs(const Value *result)
{
    terminal_table(result, "pairs", "left right count mi");
}

static void print_examples(const Value *result)
{
    terminal_table(result, "examples", "sentence text");
}

static bool read_pairs(TextFile *file, const char *path, GPtrArray *sides[2], Error *error)
{
    for (const char *line; (line = text_file_line(file, error));) {
        g_auto(GStrv) parts = g_strsplit_set(line, " \t", -1);
        int found = 0;
        for (char **part = parts; *part; part++)
            if (**part && found++ < 2)
                g_ptr_array_add(sides[found - 1], g_strdup(*part));
        if (found != 0 && found != 2)
            return error_set(error, ERROR_BAD_INPUT, "%s:%lu: a line needs two words, not %d", path,
                             text_file_line_number(file), found);
    }
    return error->code == ERROR_NONE;
}

static void pack_side(Packer *params, const char *key, const GPtrArray *words, guint first)
{
    pack_array(params, key);
    for (guint i = first; i < MIN(words->len, first + PAIRS_A_REQUEST); i++)
        pack_string(params, NULL, words->pdata[i]);
    pack_end(params);
}

static bool run_pairs(Invocation *invocation)
{
    Error *error = &invocation->error;
    const char *path = field_string(invocation->options, "file");
    g_autoptr(TextFile) file =
        text_file_open(path, field_string(invocation->options, "encoding"), error);
    g_autoptr(GPtrArray) lefts = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) rights = g_ptr_array_new_with_free_func(g_free);
    if (!file || !read_pairs(file, path, (GPtrArray *[]){lefts, rights}, error))
        return false;

    g_autoptr(Packer) all = packer_new();
    uint64_t unknown = 0;
    pack_array(all, "pairs");
    for (guint first = 0; first < lefts->len; first += PAIRS_A_REQUEST) {
        g_autoptr(Packer) params = packer_new();
        pack_side(params, "left", lefts, first);
        pack_side(params, "right", rights, first);
        g_autoptr(Message) reply = invocation_call(invocation, "pairs", params);
        if (!reply)
            return false;
        const Value *rows = value_field(message_root(reply), "pairs");
        for (size_t i = 0; i < value_length(rows); i++) {
            pack_object(all, NULL, value_item(rows, i));
            unknown += !field_bool(value_item(rows, i), "known");
        }
    }
    g_autoptr(GBytes) bytes = packer_finish(all);
    g_autoptr(Message) result = message_decode(bytes, SIZE_MAX, error);
    if (!result)
        return false;
    invocation_print(invocation, message_root(result), print_pairs);
    if (unknown > 0)
        terminal_warn("%lu pairs have a word that is not in the model", unknown);
    return true;
}

static const Field pairs_flags[] = {
    {.name = "file",
     .type = FIELD_STRING,
     .required = true,
     .summary = "a left and a right word on each line; - is standard input"},
    INPUT_FLAGS,
    {0},
};

const Command word_commands[] = {
    {.name = "vocab", .usage = "", .method = "vocab", .print = print_vocab},
    {.name = "colloc",
     .usage = "[WORD]",
     .method = "colloc",
     .positional = "word",
     .print = print_colloc},
    {.name = "pairs",
     .usage = "FILE",
     .method = "pairs",
     .positional = "file",
     .hidden = "left right",
     .flags = pairs_flags,
     .run = run_pairs},
    {.name = "examples",
     .usage = "[WORD [RIGHT]]",
     .method = "examples",
     .positional = "word right",
     .print = print_examples},
    {0},
};
