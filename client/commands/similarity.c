/* The commands that compare words: similar, neighbours, why and cooccur. */
#include <inttypes.h>
#include <string.h>

#include "client/cli/command.h"
#include "client/input/columns.h"
#include "client/lib/json.h"
#include "client/output/sheet.h"
#include "client/output/terminal.h"

enum { LONGEST_PAGE = 100000 };

static void print_similar(const Value *result)
{
    terminal_table(result, "similar", "word cosine count");
    const Value *rows = value_field(result, "similar");
    size_t seen_once = 0;
    for (size_t i = 0; i < value_length(rows); i++)
        seen_once += field_uint(value_item(rows, i), "count") == 1;
    if (4 * seen_once > value_length(rows))
        terminal_warn("words seen once can rank high by chance; --min-count 5 leaves them out");
}

static void print_why(const Value *result)
{
    const Value *features = value_field(result, "features");
    const char *own = field_string(result, "class"), *other = field_string(result, "other_class");
    terminal_print("cosine    %.3f\n", field_double(result, "cosine"));
    if (own || other)
        terminal_print("classes   %s: %s, %s: %s\n", field_string(result, "word"), own ? own : "-",
                       field_string(result, "other"), other ? other : "-");
    terminal_print("spelling  %s", value_length(features) > 0 ? "" : "nothing in common");
    for (size_t i = 0; i < value_length(features); i++)
        terminal_print("%s%s", i > 0 ? ", " : "", value_string(value_item(features, i)));
    terminal_print("\n\n");
    terminal_table(result, "connectors", "connector share");
}

/* A result that may take many pages, and is printed as they come. */
typedef struct {
    const char *method;
    const char *key;      /* of the rows */
    const Value *params;  /* of every page, but for limit and offset */
    const Value *heading; /* the columns' words, or NULL */
    void (*print_row)(const Value *row);
    const char *sheet_columns; /* for --csv and --tsv, before `heading` */
    void (*print_sheet_row)(const Value *row);
} Stream;

static Message *fetch_page(Invocation *invocation, const Stream *stream, uint64_t offset,
                           uint64_t limit)
{
    g_autoptr(Packer) params = packer_new();
    for (const Field *field = method_named(stream->method)->fields; field->name; field++) {
        const Value *value = value_field(stream->params, field->name);
        if (value && strcmp(field->name, "limit") != 0 && strcmp(field->name, "offset") != 0)
            pack_object(params, field->name, value);
    }
    pack_uint(params, "offset", offset);
    pack_uint(params, "limit", MIN(limit, LONGEST_PAGE));
    return invocation_call(invocation, stream->method, params);
}

static void print_sheet_page(const Stream *stream, const Value *rows, bool is_first)
{
    if (is_first && stream->heading) {
        sheet_text(stdout, stream->sheet_columns);
        for (size_t i = 0; i < value_length(stream->heading); i++)
            sheet_value(stdout, value_item(stream->heading, i));
        sheet_end_row(stdout);
    } else if (is_first) {
        sheet_heading(stdout, stream->sheet_columns);
    }
    for (size_t i = 0; i < value_length(rows); i++)
        stream->print_sheet_row(value_item(rows, i));
}

static void print_page(const Invocation *invocation, const Stream *stream, const Value *rows,
                       bool is_first)
{
    if (invocation->json) {
        invocation_print_rows(invocation, stream->key, rows);
        return;
    }
    if (sheet_is_wanted()) {
        print_sheet_page(stream, rows, is_first);
        return;
    }
    for (size_t i = 0; is_first && i < value_length(stream->heading); i++)
        terminal_print("\t%s", value_string(value_item(stream->heading, i)));
    if (is_first && stream->heading)
        terminal_print("\n");
    for (size_t i = 0; i < value_length(rows); i++)
        stream->print_row(value_item(rows, i));
}

static void end_stream(const Invocation *invocation, const Stream *stream, const Value *last_page)
{
    g_autoptr(Packer) packer = packer_new();
    if (stream->heading)
        pack_object(packer, "columns", stream->heading);
    if (value_field(last_page, "documents"))
        pack_uint(packer, "documents", field_uint(last_page, "documents"));
    pack_uint(packer, "total", field_uint(last_page, "total"));
    if (value_field(last_page, "next"))
        pack_uint(packer, "next", field_uint(last_page, "next"));
    else
        pack_nil(packer, "next");
    g_autoptr(Message) totals = message_from_packer(packer);
    invocation_end_rows(invocation, stream->key, message_root(totals));
}

