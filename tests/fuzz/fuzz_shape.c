/* The telling of a file's format, and the reader that it leads to. corpus_file.h says what must
 * hold. */
#include "tests/fuzz/corpus_file.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const formats[] = {"auto"};
    check_formats(data, size, formats, G_N_ELEMENTS(formats));
    return 0;
}
