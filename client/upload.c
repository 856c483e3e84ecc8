#include "client/upload.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "client/terminal.h"

enum { PAGE_BYTES = 8 << 20 };

static bool send_pages(Invocation *invocation, FILE *stream, const char *path, const char *upload)
{
    g_autofree char *page = g_malloc(PAGE_BYTES);
    struct stat status;
    uint64_t total = fstat(fileno(stream), &status) == 0 ? status.st_size : 0;
    for (uint64_t offset = 0; !feof(stream);) {
        size_t size = fread(page, 1, PAGE_BYTES, stream);
        if (ferror(stream))
            return error_set(&invocation->error, ERROR_BAD_INPUT, "cannot read %s: %s", path,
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

char *upload_file(Invocation *invocation, const char *path)
{
    FILE *stream = strcmp(path, "-") == 0 ? stdin : fopen(path, "rbe");
    if (!stream) {
        error_set(&invocation->error, ERROR_BAD_INPUT, "cannot open %s: %s", path,
                  g_strerror(errno));
        return NULL;
    }
    g_autofree char *upload = g_uuid_string_random();
    bool is_sent = send_pages(invocation, stream, path, upload);
    terminal_progress_end();
    if (stream != stdin)
        fclose(stream);
    return is_sent ? g_steal_pointer(&upload) : NULL;
}