/* Prints all the rows, or those that --offset and --limit ask for. */
static bool run_stream(Invocation *invocation, const Stream *stream)
{
    uint64_t offset = field_uint(invocation->options, "offset"), version = 0;
    uint64_t left = value_field(invocation->given, "limit") ? field_uint(invocation->given, "limit")
                                                            : UINT64_MAX;
    g_autoptr(Message) last = NULL;
    for (bool is_first = true; left > 0 && !ferror(stdout); is_first = false) {
        g_autoptr(Message) page = fetch_page(invocation, stream, offset, left);
        if (!page)
            break;
        const Value *result = message_root(page), *rows = value_field(result, stream->key);
        if (!is_first && field_uint(result, "version") != version) {
            error_set(&invocation->error, ERROR_CONFLICT,
                      "the model changed before row %" PRIu64 "; run the command again", offset);
            break;
        }
        version = field_uint(result, "version");
        print_page(invocation, stream, rows, is_first);
        offset += value_length(rows);
        left = value_field(result, "next") ? left - value_length(rows) : 0;
        message_free(last);
        last = g_steal_pointer(&page);
    }
    if (invocation->json)
        end_stream(invocation, stream, last ? message_root(last) : NULL);
    return invocation->error.code == ERROR_NONE;
}

static void print_neighbours(const Value *row)
{
    const Value *similar = value_field(row, "similar"), *cosines = value_field(row, "cosines");
    for (size_t i = 0; i < value_length(similar); i++)
        terminal_print("%s\t%s\t%.6f\n", field_string(row, "word"),
                       value_string(value_item(similar, i)), value_double(value_item(cosines, i)));
}

static void print_neighbour_cells(const Value *row)
{
    const Value *similar = value_field(row, "similar"), *cosines = value_field(row, "cosines");
    for (size_t i = 0; i < value_length(similar); i++) {
        sheet_text(stdout, field_string(row, "word"));
        sheet_value(stdout, value_item(similar, i));
        sheet_value(stdout, value_item(cosines, i));
        sheet_end_row(stdout);
    }
}

static bool run_neighbours(Invocation *invocation)
{
    Stream stream = {"neighbours",         "words",
                     invocation->options,  NULL,
                     print_neighbours,     "word similar cosine",
                     print_neighbour_cells};
    return run_stream(invocation, &stream);
}

/* printf would take most of a large matrix's time. */
static void append_count(GString *line, uint64_t count)
{
    if (count >= 10)
        append_count(line, count / 10);
    g_string_append_c(line, (char)('0' + count % 10));
}

static void print_matrix_row(const Value *row)
{
    const Value *cells = value_field(row, "cells");
    g_autoptr(GString) line = g_string_new(NULL);
    for (size_t i = 0; i < value_length(cells); i++) {
        const Value *cell = value_item(cells, i);
        g_string_append_c(line, '\t');
        if (value_is_float(cell))
            g_string_append_printf(line, "%.6g", value_double(cell));
        else if (value_is_number(cell))
            append_count(line, value_uint(cell));
        else
            g_string_append(line, "NA");
    }
    terminal_print("%s", field_string(row, "word"));
    puts(line->str);
}

static void print_matrix_cells(const Value *row)
{
    const Value *cells = value_field(row, "cells");
    sheet_text(stdout, field_string(row, "word"));
    for (size_t i = 0; i < value_length(cells); i++)
        sheet_value(stdout, value_item(cells, i));
    sheet_end_row(stdout);
}

/* The first field of each line, so that a list of words with their counts will do. */
static bool pack_word_file(Invocation *invocation, Packer *packer, const char *key,
                           const char *path)
{
    Error *error = &invocation->error;
    g_autoptr(TextFile) file =
        text_file_open(path, field_string(invocation->options, "encoding"), error);
    g_autoptr(GArray) rows = file ? columns_read(file, NULL, error) : NULL;
    if (!rows || rows->len == 0)
        return error_set(error, ERROR_BAD_INPUT, "%s holds no words", path);
    pack_array(packer, key);
    for (guint i = 0; i < rows->len; i++)
        pack_string(packer, NULL, g_array_index(rows, ColumnRow, i).cells[0]);
    pack_end(packer);
    return true;
}

