/* The reader of JSON Lines. A record's text must be clean UTF-8. */
#include <string.h>

#include "client/input/json_lines.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/memory_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Error error = {0};
    g_autoptr(TextFile) file = text_file_open(memory_file(data, size), NULL, &error);
    const char *start = text_file_start(file, 1, &error);
    const char *field = start && json_lines_opens(start) && size % 2 ? "a.b" : "text";
    for (char *text = NULL; (text = json_lines_next(file, field, &error)); g_free(text))
        g_assert(g_utf8_validate(text, -1, NULL) && !strchr(text, '\r'));
    g_assert(error.code == ERROR_NONE || error.code == ERROR_BAD_INPUT);
    return 0;
}
