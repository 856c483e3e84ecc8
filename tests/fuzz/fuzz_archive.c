/* The listing of archives, and the reading of each member. corpus_file.h says what must hold. */
#include "client/input/input_list.h"
#include "tests/fuzz/corpus_file.h"
#include "tests/fuzz/fuzz.h"

/* The file has no real path, so it is taken as a stream, and its members are read from a copy. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(Packer) packer = packer_new();
    g_autoptr(Message) flags = message_from_packer(packer);
    g_autofree char *path = g_strdup(memory_file(data, size));
    Error error = {0};
    g_autoptr(GArray) inputs = input_list((char *[]){path, NULL}, false, &error);
    for (unsigned index = 0; inputs && index < inputs->len && error.code == ERROR_NONE; index++) {
        g_auto(Cutter) cutter = {0};
        const Input *input = &g_array_index(inputs, Input, index);
        if (input_open(input, &cutter, message_root(flags), false, &error))
            check_pieces(&cutter, 1 << 10, &error);
    }
    g_assert(error.code == ERROR_NONE || error.code == ERROR_BAD_INPUT);
    return 0;
}
