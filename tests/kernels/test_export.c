/* Sorted rows against the host's qsort, on random pools. */
#include <stdlib.h>
#include <string.h>

#include "daemon/learn/export/sorted_rows.h"
#include "proto/methods/export_tables.h"
#include "tests/support/device_fixture.h"

DEVICE_SUITE(export);

enum { SYMBOLS = 40, LONGEST = 9 };

/* Distinct places, spread over the range. */
static void shuffle_places(uint32_t *places, uint32_t place_count)
{
    for (uint32_t i = 0; i < SYMBOLS; i++) {
        uint32_t other = random_below(i + 1);
        places[i] = other < i ? places[other] : 0;
        places[other] = place_count - 1 - i * (place_count / SYMBOLS);
    }
}

static uint64_t random_count(void)
{
    return random_below(20) ? 1 + random_below(3) : (UINT64_C(1) << 33) + random_below(3);
}

static int compare_pairs(const void *first, const void *second)
{
    const PairRow *one = first, *other = second;
    return one->left != other->left ? (int)(one->left - other->left)
                                    : (int)(one->right - other->right);
}

static void check_pairs(uint32_t place_count, uint64_t minimum_count, uint32_t block_rows)
{
    uint32_t places[SYMBOLS];
    shuffle_places(places, place_count);
    PairSlot slots[SYMBOLS * SYMBOLS];
    PairRow expected[SYMBOLS * SYMBOLS];
    size_t count = 0;
    for (uint32_t i = 0; i < SYMBOLS * SYMBOLS; i++) {
        uint32_t left = i % SYMBOLS, right = i / SYMBOLS;
        bool seen = left != 7 && random_below(test_size(2, 12)) == 0;
        slots[i] =
            seen ? (PairSlot){PAIR_KEY(left, right), random_count()} : (PairSlot){EMPTY_KEY, 0};
        if (slots[i].count >= minimum_count)
            expected[count++] = (PairRow){places[left], places[right], slots[i].count};
    }
    qsort(expected, count, sizeof *expected, compare_pairs);

    g_autoptr(Buffer) device_slots = buffer_from(test_task, slots, sizeof slots);
    g_autoptr(Buffer) device_places = buffer_from(test_task, places, sizeof places);
    PairTable table = {.slots = device_slots, .capacity = SYMBOLS * SYMBOLS};
    RowSettings settings = {device_places, place_count, minimum_count, block_rows};
    g_autoptr(GBytes) rows = sorted_pair_rows(test_task, &table, &settings);
    assert_task_ok();
    cr_assert_eq(g_bytes_get_size(rows), count * sizeof *expected);
    cr_assert(count == 0 ||
              !memcmp(g_bytes_get_data(rows, NULL), expected, count * sizeof *expected));
}

Test(export, pairs_are_sorted_whatever_the_bands)
{
    check_pairs(test_size(1 << 20, SYMBOLS), 1, 1 << 20);
    check_pairs(64, 2, test_size(10, 60));
    check_pairs(SYMBOLS, UINT64_MAX, 100);
}

typedef struct {
    uint32_t head, length, connectors[LONGEST];
    uint64_t count;
} Section;

static int compare_sections(const void *first, const void *second)
{
    const Section *one = first, *other = second;
    if (one->head != other->head)
        return (int)(one->head - other->head);
    if (one->count != other->count)
        return one->count > other->count ? -1 : 1;
    for (uint32_t i = 0; i < one->length && i < other->length; i++)
        if (one->connectors[i] != other->connectors[i])
            return (int)(one->connectors[i] - other->connectors[i]);
    return (int)(one->length - other->length);
}

/* Few symbols, so that many sections share their first connectors. */
static SectionPool *random_pool(Section *sections, uint32_t count, const uint32_t *places)
{
    g_autofree uint32_t *heads = g_new(uint32_t, count), *starts = g_new0(uint32_t, count + 1);
    g_autofree uint32_t *connectors = g_new(uint32_t, count * LONGEST);
    g_autofree uint64_t *counts = g_new(uint64_t, count);
    SectionPool *pool = g_new0(SectionPool, 1);
    for (uint32_t i = 0; i < count; i++) {
        heads[i] = random_below(3);
        counts[i] = random_count();
        sections[i] = (Section){places[heads[i]], random_below(LONGEST + 1), {0}, counts[i]};
        for (uint32_t at = 0; at < sections[i].length; at++) {
            uint32_t symbol = random_below(2) * 5, side = random_below(2);
            connectors[pool->connector_count++] = CONNECTOR(symbol, side);
            sections[i].connectors[at] = CONNECTOR(places[symbol], side);
        }
        starts[i + 1] = pool->connector_count;
        pool->total += counts[i];
    }
    pool->count = count;
    pool->heads = buffer_from(test_task, heads, count * sizeof *heads);
    pool->counts = buffer_from(test_task, counts, count * sizeof *counts);
    pool->starts = buffer_from(test_task, starts, (count + 1) * sizeof *starts);
    pool->connectors = buffer_from(test_task, connectors, starts[count] * sizeof *connectors);
    return pool;
}

static void check_sections(uint32_t count, uint32_t place_count, uint64_t minimum_count)
{
    uint32_t places[SYMBOLS];
    shuffle_places(places, place_count);
    g_autofree Section *sections = g_new(Section, count + 1);
    g_autoptr(SectionPool) pool = random_pool(sections, count, places);
    qsort(sections, count, sizeof *sections, compare_sections);
    g_autoptr(GByteArray) expected = g_byte_array_new();
    for (const Section *section = sections; section < sections + count; section++) {
        uint32_t header[] = {section->head, section->length, (uint32_t)section->count,
                             (uint32_t)(section->count >> 32)};
        if (section->count < minimum_count)
            continue;
        g_byte_array_append(expected, (void *)header, sizeof header);
        g_byte_array_append(expected, (void *)section->connectors, 4 * section->length);
    }

    g_autoptr(Buffer) device_places = buffer_from(test_task, places, sizeof places);
    RowSettings settings = {device_places, place_count, minimum_count, count / 3 + 1};
    g_autoptr(GBytes) rows = sorted_section_rows(test_task, pool, &settings);
    assert_task_ok();
    cr_assert_eq(g_bytes_get_size(rows), expected->len);
    cr_assert(count == 0 || !memcmp(g_bytes_get_data(rows, NULL), expected->data, expected->len));
}

Test(export, sections_are_sorted_past_the_connectors_that_fit_a_key)
{
    check_sections(test_size(20000, 150), 1 << 20, test_size(1, 2));
    check_sections(test_size(5000, 0), 64, 2);
    check_sections(0, SYMBOLS, 1);
}
