/* The commands that learn a grammar and look into it. */
#include <inttypes.h>

#include "client/commands/corpus.h"
#include "client/commands/learning.h"
#include "client/commands/sentences.h"
#include "client/commands/substitute.h"
#include "client/input/model_rules.h"
#include "client/output/terminal.h"
#include "proto/wire/counted.h"

static Message *with_submitted(const Value *result, const Message *submitted)
{
    g_autoptr(Packer) packer = packer_new();
    for (uint32_t i = 0; i < result->via.map.size; i++)
        pack_object(packer, value_string(&result->via.map.ptr[i].key), &result->via.map.ptr[i].val);
    if (submitted)
        pack_object(packer, "submitted", message_root(submitted));
    return message_from_packer(packer);
}

static bool run_learn(Invocation *invocation)
{
    g_autoptr(Message) submitted = NULL;

    if (field_bool(invocation->options, "keep_classes") &&
        value_field(invocation->given, "classes"))
        return error_set(&invocation->error, ERROR_USAGE,
                         "--keep-classes keeps their number too: leave out --classes");
    if (!invocation->arguments[0] && !model_rules_set(invocation))
        return false;
    if (invocation->arguments[0] &&
        !(submitted = corpus_submit_words(invocation, invocation->arguments)))
        return false;
    if (submitted && !invocation->json)
        print_submitted(message_root(submitted));
    invocation->on_event = invocation->json ? NULL : print_round;
    g_autoptr(Packer) params = invocation_params(invocation, "learn");
    g_autoptr(Message) learned = invocation_call(invocation, "learn", params);
    if (!learned && submitted)
        terminal_warn("the text is in the model: `lgctl learn` without files learns from it");
    if (!learned)
        return false;

    g_autoptr(Message) result = with_submitted(message_root(learned), submitted);
    return conclude_job(invocation, result, print_learned);
}

static void print_rounds(const Value *result)
{
    terminal_table(result, "rounds", "round classes words_moved class_sections entropy seconds");
}

static void print_proposal(const Value *result)
{
    terminal_table(result, "proposal", "class size words");
    terminal_print("Proposed %s, moving %s; `lgctl substitute` applies them.\n",
                   counted(field_uint(result, "classes"), "class"),
                   counted(field_uint(result, "words_moved"), "word"));
}

static bool run_cluster(Invocation *invocation)
{
    g_autoptr(Packer) params = invocation_params(invocation, "cluster");
    g_autoptr(Message) result = invocation_call(invocation, "cluster", params);
    return conclude_job(invocation, result, print_proposal);
}

static void print_sections(const Value *result)
{
    bool has_glosses = value_field(value_item(value_field(result, "sections"), 0), "gloss");
    terminal_table(result, "sections", has_glosses ? "count section gloss" : "count section");
}

const Command grammar_commands[] = {
    {.name = "learn",
     .usage = "[FILE...]",
     .summary = "add the files, if any, and learn classes and a grammar from all the model's text",
     .method = "learn",
     .flags = FIELDS(DETACH_FLAG, SUBMIT_FLAGS),
     .run = run_learn},
    {.name = "rounds", .method = "rounds", .print = print_rounds},
    {.name = "cluster", .method = "cluster", .flags = FIELDS(DETACH_FLAG), .run = run_cluster},
    {.name = "substitute",
     .usage = "[FILE]",
     .summary = "apply the proposed classes, or those of a `word TAB class` or Brown paths file",
     .method = "substitute",
     .hidden = "words names",
     .flags = FIELDS({.name = "undo",
                      .type = FIELD_BOOL,
                      .summary = "return to the grammar before the last `substitute` or `learn`"},
                     DETACH_FLAG, ENCODING_FLAG),
     .run = run_substitute},
    {.name = "pair", .usage = "LEFT RIGHT", .method = "pair", .positional = "left right"},
    {.name = "sections",
     .usage = "WORD",
     .method = "sections",
     .positional = "word",
     .print = print_sections},
    {.name = "parse",
     .usage = "[FILE...]",
     .method = "parse",
     .hidden = "packed",
     .flags = FIELDS(SENTENCE_FLAGS, {.name = "format",
                                      .type = FIELD_STRING,
                                      .fallback = "diagram",
                                      .choices = "diagram|conllu|ull|svg",
                                      .summary = "how to print the parses"}),
     .run = run_parse},
    {0},
};
