/* The commands that judge and present a whole model. */
#include <unistd.h>

#include "client/commands/eval.h"
#include "client/input/corpus_input.h"
#include "client/output/output_file.h"
#include "client/output/report/report.h"
#include "client/output/terminal.h"

static void print_written(const Value *result)
{
    terminal_print("Wrote %s\n", field_string(result, "path"));
}

static bool run_report(Invocation *invocation)
{
    const char *path = invocation->arguments[0];
    Error *error = &invocation->error;
    g_autoptr(OutputFile) file = output_file_open(path, error);
    if (!file)
        return false;
    bool to_output = output_file_stream(file) == stdout;
    if (to_output && (invocation->json || (!path && isatty(STDOUT_FILENO))))
        return error_set(error, ERROR_USAGE, "name the page's file: lgctl report report.html");

    g_autoptr(Report) report = report_gather(invocation);
    if (!report)
        return false;
    g_autoptr(GString) page = g_string_new(NULL);
    report_append(page, report);
    terminal_progress_end();
    fwrite(page->str, 1, page->len, output_file_stream(file));
    if (!output_file_commit(file, error))
        return false;
    if (to_output)
        return true;

    g_autoptr(Packer) packer = packer_new();
    g_autofree char *shown_path = g_utf8_make_valid(path, -1);
    pack_string(packer, "path", shown_path);
    pack_uint(packer, "bytes", page->len);
    g_autoptr(Message) result = message_from_packer(packer);
    invocation_print(invocation, message_root(result), print_written);
    return true;
}

static const Field report_flags[] = {
    {.name = "words",
     .type = FIELD_INTEGER,
     .fallback = "200",
     .minimum = 1,
     .maximum = 100000,
     .summary = "how many of each class's words the page holds, and so can find"},
    {.name = "sections",
     .type = FIELD_INTEGER,
     .fallback = "5",
     .minimum = 1,
     .maximum = 1000,
     .summary = "how many of each class's sections to show"},
    {.name = "rules",
     .type = FIELD_INTEGER,
     .fallback = "2",
     .minimum = 1,
     .maximum = 1000,
     .summary = "how many of each class's rules of each kind to show"},
    {.name = "senses",
     .type = FIELD_INTEGER,
     .fallback = "15",
     .minimum = 1,
     .maximum = 1000,
     .summary = "how many of the commonest words with several senses to show"},
    {.name = "graph_size",
     .type = FIELD_INTEGER,
     .fallback = "100",
     .minimum = 1,
     .maximum = 500,
     .summary = "how many of the commonest classes the graph shows"},
    {.name = "samples",
     .type = FIELD_INTEGER,
     .fallback = "8",
     .minimum = 1,
     .maximum = 1000,
     .summary = "how many sentences to parse"},
    GRAMMAR_FIELD,
    {0},
};

static const Field eval_flags[] = {
    {.name = "treebank",
     .type = FIELD_STRING,
     .required = true,
     .summary = "a CoNLL-U or ULL file; only its words go to the daemon"},
    {.name = "predicted",
     .type = FIELD_STRING,
     .summary = "score this file of parses, with classes in XPOS, in place of the model"},
    ENCODING_FLAG,
    {0},
};

const Command report_commands[] = {
    {.name = "eval",
     .usage = "TREEBANK",
     .summary = "score links, classes, tags, heads and relations against a treebank",
     .method = "parse",
     .positional = "treebank",
     .hidden = "text tokenized document no_offsets packed",
     .flags = eval_flags,
     .run = run_eval},
    {.name = "report",
     .usage = "[PATH]",
     .summary =
         "write one HTML page of the classes, their rules and graph, senses and sample parses",
     .flags = report_flags,
     .run = run_report},
    {0},
};
