/* What kernel tests share: a device, a seeded generator, and sizes that shrink under Oclgrind.
 *
 *     DEVICE_SUITE(pairs);
 *     Test(pairs, counts_agree) { ...; assert_task_ok(); }
 *
 * LGD_TEST_DEVICE picks the device, as --device does. */
#pragma once

#include <criterion/criterion.h>

#include "daemon/device/launch.h"

extern Task *test_task;
extern GRand *test_random;

void device_fixture_open(void);
/* Fails the test if it left a buffer allocated. */
void device_fixture_close(void);

#define DEVICE_SUITE(name) \
    TestSuite(name, .init = device_fixture_open, .fini = device_fixture_close)
#define assert_task_ok() cr_assert(task_finish(test_task), "%s", test_task->error.message)

/* `small` when LGD_TEST_SMALL is set, else `full`. */
uint32_t test_size(uint32_t full, uint32_t small);
uint32_t random_below(uint32_t bound);
