#include <stdlib.h>

#include "daemon/device/primitives.h"
#include "tests/support/device_fixture.h"

DEVICE_SUITE(primitives);

Test(primitives, prefix_sums_agree_with_a_running_total)
{
    const uint32_t counts[] = {0, 1, 2047, 2048, 2049, test_size(5000000, 4100)};
    for (size_t size = 0; size < G_N_ELEMENTS(counts); size++) {
        uint32_t count = counts[size], total = 0;
        size_t bytes = (count + 1) * sizeof(uint32_t);
        g_autofree uint32_t *values = g_malloc(bytes);
        for (uint32_t i = 0; i <= count; i++)
            values[i] = random_below(100);
        g_autoptr(Buffer) buffer = buffer_from(test_task, values, bytes);
        prefix_sum(test_task, buffer, count);
        g_autofree uint32_t *sums = buffer_download(test_task, buffer, bytes);
        assert_task_ok();
        for (uint32_t i = 0; i <= count; total += values[i++])
            if (sums[i] != total)
                cr_assert_fail("sum %u of %u is %u, not %u", i, count, sums[i], total);
    }
}

static void check_sort(uint32_t count, uint32_t bits)
{
    uint64_t mask = UINT64_MAX >> (64 - bits);
    g_autofree uint64_t *keys = g_new(uint64_t, count);
    for (uint32_t i = 0; i < count; i++)
        keys[i] = (uint64_t)g_rand_int(test_random) << 32 | g_rand_int(test_random);
    g_autoptr(Buffer) unsorted = buffer_from(test_task, keys, count * sizeof *keys);
    g_autoptr(Buffer) key_buffer = buffer_from(test_task, keys, count * sizeof *keys);
    g_autoptr(Buffer) order_buffer = buffer_sequence(test_task, count);
    sort_by_key(test_task, key_buffer, order_buffer, count, bits);
    g_autoptr(Buffer) regathered = gather_ulongs(test_task, unsorted, order_buffer, 0, count);
    g_autofree uint64_t *sorted = buffer_download(test_task, key_buffer, count * sizeof *keys);
    g_autofree uint64_t *again = buffer_download(test_task, regathered, count * sizeof *keys);
    g_autofree uint32_t *order = buffer_download(test_task, order_buffer, count * sizeof *order);
    assert_task_ok();

    for (uint32_t i = 0; i < count; i++) {
        bool in_order = i == 0 || (sorted[i - 1] & mask) < (sorted[i] & mask) ||
                        ((sorted[i - 1] & mask) == (sorted[i] & mask) && order[i - 1] < order[i]);
        if (!in_order || order[i] >= count || keys[order[i]] != sorted[i] || again[i] != sorted[i])
            cr_assert_fail("key %u of %u is out of place", i, count);
    }
}

Test(primitives, sorting_is_stable_and_reads_only_the_low_bits)
{
    check_sort(1, 8);
    check_sort(test_size(300000, 2100), 3);
    check_sort(test_size(100000, 50), test_size(64, 10));
}

Test(primitives, a_full_budget_fails_the_task_and_keeps_the_old_buffer)
{
    g_autoptr(Buffer) buffer = buffer_sequence(test_task, 100);
    device_set_memory_budget(test_task->device, 1 << 20);
    buffer_resize(test_task, &buffer, 2 << 20);
    cr_assert_eq(test_task->error.code, ERROR_MEMORY);
    cr_assert_null(buffer_new(test_task, 4));
    cr_assert_eq(buffer_uint(test_task, buffer, 99), 0);

    test_task->error = (Error){0};
    g_autoptr(Buffer) last = gather_uints(test_task, buffer, buffer, 99, 1);
    cr_assert_eq(buffer_uint(test_task, last, 0), 99);
}

Test(primitives, uploads_arrive_whole_when_they_lap_the_pinned_ring)
{
    uint32_t count = test_size(20000000, 500);
    g_autofree uint32_t *part = g_new(uint32_t, count);
    g_autoptr(Buffer) buffer = buffer_new(test_task, count * sizeof *part);
    /* Each upload's memory is overwritten as soon as the call returns. */
    for (uint32_t first = 0, size = 1; first < count; first += size, size = size * 3 + 1) {
        size = MIN(size, count - first);
        for (uint32_t i = 0; i < size; i++)
            part[i] = first + i;
        buffer_write(test_task, buffer, first * sizeof *part, size * sizeof *part, part);
    }
    buffer_read(test_task, buffer, 0, count * sizeof *part, part);
    assert_task_ok();
    for (uint32_t i = 0; i < count; i++)
        if (part[i] != i)
            cr_assert_fail("element %u arrived as %u", i, part[i]);
}

Test(primitives, the_benchmarks_ceiling_does_every_multiply_add)
{
    enum { ITEMS = 256, LANES = 16, TURNS = 5 };
    g_autoptr(Buffer) results = buffer_new(test_task, sizeof(float[ITEMS][LANES]));
    launch(test_task, "bench/ceiling.multiply_adds", ITEMS, (uint32_t)TURNS, 2.0F, results);
    g_autofree float *sums = buffer_download(test_task, results, buffer_size(results));
    assert_task_ok();
    for (uint32_t at = 0; at < ITEMS * LANES; at++) {
        uint32_t wanted = 0;
        for (uint32_t chain = 0; chain < 4; chain++)
            wanted += ((at / LANES + at % LANES + chain * LANES + 1) << TURNS) - 1;
        cr_assert_eq((uint32_t)sums[at], wanted);
    }
}
