/* The readers of HTML and XML, and the stripping of tags from text. corpus_file.h says what must
 * hold. */
#include "tests/fuzz/corpus_file.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const formats[] = {"html", "xml", "text"};
    check_formats(data, size, formats, G_N_ELEMENTS(formats));
    return 0;
}
