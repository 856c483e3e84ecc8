/* The commands that show a model's text by its sources, and take it back. */
#include "client/commands/sources.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "client/commands/learning.h"
#include "client/input/source_names.h"
#include "client/output/output_file.h"
#include "client/output/terminal.h"
#include "proto/wire/counted.h"

static void print_sources(const Value *result)
{
    terminal_table(result, "sources", "sentences tokens bytes last_added source");
    if (field_uint(result, "unnamed_tokens") > 0)
        terminal_print("Tokens of no known source: %" PRIu64 "\n",
                       field_uint(result, "unnamed_tokens"));
    if (field_uint(result, "merged_tokens") > 0)
        terminal_print("Tokens from shards: %" PRIu64 "\n", field_uint(result, "merged_tokens"));
}

static void print_forgotten(const Value *result)
{
    uint64_t sources = field_uint(result, "sources"), tokens = field_uint(result, "tokens");
    uint64_t sentences = field_uint(result, "sentences");
    terminal_print("forgot %s: %s, %s\n", counted(sources, "source"),
                   counted(sentences, "sentence"), counted(tokens, "token"));
}

static bool run_forget(Invocation *invocation)
{
    if (!invocation->arguments[0])
        return error_set(&invocation->error, ERROR_USAGE, "name a source: lgctl forget SOURCE...");
    g_autoptr(GTree) held = source_names_held(invocation);
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    for (char **argument = invocation->arguments; *argument; argument++)
        if (!held || !source_names_find(held, *argument, found, &invocation->error))
            return false;
    g_autoptr(Packer) params = packer_new();
    pack_array(params, "sources");
    for (guint i = 0; i < found->len; i++)
        pack_string(params, NULL, found->pdata[i]);
    pack_end(params);
    g_autoptr(Message) result = invocation_call(invocation, "forget", params);
    if (!result)
        return false;
    invocation_print(invocation, message_root(result), print_forgotten);
    warn_of_notes(message_root(result));
    return true;
}

static void write_page(FILE *file, const Value *page)
{
    size_t size = 0;
    const char *text = field_bytes(page, "text", &size);
    if (size == 0)
        return;
    if (!isatty(fileno(file))) {
        fwrite(text, 1, size, file);
        return;
    }
    g_autofree char *whole = g_strndup(text, size - 1);
    g_auto(GStrv) lines = g_strsplit(whole, "\n", -1);
    for (char **line = lines; *line; line++)
        terminal_print("%s\n", *line);
}

/* A failed write shows when the file is committed. */
static bool write_text(Invocation *invocation, const char *source, FILE *file, uint64_t *sentences)
{
    g_autofree char *epoch = NULL;
    for (uint64_t offset = 0; !ferror(file);) {
        g_autoptr(Packer) params = packer_new();
        pack_string(params, "source", source);
        pack_uint(params, "offset", offset);
        pack_string(params, "epoch", epoch);
        g_autoptr(Message) message = invocation_call(invocation, "text", params);
        if (!message)
            return false;
        const Value *page = message_root(message);
        write_page(file, page);
        *sentences += field_uint(page, "sentences");
        if (!epoch)
            epoch = g_strdup(field_string(page, "epoch"));
        if (!value_field(page, "next"))
            break;
        offset = field_uint(page, "next");
    }
    return true;
}

static bool write_sources(Invocation *invocation, FILE *file, uint64_t *sentences)
{
    const char *wanted = field_string(invocation->options, "source");
    if (!wanted)
        return write_text(invocation, NULL, file, sentences);
    g_autoptr(GTree) held = source_names_held(invocation);
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    bool goes_on = held && source_names_find(held, wanted, found, &invocation->error);
    for (guint i = 0; goes_on && i < found->len; i++)
        goes_on = write_text(invocation, found->pdata[i], file, sentences);
    return goes_on;
}

static void print_exported(const Value *result)
{
    terminal_print("wrote %s to %s\n", counted(field_uint(result, "rows"), "sentence"),
                   value_string(value_item(value_field(result, "files"), 0)));
}

bool export_text(Invocation *invocation, const char *path)
{
    bool is_piped = strcmp(path, "-") == 0;
    if (!*path || (is_piped && invocation->json))
        return error_set(&invocation->error, ERROR_USAGE,
                         *path ? "--json and the export cannot share standard output"
                               : "the path is empty");
    g_autoptr(OutputFile) file = output_file_open(path, &invocation->error);
    uint64_t sentences = 0;
    if (!file || !write_sources(invocation, output_file_stream(file), &sentences) ||
        !output_file_commit(file, &invocation->error))
        return false;
    g_autoptr(Packer) packer = packer_new();
    g_autofree char *name = g_utf8_make_valid(path, -1);
    pack_string(packer, "format", "text");
    pack_uint(packer, "rows", sentences);
    pack_array(packer, "files");
    pack_string(packer, NULL, name);
    g_autoptr(Message) result = message_from_packer(packer);
    if (!is_piped)
        invocation_print(invocation, message_root(result), print_exported);
    return true;
}

const Command sources_commands[] = {
    {.name = "sources", .method = "sources", .print = print_sources},
    {.name = "forget",
     .usage = "SOURCE...",
     .summary = "take files, directories or named sources out of the model, and out of its file",
     .method = "forget",
     .hidden = "sources",
     .run = run_forget},
    {0},
};
