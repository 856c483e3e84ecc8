/* The readers of CSV and TSV, and the search for their layout. corpus_file.h says what must hold.
 */
#include "tests/fuzz/corpus_file.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const formats[] = {"auto", "csv", "tsv"};
    check_formats(data, size, formats, G_N_ELEMENTS(formats));
    return 0;
}
