/* The reader of text files, through the cutter. The first byte picks the flags. Pieces must be
 * clean UTF-8, and follow one another. */
#include <string.h>

#include "client/cli/command.h"
#include "client/input/cutter.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/memory_file.h"

static Message *flags_for(uint8_t choice)
{
    static const char *const encodings[] = {NULL, "latin1", "UTF-16LE", "SHIFT_JIS"};
    static const char *const formats[] = {"text", "jsonl", "conllu", "ull"};
    g_autoptr(Packer) flags = packer_new();
    pack_bool(flags, "tokenized", choice & 1);
    pack_string(flags, "encoding", encodings[choice >> 1 & 3]);
    pack_string(flags, "input_format", formats[choice >> 3 & 3]);
    return message_from_packer(flags);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0)
        return 0;
    g_autoptr(Message) flags = flags_for(data[0]);
    g_auto(Cutter) cutter = {0};
    Error error = {0};
    if (!cutter_open(&cutter, memory_file(data + 1, size - 1), message_root(flags), false, &error))
        return 0;
    /* A few compressed bytes can stand for gigabytes. */
    for (uint64_t offset = 0; offset < 1 << 20;) {
        size_t length = cutter_measure(&cutter, 1 + (data[0] >> 5) * 16, &error);
        if (length == 0)
            break;
        Piece piece = cutter_take(&cutter, length);
        g_assert(piece.offset == offset && piece.first_line <= piece.last_line);
        g_assert(g_utf8_validate_len(piece.text, length, NULL) &&
                 !memchr(piece.text, '\r', length));
        offset += length;
    }
    return 0;
}
