/* The reader of class files. It gives one class for each word, and neither is empty. */
#include "client/cli/command.h"
#include "client/commands/class_file.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/memory_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(Packer) params = packer_new();
    Error error = {0};
    if (!class_file_pack(memory_file(data, size), NULL, params, &error)) {
        g_assert(error.code == ERROR_BAD_INPUT);
        return 0;
    }
    g_autoptr(Message) message = message_from_packer(params);
    const Value *words = value_field(message_root(message), "words");
    const Value *names = value_field(message_root(message), "names");
    g_assert(value_length(words) > 0 && value_length(words) == value_length(names));
    for (size_t i = 0; i < value_length(words); i++)
        g_assert(*value_string(value_item(words, i)) && *value_string(value_item(names, i)));
    return 0;
}
