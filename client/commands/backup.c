/* `backup` and `restore`, which carry a model's file through the protocol in pages. */
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "client/cli/command.h"
#include "client/cli/upload.h"
#include "client/output/output_file.h"
#include "client/output/terminal.h"
#include "proto/wire/counted.h"

static Message *fetch_page(Invocation *invocation, const char *snapshot, uint64_t offset)
{
    g_autoptr(Packer) params = packer_new();
    pack_string(params, "snapshot", snapshot);
    pack_uint(params, "offset", offset);
    return invocation_call(invocation, "backup", params);
}

/* The last request gets no data, and releases the snapshot. A failed write shows at the commit. */
static bool download(Invocation *invocation, FILE *stream, uint64_t *offset)
{
    g_autofree char *snapshot = NULL;
    for (size_t size = 1; size > 0; *offset += size) {
        g_autoptr(Message) message = fetch_page(invocation, snapshot, *offset);
        if (!message)
            return false;
        const Value *page = message_root(message);
        const void *data = field_bytes(page, "data", &size);
        if (!snapshot)
            snapshot = g_strdup(field_string(page, "snapshot"));
        if (size > 0)
            fwrite(data, 1, size, stream);
        terminal_progress("backup", *offset + size, field_uint(page, "size"));
    }
    return true;
}

static void print_backup(const Value *result)
{
    terminal_print("Wrote %s to %s.\n", counted(field_uint(result, "bytes"), "byte"),
                   field_string(result, "file"));
}

static bool run_backup(Invocation *invocation)
{
    const char *path = invocation->arguments[0];
    if (!path)
        return error_set(&invocation->error, ERROR_USAGE, "name the file: lgctl backup FILE");
    bool is_piped = strcmp(path, "-") == 0;
    if (is_piped && (invocation->json || isatty(STDOUT_FILENO)))
        return error_set(&invocation->error, ERROR_USAGE,
                         "a backup is binary: send it to a file or a pipe, without --json");

    g_autoptr(OutputFile) file = output_file_open(path, &invocation->error);
    uint64_t size = 0;
    bool is_whole = file && download(invocation, output_file_stream(file), &size);
    terminal_progress_end();
    if (!is_whole || !output_file_commit(file, &invocation->error))
        return false;

    g_autoptr(Packer) packer = packer_new();
    g_autofree char *name = g_utf8_make_valid(path, -1);
    pack_string(packer, "file", name);
    pack_uint(packer, "bytes", size);
    g_autoptr(Message) result = message_from_packer(packer);
    if (!is_piped)
        invocation_print(invocation, message_root(result), print_backup);
    return true;
}

static void print_restored(const Value *result)
{
    terminal_print("Model %s is restored: %s, %s, digest %s.\n", field_string(result, "model"),
                   counted(field_uint(result, "tokens"), "token"),
                   counted(field_uint(result, "classes"), "class"), field_string(result, "digest"));
}

static bool run_restore(Invocation *invocation)
{
    const char *path = invocation->arguments[0];
    if (!path)
        return error_set(&invocation->error, ERROR_USAGE, "name the file: lgctl restore FILE");
    g_autoptr(Message) result = upload_and_call(invocation, path, "restore");
    if (!result)
        return error_prefix(&invocation->error, "%s", path);
    invocation_print(invocation, message_root(result), print_restored);
    return true;
}

const Command backup_commands[] = {
    {.name = "backup",
     .usage = "FILE",
     .summary = "copy the model, text and grammar, to a file while the daemon runs",
     .run = run_backup},
    {.name = "restore",
     .usage = "FILE",
     .summary = "make a new model from a backup; --model names it",
     .run = run_restore},
    {0},
};
