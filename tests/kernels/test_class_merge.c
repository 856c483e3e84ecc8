/* Merging classes, the most alike first. */
#include "daemon/learn/classes/merges.h"
#include "tests/support/class_fixture.h"

DEVICE_SUITE(class_merge);

/* A group goes by the number of its lowest class. */
static void assert_cheapest(const ReferenceWords *words, const uint32_t *groups, Merge merge,
                            double exponent)
{
    cr_assert(merge.kept < merge.absorbed && merge.absorbed < words->class_count);
    cr_assert(groups[merge.kept] == merge.kept && groups[merge.absorbed] == merge.absorbed);
    double cost = reference_merge_cost(words, groups, merge.kept, merge.absorbed, exponent);
    for (uint32_t higher = 0; higher < words->class_count; higher++)
        for (uint32_t lower = 0; lower < higher; lower++)
            if (groups[lower] == lower && groups[higher] == higher)
                cr_assert_geq(reference_merge_cost(words, groups, lower, higher, exponent),
                              cost - 1e-3, "%u and %u are cheaper than %u and %u", lower, higher,
                              merge.kept, merge.absorbed);
}

static void check_merges(uint32_t class_count, uint32_t groups_left, bool has_gaps)
{
    g_auto(ClassFixture) fixture = class_fixture_new(class_count, has_gaps);
    g_autofree Merge *merges = merges_find(test_task, fixture.exchange, class_count - groups_left);
    assert_task_ok();
    g_autofree uint32_t *groups = g_new(uint32_t, class_count);
    g_autofree uint32_t *applied = g_new(uint32_t, class_count);
    for (uint32_t class_id = 0; class_id < class_count; class_id++)
        groups[class_id] = class_id;

    for (uint32_t done = 0; done + groups_left < class_count; done++) {
        assert_cheapest(&fixture.words, groups, merges[done],
                        MIN(MAX(17.5 / groups_left, 0.007 * groups_left), 1));
        for (uint32_t class_id = 0; class_id < class_count; class_id++)
            if (groups[class_id] == merges[done].absorbed)
                groups[class_id] = merges[done].kept;
        merges_apply(merges, done + 1, class_count, applied);
        for (uint32_t class_id = 0, next = 0; class_id < class_count; class_id++)
            cr_assert_eq(applied[class_id],
                         groups[class_id] == class_id ? next++ : applied[groups[class_id]]);
    }
}

Test(class_merge, each_merge_is_the_cheapest)
{
    check_merges(2, 1, false);
    check_merges(test_size(20, 6), 1, true);
}

/* More than one block of costs; and with so few words, some classes are empty or all marks. */
Test(class_merge, many_small_classes_merge_in_order_too)
{
    check_merges(test_size(70, 18), test_size(55, 16), false);
    check_merges(test_size(70, 16), test_size(25, 1), false);
}
