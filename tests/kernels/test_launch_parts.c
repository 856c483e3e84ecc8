/* Launches cut into parts, as on a GPU with a watchdog, give what whole ones do. */
#include "daemon/device/primitives.h"
#include "tests/support/device_fixture.h"

static void open_with_tiny_budget(void)
{
    device_fixture_open();
    device_set_launch_budget(test_task->device, 1);
}

TestSuite(launch_parts, .init = open_with_tiny_budget, .fini = device_fixture_close);

/* The scan indexes by get_group_id, and the sort also by get_num_groups. */
Test(launch_parts, groups_keep_their_numbers)
{
    if (!test_size(1, 0))
        cr_skip_test("no launch of Oclgrind's sizes is cut");
    enum { TILE = 2048, TILES_A_UNIT = 20 };
    uint32_t count = device_info(test_task->device)->compute_units * TILES_A_UNIT * TILE + 1;
    g_autoptr(Buffer) ones = buffer_new(test_task, (count + 1) * sizeof(uint32_t));
    buffer_fill(test_task, ones, 0, count * sizeof(uint32_t), 1);
    prefix_sum(test_task, ones, count);
    g_autofree uint32_t *sums = buffer_download(test_task, ones, (count + 1) * sizeof *sums);

    g_autofree uint64_t *keys = g_new(uint64_t, count);
    for (uint32_t i = 0; i < count; i++)
        keys[i] = count - 1 - i;
    g_autoptr(Buffer) sorted = buffer_from(test_task, keys, count * sizeof *keys);
    sort_by_key(test_task, sorted, NULL, count, g_bit_storage(count));
    buffer_read(test_task, sorted, 0, count * sizeof *keys, keys);

    uint32_t wrong = 0;
    for (uint32_t i = 0; i < count; i++)
        wrong += sums[i] != i || keys[i] != i;
    cr_assert(task_ok(test_task), "%s", test_task->error.message);
    cr_assert_eq(wrong, 0);
    cr_assert_eq(sums[count], count);
}