static bool run_matrix(Invocation *invocation)
{
    const Value *options = invocation->options;
    const char *rows = field_string(options, "rows"), *columns = field_string(options, "columns");
    g_autoptr(Packer) packer = packer_new();
    if (!pack_word_file(invocation, packer, "rows", rows) ||
        (columns && !pack_word_file(invocation, packer, "columns", columns)))
        return false;
    g_autoptr(Message) lists = message_from_packer(packer);
    const Value *row_words = value_field(message_root(lists), "rows");
    const Value *column_words = columns ? value_field(message_root(lists), "columns") : row_words;

    g_autoptr(Packer) fields = packer_new();
    pack_object(fields, "rows", row_words);
    pack_object(fields, "columns", column_words);
    pack_string(fields, "measure", field_string(options, "measure"));
    pack_bool(fields, "allow_unknown", field_bool(options, "allow_unknown"));
    g_autoptr(Message) params = message_from_packer(fields);
    Stream stream = {"cooccur_matrix", "rows", message_root(params), column_words,
                     print_matrix_row, "word", print_matrix_cells};
    return run_stream(invocation, &stream);
}

static void print_partners(const Value *result)
{
    terminal_table(result, "partners", "word both jaccard phi documents");
}

/* A flag that the chosen form would ignore is refused. */
static bool takes_only(Invocation *invocation, const char *form, const char *names)
{
    g_auto(GStrv) allowed = g_strsplit(names, " ", -1);
    const msgpack_object_map *given = &invocation->given->via.map;
    for (uint32_t i = 0; i < given->size; i++) {
        g_autofree char *name = g_strdup(value_string(&given->ptr[i].key));
        if (!g_strv_contains((const char *const *)allowed, name))
            return error_set(&invocation->error, ERROR_USAGE, "`cooccur %s` does not take --%s",
                             form, g_strdelimit(name, "_", '-'));
    }
    return true;
}

static bool run_cooccur(Invocation *invocation)
{
    const Value *options = invocation->options;
    if (!value_field(options, "word") == !value_field(options, "rows"))
        return error_set(&invocation->error, ERROR_USAGE,
                         "cooccur takes one word, or two, or --rows FILE [--columns FILE]");
    if (value_field(options, "rows"))
        return takes_only(invocation, "--rows",
                          "rows columns measure allow_unknown encoding limit offset") &&
               run_matrix(invocation);

    bool is_pair = value_field(options, "other") != NULL;
    if (!(is_pair ? takes_only(invocation, "WORD OTHER", "word other")
                  : takes_only(invocation, "WORD", "word measure min_count limit offset")))
        return false;
    const char *method = is_pair ? "cooccur" : "cooccur_partners";
    return invocation_call_and_print(invocation, method, is_pair ? NULL : print_partners);
}

static const Field neighbours_flags[] = {
    {.name = "limit",
     .type = FIELD_INTEGER,
     .minimum = 1,
     .maximum = 4294967295.0,
     .summary = "print the neighbours of this many words; by default of all"},
    {0},
};

static const Field cooccur_flags[] = {
    {.name = "word", .type = FIELD_STRING, .summary = "a word; alone, its partners are listed"},
    {.name = "other", .type = FIELD_STRING, .summary = "a second word"},
    {.name = "rows",
     .type = FIELD_STRING,
     .summary = "a file of words, one a line: print the whole matrix, separated by tabs"},
    {.name = "columns",
     .type = FIELD_STRING,
     .summary = "the same for the columns (else the rows)"},
    {.name = "measure",
     .type = FIELD_STRING,
     .choices = "both|jaccard|phi",
     .summary = "what ranks the partners (else phi), or fills the matrix (else both)"},
    {.name = "allow_unknown",
     .type = FIELD_BOOL,
     .summary = "take an unknown word in the files as one that is in no document"},
    {.name = "encoding",
     .type = FIELD_STRING,
     .summary = "the files' encoding, if it is not UTF-8"},
    {0},
};

const Command similarity_commands[] = {
    {.name = "similar",
     .usage = "WORD",
     .method = "similar",
     .positional = "word",
     .print = print_similar},
    {.name = "neighbours",
     .method = "neighbours",
     .flags = neighbours_flags,
     .run = run_neighbours},
    {.name = "why",
     .usage = "WORD OTHER",
     .method = "why",
     .positional = "word other",
     .print = print_why},
    {.name = "cooccur",
     .usage = "[WORD [OTHER]]",
     .summary = "the documents that words share: of a pair, a word's partners, or two lists",
     .method = "cooccur_partners",
     .positional = "word other",
     .flags = cooccur_flags,
     .run = run_cooccur},
    {0},
};
