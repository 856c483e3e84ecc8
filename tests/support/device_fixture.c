#include "tests/support/device_fixture.h"

#include <stdlib.h>

static Task fixture_task;
Task *test_task = &fixture_task;
GRand *test_random;

void device_fixture_open(void)
{
    const char *choice = g_getenv("LGD_TEST_DEVICE");
    g_setenv("LGD_POISON", "1", FALSE);
    fixture_task.device = device_open(choice ? choice : "auto", 0, &fixture_task.error);
    cr_assert(fixture_task.device, "%s", fixture_task.error.message);
    test_random = g_rand_new_with_seed(1992);
}

void device_fixture_close(void)
{
    uint64_t left = fixture_task.device ? device_memory_used(fixture_task.device) : 0;
    if (left > 0) {
        /* An assertion in a finaliser does not fail the test; a crash there does. */
        cr_log_error("the test left %lu bytes of device memory allocated", left);
        abort();
    }
    g_clear_pointer(&fixture_task.device, device_close);
    g_clear_pointer(&test_random, g_rand_free);
}

uint32_t test_size(uint32_t full, uint32_t small)
{
    return g_getenv("LGD_TEST_SMALL") ? small : full;
}

uint32_t random_below(uint32_t bound)
{
    return (uint32_t)g_rand_int_range(test_random, 0, (gint32)bound);
}
