/* The commands that list words, collocations and examples. */
#include <inttypes.h>

#include "client/cli/command.h"
#include "client/input/columns.h"
#include "client/input/corpus_input.h"
#include "client/output/terminal.h"

/* Keeps a request well inside the daemon's limits on size and on values. */
enum { PAIRS_A_REQUEST = 50000 };

static void print_vocab(const Value *result)
{
    terminal_table(result, "words", "word count class");
}

static void print_colloc(const Value *result)
{
    terminal_table(result, "collocations",
                   value_field(result, "span")
                       ? "left right count word_mi word_log_likelihood word_logdice"
                       : "left right count mi log_likelihood logdice");
    if (field_uint(value_item(value_field(result, "collocations"), 1), "count") == 1)
        terminal_warn("pairs seen once can rank high by chance; --min-count 5 leaves them out");
}

/* The method's own defaults would list the pairs of words that were each seen once. */
static Message *find_set_phrases(Invocation *invocation, uint64_t minimum_count)
{
    const Value *given = invocation->given;
    g_autoptr(Packer) params = invocation_params(invocation, "colloc");
    if (!value_field(given, "span"))
        pack_uint(params, "span", 1);
    if (!value_field(given, "min_count"))
        pack_uint(params, "min_count", minimum_count);
    if (!value_field(given, "attracted"))
        pack_bool(params, "attracted", true);
    if (!value_field(given, "words_only"))
        pack_bool(params, "words_only", true);
    return invocation_call(invocation, "colloc", params);
}

static Message *find_corpus_collocations(Invocation *invocation)
{
    enum { USUAL_MINIMUM = 5, SMALL_TEXT_MINIMUM = 2 };
    bool has_minimum = value_field(invocation->given, "min_count");
    int minimum = USUAL_MINIMUM;
    Message *result = find_set_phrases(invocation, minimum);
    if (result && !has_minimum && field_uint(message_root(result), "total") == 0) {
        message_free(result);
        result = find_set_phrases(invocation, minimum = SMALL_TEXT_MINIMUM);
    }
    if (result && !has_minimum && !invocation->json)
        terminal_warn("these are by --span %" PRIu64 " --min-count %d --words-only --attracted",
                      field_uint(message_root(result), "span"), minimum);
    return result;
}

static bool run_colloc(Invocation *invocation)
{
    bool is_bare =
        !value_field(invocation->given, "word") && !value_field(invocation->given, "measure");
    g_autoptr(Packer) params = invocation_params(invocation, "colloc");
    g_autoptr(Message) result = is_bare ? find_corpus_collocations(invocation)
                                        : invocation_call(invocation, "colloc", params);
    if (result)
        invocation_print(invocation, message_root(result), print_colloc);
    return result != NULL;
}

static void print_pairs(const Value *result)
{
    terminal_table(result, "pairs", "left right count mi");
}

static void print_examples(const Value *result)
{
    terminal_table(result, "examples", "sentence source line text");
}

/* Further columns, such as counts, are passed over. */
static GArray *read_pairs(TextFile *file, Error *error)
{
    static const char heading[] = "^((word )?left( word)? (word )?right( word)?|first word second "
                                  "word|(word|w|token) ?[1a] (word|w|token) ?[2b])( |$)";
    g_autoptr(GArray) rows = columns_read(file, heading, error);
    for (guint i = 0; rows && i < rows->len; i++) {
        const ColumnRow *row = &g_array_index(rows, ColumnRow, i);
        if (row->count < 2 || (row->count > 2 && row->has_spaces)) {
            text_file_refuse(file, row->line, error, "a line needs two words, not %u", row->count);
            return NULL;
        }
    }
    return g_steal_pointer(&rows);
}

static void pack_side(Packer *params, const GArray *rows, guint side, guint first)
{
    pack_array(params, side == 0 ? "left" : "right");
    for (guint i = first; i < MIN(rows->len, first + PAIRS_A_REQUEST); i++)
        pack_string(params, NULL, g_array_index(rows, ColumnRow, i).cells[side]);
    pack_end(params);
}

static bool run_pairs(Invocation *invocation)
{
    Error *error = &invocation->error;
    const char *path = field_string(invocation->options, "file");
    g_autoptr(TextFile) file =
        text_file_open(path, field_string(invocation->options, "encoding"), error);
    g_autoptr(GArray) asked = file ? read_pairs(file, error) : NULL;
    if (!asked)
        return false;

    g_autoptr(Packer) all = packer_new();
    uint64_t unknown = 0;
    pack_array(all, "pairs");
    for (guint first = 0; first < asked->len; first += PAIRS_A_REQUEST) {
        g_autoptr(Packer) params = packer_new();
        pack_side(params, asked, 0, first);
        pack_side(params, asked, 1, first);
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
        terminal_warn("pairs with a word that is not in the model: %" PRIu64, unknown);
    return true;
}

static const Field pairs_flags[] = {
    {.name = "file",
     .type = FIELD_STRING,
     .required = true,
     .summary = "a left and a right word on each line; - is standard input"},
    ENCODING_FLAG,
    {0},
};

const Command word_commands[] = {
    {.name = "vocab", .usage = "", .method = "vocab", .print = print_vocab},
    {.name = "colloc",
     .usage = "[WORD]",
     .method = "colloc",
     .positional = "word",
     .run = run_colloc},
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
