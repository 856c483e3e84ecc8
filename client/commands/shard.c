/* `merge` and `import`. Each shard goes in whole or not at all, and a refused one does not hold up
 * the rest. */
#include "client/commands/shard.h"

#include <inttypes.h>

#include "client/cli/upload.h"
#include "client/commands/learning.h"
#include "client/output/terminal.h"
#include "proto/wire/counted.h"

typedef struct {
    uint64_t shards, skipped_shards, sentences, tokens, parsed_sentences, pruned_pairs,
        pruned_below;
} Totals;

static void add_to_totals(Totals *totals, const char *path, const Value *result)
{
    if (!field_bool(result, "merged")) {
        terminal_warn("%s: skipped, since the model holds it already", path);
        totals->skipped_shards++;
        return;
    }
    totals->shards++;
    if (g_strcmp0(field_string(result, "kind"), "sections") == 0) {
        totals->parsed_sentences += field_uint(result, "sentences");
    } else {
        totals->sentences += field_uint(result, "sentences");
        totals->tokens += field_uint(result, "tokens");
    }
    totals->pruned_pairs += field_uint(result, "pruned_pairs");
    totals->pruned_below = MAX(totals->pruned_below, field_uint(result, "pruned_below"));
    const Value *notes = value_field(result, "notes");
    for (size_t i = 0; i < value_length(notes); i++)
        terminal_warn("%s: %s", path, value_string(value_item(notes, i)));
}

static Error merge_file(const Invocation *invocation, const char *path, Totals *totals)
{
    Invocation apart = *invocation;
    g_autoptr(Message) result = upload_and_call(&apart, path, "merge");
    if (result)
        add_to_totals(totals, path, message_root(result));
    else
        error_prefix(&apart.error, "%s", path);
    return apart.error;
}

static bool is_the_files_fault(ErrorCode code)
{
    return code == ERROR_BAD_INPUT || code == ERROR_CONFLICT || code == ERROR_VERSION;
}

static void print_totals(const Value *totals)
{
    uint64_t shards = field_uint(totals, "shards");
    terminal_print("merged %s\n", counted(shards, "shard"));
    if (field_uint(totals, "sentences") > 0)
        terminal_print("added the counts of %s, %s\n",
                       counted(field_uint(totals, "sentences"), "sentence"),
                       counted(field_uint(totals, "tokens"), "token"));
    if (field_uint(totals, "parsed_sentences") > 0)
        terminal_print("added the sections of %s\n",
                       counted(field_uint(totals, "parsed_sentences"), "sentence"));
}

static void report(const Invocation *invocation, const Totals *totals)
{
    g_autoptr(Packer) packer = packer_new();
    pack_uint(packer, "shards", totals->shards);
    pack_uint(packer, "skipped_shards", totals->skipped_shards);
    pack_uint(packer, "sentences", totals->sentences);
    pack_uint(packer, "tokens", totals->tokens);
    pack_uint(packer, "parsed_sentences", totals->parsed_sentences);
    pack_uint(packer, "pruned_pairs", totals->pruned_pairs);
    g_autoptr(Message) result = message_from_packer(packer);
    invocation_print(invocation, message_root(result), print_totals);
}

static bool run_merge(Invocation *invocation)
{
    guint count = g_strv_length(invocation->arguments);
    if (count == 0)
        return error_set(&invocation->error, ERROR_USAGE, "name the shards: lgctl merge SHARD...");
    if (count > 1 && field_bool(invocation->options, "frozen"))
        return error_set(&invocation->error, ERROR_USAGE,
                         "--frozen takes one shard: the export of the merged model");

    Totals totals = {0};
    Error failure = {0};
    for (char **path = invocation->arguments; *path; path++) {
        Error error = merge_file(invocation, *path, &totals);
        if (error.code == ERROR_NONE)
            continue;
        if (failure.code != ERROR_NONE)
            terminal_warn("%s", failure.message);
        failure = error;
        if (!is_the_files_fault(error.code))
            break;
    }
    warn_of_pruning(totals.pruned_pairs, totals.pruned_below);
    if (failure.code == ERROR_NONE) {
        report(invocation, &totals);
        return true;
    }
    if (totals.shards == 0)
        return error_set(&invocation->error, failure.code, "%s", failure.message);
    return error_set(&invocation->error, failure.code,
                     "%s. This run merged %" PRIu64
                     " of the %s; with --resume the same command adds only what is missing",
                     failure.message, totals.shards, counted(count, "shard"));
}

Message *import_grammar(Invocation *invocation, const char *path)
{
    Message *result = upload_and_call(invocation, path, "import");
    if (!result)
        error_prefix(&invocation->error, "%s", path);
    return result;
}

static void print_imported(const Value *result)
{
    terminal_print("Model %s has the grammar %s.\n", field_string(result, "model"),
                   field_string(result, "grammar"));
}

static bool run_import(Invocation *invocation)
{
    if (!invocation->arguments[0])
        return error_set(&invocation->error, ERROR_USAGE, "name the file: lgctl import FILE");
    g_autoptr(Message) result = import_grammar(invocation, invocation->arguments[0]);
    if (result)
        invocation_print(invocation, message_root(result), print_imported);
    return result != NULL;
}

const Command shard_commands[] = {
    {.name = "merge",
     .usage = "SHARD...",
     .summary = "add the files that `export shard` or `export section-shard` wrote to the model",
     .method = "merge",
     .hidden = "upload",
     .run = run_merge},
    {.name = "import", .usage = "FILE", .method = "import", .hidden = "upload", .run = run_import},
    {0},
};
