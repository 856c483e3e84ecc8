#include "client/cli/upload.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "client/cli/connection.h"
#include "client/output/terminal.h"

enum { PAGE_BYTES = 8 << 20, MOST_ATTEMPTS = 4 };

static bool send_pages(Invocation *invocation, FILE *stream, const char *upload)
{
    g_autofree char *page = g_malloc(PAGE_BYTES);
    struct stat status;
    uint64_t total = fstat(fileno(stream), &status) == 0 ? status.st_size : 0;
    for (uint64_t offset = 0; !feof(stream);) {
        size_t size = fread(page, 1, PAGE_BYTES, stream);
        if (ferror(stream))
            return error_set(&invocation->error, ERROR_BAD_INPUT, "cannot read it: %s",
                             g_strerror(errno));
        g_autoptr(Packer) params = packer_new();
        pack_string(params, "upload", upload);
        pack_uint(params, "offset", offset);
        pack_binary(params, "data", page, size);
        g_autoptr(Message) reply = invocation_call(invocation, "upload", params);
        if (!reply)
            return false;
        offset += size;
        terminal_progress("upload", offset, total);
    }
    return true;
}

static Message *attempt(Invocation *invocation, FILE *stream, const char *method)
{
    g_autofree char *upload = g_uuid_string_random();
    bool is_sent = send_pages(invocation, stream, upload);
    terminal_progress_end();
    if (!is_sent)
        return NULL;
    g_autoptr(Packer) params = invocation_params(invocation, method);
    pack_string(params, "upload", upload);
    return invocation_call(invocation, method, params);
}

Message *upload_and_call(Invocation *invocation, const char *path, const char *method)
{
    FILE *stream = strcmp(path, "-") == 0 ? stdin : fopen(path, "rbe");
    if (!stream) {
        error_set(&invocation->error, ERROR_BAD_INPUT, "cannot open it: %s", g_strerror(errno));
        return NULL;
    }
    off_t start = ftello(stream);
    Message *result = NULL;
    for (unsigned attempts = 1;; attempts++) {
        unsigned losses = connection_losses(invocation->connection);
        result = attempt(invocation, stream, method);
        /* A daemon that restarts forgets its uploads. */
        bool is_forgotten = invocation->error.code == ERROR_UNKNOWN_NAME &&
                            connection_losses(invocation->connection) != losses;
        if (!is_forgotten || attempts == MOST_ATTEMPTS || fseeko(stream, start, SEEK_SET) != 0)
            break;
        invocation->error = (Error){0};
    }
    if (stream != stdin)
        fclose(stream);
    return result;
}
