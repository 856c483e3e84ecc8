/* Rounds, results and warnings of the learning jobs. */
#include "client/commands/learning.h"

#include <inttypes.h>

#include "client/output/sheet.h"
#include "client/output/terminal.h"
#include "proto/wire/counted.h"

void print_round(const Value *round)
{
    static bool headed;

    if (!value_field(round, "round") || sheet_is_wanted())
        return;
    if (!headed)
        terminal_print("round  classes  words_moved  class_sections  entropy  seconds  "
                       "words_with_senses  surprise\n");
    headed = true;
    terminal_print(
        "%5" PRIu64 "  %7" PRIu64 "  %11" PRIu64 "  %14" PRIu64 "  %7.3f  %7.2f  %17" PRIu64,
        field_uint(round, "round"), field_uint(round, "classes"), field_uint(round, "words_moved"),
        field_uint(round, "class_sections"), field_double(round, "entropy"),
        field_double(round, "seconds"), field_uint(round, "words_with_senses"));
    if (value_field(round, "surprise"))
        terminal_print("  %8.3f", field_double(round, "surprise"));
    terminal_print("\n");
    fflush(stdout);
}

void print_learned(const Value *result)
{
    if (sheet_is_wanted())
        sheet_print_rows(
            value_field(result, "rounds"),
            "round classes words_moved class_sections entropy seconds words_with_senses surprise");
    terminal_print("Learned %s; %s became %s.\n", counted(field_uint(result, "classes"), "class"),
                   counted(field_uint(result, "sections"), "word section"),
                   counted(field_uint(result, "class_sections"), "class section"));
    if (field_string(result, "stopped"))
        terminal_print("Stopped: %s\n", field_string(result, "stopped"));
}

void print_job(const Value *result)
{
    terminal_print("Started job %" PRIu64 "; follow it with `lgctl wait %" PRIu64 "`.\n",
                   field_uint(result, "job"), field_uint(result, "job"));
}

void warn_of_pruning(uint64_t pairs, uint64_t below)
{
    if (pairs > 0)
        terminal_warn("the memory budget is full: dropped %s, each seen fewer than %" PRIu64
                      " times when it was dropped",
                      counted(pairs, "rare pair"), below);
}

void warn_of_notes(const Value *result)
{
    const Value *notes = value_field(result, "notes"), *unknown = value_field(result, "unknown");
    uint64_t long_sentences = field_uint(result, "long_sentences");
    uint64_t unknown_words = field_uint(result, "unknown_words");
    g_autoptr(GString) words = g_string_new(NULL);

    for (size_t i = 0; i < value_length(notes); i++)
        terminal_warn("%s", value_string(value_item(notes, i)));
    if (long_sentences > 0)
        terminal_warn("sentences too long to parse, which gave pairs but no sections: %" PRIu64,
                      long_sentences);
    for (size_t i = 0; i < value_length(unknown); i++)
        g_string_append_printf(words, " %s", value_string(value_item(unknown, i)));
    if (unknown_words > 0)
        terminal_warn("words left out, since the model does not have them (%" PRIu64 "):%s%s",
                      unknown_words, words->str,
                      unknown_words > value_length(unknown) ? " ..." : "");
}

bool conclude_job(Invocation *invocation, const Message *result, void (*print)(const Value *result))
{
    if (!result)
        return false;
    invocation_print(invocation, message_root(result),
                     field_bool(invocation->options, "detach") ? print_job : print);
    warn_of_notes(message_root(result));
    return true;
}

static void print_undone(const Value *result)
{
    (void)result;
    terminal_print("The grammar is as it was before.\n");
}

bool run_undo(Invocation *invocation)
{
    if (invocation->arguments[0])
        return error_set(&invocation->error, ERROR_USAGE, "--undo takes no file");
    g_autoptr(Message) result = invocation_call(invocation, "undo", NULL);
    if (result)
        invocation_print(invocation, message_root(result), print_undone);
    return result != NULL;
}
