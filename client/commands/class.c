/* The commands that show word classes. */
#include "client/commands/sentences.h"
#include "client/output/terminal.h"

static void print_classes(const Value *result)
{
    terminal_table(result, "classes", "class size count words");
}

const Command class_commands[] = {
    {.name = "classes", .method = "classes", .print = print_classes},
    {.name = "class", .usage = "WORD", .method = "class", .positional = "word"},
    {.name = "tag",
     .usage = "[FILE...]",
     .method = "tag",
     .flags =
         FIELDS(SENTENCE_FLAGS,
                {.name = "keep_lines",
                 .type = FIELD_BOOL,
                 .summary = "print exactly one line for each line of the input, blank ones too"},
                {.name = "format",
                 .type = FIELD_STRING,
                 .fallback = "text",
                 .choices = "text|conllu",
                 .summary = "word/class, or CoNLL-U with the class in XPOS"}),
     .run = run_tag},
    {0},
};
