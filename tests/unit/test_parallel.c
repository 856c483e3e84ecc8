#include <criterion/criterion.h>
#include <glib.h>

#include "daemon/base/parallel.h"

static void count_visits(void *context, uint32_t first, uint32_t end)
{
    gint *visits = context;
    for (uint32_t item = first; item < end; item++)
        g_atomic_int_inc(&visits[item]);
}

Test(parallel, every_item_is_visited_once)
{
    const uint32_t counts[] = {0, 1, 16383, 16385, 1000003};
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++) {
        g_autofree gint *visits = g_new0(gint, counts[i] + 1);
        parallel_ranges(counts[i], count_visits, visits);
        parallel_each(MIN(counts[i], 100), count_visits, visits);
        uint32_t wrong = 0;
        for (uint32_t item = 0; item <= counts[i]; item++)
            wrong += visits[item] != (item < counts[i]) + (item < MIN(counts[i], 100));
        cr_assert_eq(wrong, 0, "of %u items", counts[i]);
    }
}

Test(parallel, a_copy_takes_every_byte_and_no_more)
{
    enum { SIZE = 1500001 };
    g_autofree uint8_t *source = g_malloc(SIZE + 1), *target = g_malloc0(SIZE + 1);
    for (size_t at = 0; at <= SIZE; at++)
        source[at] = 1 + at % 251;
    parallel_copy(target, source, SIZE);
    cr_assert_arr_eq(target, source, SIZE);
    cr_assert_eq(target[SIZE], 0);
}
