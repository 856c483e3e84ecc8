/* The commands that show word classes. */
#include <string.h>

#include "client/commands/sentences.h"
#include "client/output/terminal.h"

static void print_classes(const Value *result)
{
    terminal_table(result, "classes", "class size count words");
}

static void print_class(const Value *result)
{
    g_autoptr(Packer) packer = packer_new();
    for (uint32_t i = 0; i < result->via.map.size; i++) {
        const msgpack_object_kv *field = &result->via.map.ptr[i];
        if (strcmp(value_string(&field->key), "senses") != 0)
            pack_object(packer, value_string(&field->key), &field->val);
    }
    g_autoptr(Message) fields = message_from_packer(packer);
    terminal_fields(message_root(fields));

    const Value *senses = value_field(result, "senses");
    for (size_t i = 0; i < value_length(senses); i++) {
        const Value *sense = value_item(senses, i), *examples = value_field(sense, "examples");
        terminal_print("\nsense %zu: %s, %.0f%% of its tokens\n", i + 1,
                       field_string(sense, "class"), 100 * field_double(sense, "share"));
        for (size_t j = 0; j < value_length(examples); j++)
            terminal_print("  %s\n", field_string(value_item(examples, j), "text"));
    }
}

static void print_senses(const Value *result)
{
    g_autoptr(Packer) packer = packer_new();
    pack_uint(packer, "total", field_uint(result, "total"));
    if (value_field(result, "next"))
        pack_uint(packer, "next", field_uint(result, "next"));
    pack_array(packer, "words");
    const Value *words = value_field(result, "words");
    for (size_t i = 0; i < value_length(words); i++) {
        const Value *word = value_item(words, i), *senses = value_field(word, "senses");
        g_autoptr(GString) text = g_string_new(NULL);
        for (size_t j = 0; j < value_length(senses); j++)
            g_string_append_printf(text, "%s%s %.0f%%", j > 0 ? ", " : "",
                                   field_string(value_item(senses, j), "class"),
                                   100 * field_double(value_item(senses, j), "share"));
        pack_map(packer, NULL);
        pack_string(packer, "word", field_string(word, "word"));
        pack_uint(packer, "count", field_uint(word, "count"));
        pack_string(packer, "senses", text->str);
        pack_end(packer);
    }
    g_autoptr(Message) table = message_from_packer(packer);
    terminal_table(message_root(table), "words", "word count senses");
}

/* A taught model's CoNLL-U is meant for UD's tools, which want a tree, so `parse` gives it. One
 * tagged word shows whether the grammar is taught, and pins it for the rest of the command. */
static bool run_tag_or_parse(Invocation *invocation)
{
    const Value *options = invocation->options;
    if (invocation->json || field_bool(options, "no_heads") || field_bool(options, "untaught") ||
        strcmp(field_string(options, "format"), "conllu") != 0)
        return run_tag(invocation);
    g_autoptr(Packer) params = packer_new();
    pack_binary(params, "text", "a", 1);
    g_autoptr(Message) sample = invocation_call(invocation, "tag", params);
    if (!sample)
        return false;
    const Value *sentence = value_item(value_field(message_root(sample), "sentences"), 0);
    return value_field(sentence, "upos") ? run_parse(invocation) : run_tag(invocation);
}

const Command class_commands[] = {
    {.name = "classes", .method = "classes", .print = print_classes},
    {.name = "class",
     .usage = "WORD",
     .method = "class",
     .positional = "word",
     .print = print_class},
    {.name = "senses", .method = "senses", .print = print_senses},
    {.name = "tag",
     .usage = "[FILE...]",
     .method = "tag",
     .hidden = "packed",
     .flags = FIELDS(
         SENTENCE_FLAGS,
         {.name = "keep_lines",
          .type = FIELD_BOOL,
          .summary = "print exactly one line for each line of the input, blank ones too"},
         {.name = "format",
          .type = FIELD_STRING,
          .fallback = "text",
          .choices = "text|conllu",
          .summary = "word/class, or CoNLL-U with the class in XPOS"},
         {.name = "no_heads",
          .type = FIELD_BOOL,
          .summary = "leave the trees out of a taught model's CoNLL-U: quicker, but not valid UD"}),
     .run = run_tag_or_parse},
    {0},
};
