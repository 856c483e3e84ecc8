/* The readers of the formats that are read a line at a time. corpus_file.h says what must hold. */
#include "tests/fuzz/corpus_file.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const formats[] = {"subtitles", "vertical", "tagged", "wikitext",
                                          "gutenberg"};
    check_formats(data, size, formats, G_N_ELEMENTS(formats));
    return 0;
}
