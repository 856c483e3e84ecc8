/* The readers of word lists, for `cooccur --rows`, and of pair lists, for `pairs`. A list that they
 * take must make a request that the daemon can decode. */
#include "client/cli/catalogue.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/memory_file.h"

/* The linker sends the commands' calls here. */
Message *check_call(Invocation *invocation, const char *method,
                    Packer *params) __asm__("__wrap_invocation_call");
Message *check_call(Invocation *invocation, const char *method, Packer *params)
{
    g_autoptr(GBytes) bytes = packer_finish(params);
    g_autoptr(Message) message = message_decode(bytes, SIZE_MAX, &(Error){0});
    g_assert(message && method_named(method));
    error_set(&invocation->error, ERROR_UNREACHABLE, "there is no daemon");
    return NULL;
}

static void run_command(const char *name, const char *flag, const char *path)
{
    g_autoptr(Packer) packer = packer_new();
    pack_string(packer, flag, path);
    g_autoptr(Message) options = message_from_packer(packer);
    Invocation invocation = {.options = message_root(options),
                             .given = message_root(options),
                             .arguments = (char *[]){NULL}};
    command_named(name, &invocation.error)->run(&invocation);
    ErrorCode code = invocation.error.code;
    g_assert(code == ERROR_NONE || code == ERROR_BAD_INPUT || code == ERROR_UNREACHABLE);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    run_command("cooccur", "rows", memory_file(data, size));
    run_command("pairs", "file", memory_file(data, size));
    return 0;
}
