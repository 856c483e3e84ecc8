/* The reader of CoNLL-U and ULL. Words must be whole, and links inside their sentence. */
#include <string.h>

#include "client/input/treebank.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/memory_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Error error = {0};
    g_autoptr(Treebank) treebank = treebank_open(memory_file(data, size), NULL, &error);
    for (const TreebankSentence *sentence = NULL; (sentence = treebank_next(treebank, &error));) {
        g_assert(sentence->labels->len == 0 || sentence->labels->len == sentence->words->len);
        for (unsigned index = 0; index < sentence->words->len; index++) {
            const char *word = sentence->words->pdata[index];
            g_assert(*word && g_utf8_validate(word, -1, NULL) && !strpbrk(word, " \t\n"));
        }
        for (unsigned index = 0; index < sentence->links->len; index++) {
            TreebankLink link = g_array_index(sentence->links, TreebankLink, index);
            g_assert(link.left < link.right && link.right < sentence->words->len);
        }
    }
    g_assert(error.code == ERROR_NONE || error.code == ERROR_BAD_INPUT);
    return 0;
}
