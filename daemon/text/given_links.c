/* Reads the parses that come with a text: a line a sentence, as in "1-2 2-3". */
#include <stdlib.h>
#include <string.h>

#include "daemon/text/split.h"
#include "kernels/base/abi.h"
#include "proto/wire/counted.h"

/* A word's number from 1 to `length`, or 0. */
static uint32_t take_place(const char **at, const char *end, uint32_t length)
{
    uint64_t place = 0;
    for (; *at < end && g_ascii_isdigit(**at) && place <= length; (*at)++)
        place = 10 * place + (**at - '0');
    return place <= length ? place : 0;
}

static int compare_links(const void *first, const void *second)
{
    uint32_t one = *(const uint32_t *)first, other = *(const uint32_t *)second;
    return (one > other) - (one < other);
}

static void make_distinct(GArray *links, uint32_t first)
{
    if (links->len == first)
        return;
    uint32_t *link = &g_array_index(links, uint32_t, first), count = links->len - first, kept = 1;
    qsort(link, count, sizeof *link, compare_links);
    for (uint32_t index = 1; index < count; index++)
        if (link[index] != link[kept - 1])
            link[kept++] = link[index];
    g_array_set_size(links, first + kept);
}

static bool take_line(GArray *links, const char *at, const char *end, uint32_t length)
{
    uint32_t first = links->len;
    while (at < end) {
        if (g_ascii_isspace(*at)) {
            at++;
            continue;
        }
        uint32_t one = take_place(&at, end, length);
        if (one == 0 || at == end || *at++ != '-')
            return false;
        uint32_t other = take_place(&at, end, length);
        if (other == 0 || other == one)
            return false;
        /* A longer sentence gives no sections, and is reported as too long. */
        if (length <= MAX_PARSE_WORDS) {
            uint32_t link = LINK(MIN(one, other) - 1, MAX(one, other) - 1);
            g_array_append_val(links, link);
        }
    }
    make_distinct(links, first);
    return true;
}

bool text_read_links(Batch *batch, const char *links, size_t size, Error *error)
{
    g_autoptr(GArray) found = g_array_sized_new(FALSE, FALSE, sizeof(uint32_t), 1);
    g_autofree uint32_t *starts = g_new0(uint32_t, (size_t)batch->sentence_count + 1);
    size_t offset = 0;
    for (uint32_t sentence = 0; sentence < batch->sentence_count; sentence++) {
        if (offset >= size)
            return error_set(error, ERROR_BAD_INPUT, "links has %s for %s",
                             counted(sentence, "line"), counted(batch->sentence_count, "sentence"));
        const char *end = memchr(links + offset, '\n', size - offset);
        end = end ? end : links + size;
        uint32_t length = batch->sentence_starts[sentence + 1] - batch->sentence_starts[sentence];
        if (!take_line(found, links + offset, end, length))
            return error_set(
                error, ERROR_BAD_INPUT,
                "links, line %u: expected links such as 1-2, each between two of the sentence's %s",
                sentence + 1, counted(length, "word"));
        starts[sentence + 1] = found->len;
        offset = end - links + 1;
    }
    if (offset < size)
        return error_set(error, ERROR_BAD_INPUT, "links has more lines than the %s",
                         counted(batch->sentence_count, "sentence"));
    batch->link_starts = g_steal_pointer(&starts);
    batch->links = g_array_steal(found, NULL);
    return true;
}
