/* The journal's form of a batch. */
#include <criterion/criterion.h>
#include <zstd.h>

#include "daemon/text/split.h"
#include "tests/support/batch_text.h"

/* Version 1's frame content for "The cat\ncat", linked 1-2, with a first key. */
static const char version_1[] = "\1\2\3\2\1\3"
                                "key\0"
                                "The\0the\0cat\0\0"
                                "\1\0\1\1"
                                "\1\2\1"
                                "\1\0\1"
                                "\1\1\0"
                                "\1\1";

static Batch *sample(const char *text, const char *links)
{
    Error error = {0};
    Batch *batch =
        text_split(text_rules_plain(CURRENT_RULES), text, strlen(text),
                   &(SplitOptions){true, DOCUMENT_LINE, .first_document_key = "key"}, &error);
    cr_assert(batch && (!links || text_read_links(batch, links, strlen(links), &error)));
    return batch;
}

static void expect_equal(const Batch *found, const Batch *expected)
{
    cr_assert_not_null(found);
    g_autofree char *one = batch_describe(found), *other = batch_describe(expected);
    cr_assert_str_eq(one, other);
}

static void expect_round_trip(const char *text, const char *links)
{
    g_autoptr(Batch) batch = sample(text, links);
    g_autoptr(GBytes) encoded = batch_encode(batch);
    g_autoptr(Batch) decoded = batch_decode(encoded, &(Error){0});
    expect_equal(decoded, batch);
}

static Batch *decode_body(const char *body, size_t size)
{
    char frame[256] = {1};
    size = 1 + ZSTD_compress(frame + 1, sizeof frame - 1, body, size, 1);
    g_autoptr(GBytes) encoded = g_bytes_new(frame, size);
    return batch_decode(encoded, &(Error){0});
}

Test(batch_encoding, round_trips)
{
    expect_round_trip("", NULL);
    expect_round_trip("Ünï a\\b \" a\\b\nx\n", NULL);
    expect_round_trip("a b c\nd\n", "1-3 2-3\n\n");
    expect_round_trip("a\n", "\n");
    g_autoptr(GString) text = g_string_new(NULL);
    for (int word = 0; word < 70000; word++)
        g_string_append_printf(text, "W%d the%c", word, word % 300 ? ' ' : '\n');
    expect_round_trip(text->str, NULL);
}

Test(batch_encoding, version_1_stays_readable)
{
    g_autoptr(Batch) decoded = decode_body(version_1, sizeof version_1 - 1);
    g_autoptr(Batch) expected = sample("The cat\ncat", "1-2\n\n");
    expect_equal(decoded, expected);
}

Test(batch_encoding, damage_is_found)
{
    g_autoptr(Batch) batch = sample("The cat sat\non the mat\n", NULL);
    g_autoptr(GBytes) encoded = batch_encode(batch);
    size_t size = g_bytes_get_size(encoded);
    for (size_t place = 0; place < size; place++) {
        char *bytes = g_memdup2(g_bytes_get_data(encoded, NULL), size);
        bytes[place] ^= 1;
        g_autoptr(GBytes) flipped = g_bytes_new_take(bytes, size);
        g_autoptr(GBytes) short_one = g_bytes_new_from_bytes(encoded, 0, place);
        Error error = {0};
        cr_assert_null(batch_decode(flipped, &error), "byte %zu", place);
        cr_assert_eq(error.code, ERROR_STORE);
        cr_assert_null(batch_decode(short_one, &error));
    }
}

Test(batch_encoding, numbers_out_of_range_are_refused)
{
    for (size_t place = 0; place < sizeof version_1 - 1; place++) {
        char body[sizeof version_1];
        memcpy(body, version_1, sizeof body);
        body[place] = (char)0xf0;
        cr_assert_null(decode_body(body, sizeof body - 1), "byte %zu", place);
        cr_assert_null(decode_body(version_1, place));
    }
}
