/* The reader of text files, through the cutter. The first byte picks the flags. */
#include "tests/fuzz/corpus_file.h"
#include "tests/fuzz/fuzz.h"

static Message *flags_for(uint8_t choice)
{
    static const char *const encodings[] = {NULL, "latin1", "UTF-16LE", "SHIFT_JIS"};
    static const char *const formats[] = {"text", "jsonl", "conllu", "ull"};
    g_autoptr(Packer) flags = packer_new();
    pack_bool(flags, "tokenized", choice & 1);
    pack_string(flags, "encoding", encodings[choice >> 1 & 3]);
    pack_string(flags, "input_format", formats[choice >> 3 & 3]);
    pack_bool(flags, "replace_bad_bytes", choice >> 5 & 1);
    return message_from_packer(flags);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0)
        return 0;
    g_autoptr(Message) flags = flags_for(data[0]);
    check_file(data + 1, size - 1, message_root(flags), 1 + (data[0] >> 6) * 32);
    return 0;
}
