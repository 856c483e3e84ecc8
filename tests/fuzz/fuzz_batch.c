/* The decoder of stored batches. Whatever it accepts must survive a round trip. */
#include <zstd.h>

#include "tests/fuzz/fuzz.h"
#include "tests/support/batch_text.h"

static void decode(const uint8_t *data, size_t size)
{
    g_autoptr(GBytes) bytes = g_bytes_new(data, size);
    g_autoptr(Batch) batch = batch_decode(bytes, &(Error){0});
    if (!batch)
        return;
    g_autoptr(GBytes) encoded = batch_encode(batch);
    g_autoptr(Batch) again = batch_decode(encoded, &(Error){0});
    g_assert(again);
    g_autofree char *before = batch_describe(batch), *after = batch_describe(again);
    g_assert_cmpstr(before, ==, after);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    decode(data, size);
    /* Few inputs are sound frames, so each is also tried as a frame's content. */
    size_t room = ZSTD_compressBound(size);
    g_autofree uint8_t *framed = g_malloc(1 + room);
    framed[0] = 1;
    decode(framed, 1 + ZSTD_compress(framed + 1, room, data, size, 1));
    return 0;
}
