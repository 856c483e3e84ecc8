/* The commands that judge sentences and draw them. */
#include "client/commands/learning.h"
#include "client/commands/sentences.h"
#include "client/output/sheet.h"
#include "client/output/terminal.h"

static void print_drawn(const Value *result)
{
    const Value *sentences = value_field(result, "sentences");
    if (sheet_is_wanted()) {
        sheet_print_rows(sentences, "text");
        return;
    }
    for (size_t i = 0; i < value_length(sentences); i++)
        terminal_print("%s\n", field_string(value_item(sentences, i), "text"));
    warn_of_notes(result);
}

const Command context_commands[] = {
    {.name = "score",
     .usage = "[FILE...]",
     .method = "score",
     .hidden = "packed",
     .flags = FIELDS(SENTENCE_FLAGS,
                     {.name = "format",
                      .type = FIELD_STRING,
                      .fallback = "surprises",
                      .choices = "surprises|bits",
                      .summary = "a sentence's bits and then word/surprise, or its bits alone"}),
     .run = run_score},
    {.name = "generate", .method = "generate", .print = print_drawn},
    {0},
};
