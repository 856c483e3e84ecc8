/* The splitter. The first byte picks the options. Valid text must split, into the same sentences
 * when it is cut where a client may cut it. */
#include <string.h>

#include "daemon/text/split.h"
#include "proto/prose.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/batch_text.h"

static void check_forms(const Batch *batch)
{
    for (uint32_t index = 0; index < batch->form_count; index++) {
        const BatchForm *form = &batch->forms[index];
        g_assert(form->count > 0 && *form->spelling && *form->folded);
        g_assert(g_utf8_validate(form->spelling, -1, NULL));
        for (const char *at = form->spelling; *at; at = g_utf8_next_char(at))
            g_assert(!prose_is_space(g_utf8_get_char(at)));
    }
}

static void check_cuts(const Batch *batch, const char *text, size_t size,
                       const SplitOptions *options)
{
    g_autoptr(GString) whole = g_string_new(NULL), pieces = g_string_new(NULL);
    batch_append_text(batch, whole);
    for (size_t start = 0, end = 1; end <= size; end++) {
        if (end < size && !prose_sentence_starts(text + start, size - start, end - start))
            continue;
        g_autoptr(Batch) piece = text_split(text + start, end - start, options, &(Error){0});
        batch_append_text(piece, pieces);
        start = end;
    }
    g_assert_cmpstr(pieces->str, ==, whole->str);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size-- == 0)
        return 0;
    SplitOptions options = {data[0] & 1, (DocumentUnit)(data[0] / 2 % 3), "first", "last"};
    const char *text = (const char *)data + 1;
    g_autoptr(Batch) batch = text_split(text, size, &options, &(Error){0});
    g_assert((batch != NULL) == g_utf8_validate_len(text, size, NULL));
    if (!batch)
        return 0;
    check_forms(batch);
    if (!options.tokenized)
        check_cuts(batch, text, size, &options);
    else /* the text doubles as its own links */
        text_read_links(batch, text, size, &(Error){0});
    g_autoptr(GBytes) encoded = batch_encode(batch);
    g_autoptr(Batch) decoded = batch_decode(encoded, &(Error){0});
    g_assert(decoded);
    return 0;
}
