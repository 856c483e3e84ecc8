/* The reader of stored grammars, which shards and backups carry too. Whatever it accepts must
 * survive a round trip. */
#include "daemon/learn/grammar.h"
#include "tests/fuzz/fuzz.h"

/* The reader's only use of the device is to upload what it has checked. The linker sends that
 * here, and the sanitizer sees that the bytes exist. */
Buffer *skip_upload(Task *task, const void *data, size_t size) __asm__("__wrap_buffer_from");
Buffer *skip_upload(Task *task, const void *data, size_t size)
{
    if (task_ok(task))
        g_free(g_memdup2(data, size));
    return NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const Counts counts = {.vocabulary = &(Vocabulary){.word_count = 1000}};
    g_autoptr(GBytes) bytes = g_bytes_new(data, size);
    Task task = {0};
    g_autoptr(Grammar) grammar = grammar_decode(&task, &counts, bytes);
    if (!grammar) {
        g_assert(task.error.code == ERROR_STORE || task.error.code == ERROR_VERSION);
        return 0;
    }
    g_autoptr(GBytes) encoded = grammar_encode(grammar);
    g_autoptr(Grammar) again = grammar_decode(&task, &counts, encoded);
    g_assert(again);
    g_autoptr(GBytes) encoded_again = grammar_encode(again);
    g_assert(g_bytes_equal(encoded, encoded_again));
    return 0;
}
