/* The rules of derived data, with a kind whose data is the number of sentences that it has seen. */
#include "daemon/learn/derived.h"
#include "tests/support/pool_tallies.h"

DEVICE_SUITE(derived);

static unsigned starts, follows;

static void *start(Task *task G_GNUC_UNUSED, Model *model G_GNUC_UNUSED)
{
    starts++;
    return g_new0(uint32_t, 1);
}

static uint32_t follow(Task *task G_GNUC_UNUSED, Model *model G_GNUC_UNUSED, void *seen,
                       uint32_t first)
{
    cr_assert_eq(*(uint32_t *)seen, first);
    follows++;
    ++*(uint32_t *)seen;
    return 1;
}

static void *copy(Task *task G_GNUC_UNUSED, const void *seen)
{
    return g_memdup2(seen, sizeof(uint32_t));
}

static const DerivedKind counting = {.is_alike = grammar_parses_alike,
                                     .start = start,
                                     .follow = follow,
                                     .copy = copy,
                                     .free = g_free,
                                     .stage = "counting"};

static const uint32_t *seen_by(Task *task, Model *model)
{
    return model_derive(task, model, &counting);
}

static Model *model_of_lines(const char *lines)
{
    g_autoptr(Batch) batch = batch_of_lines(lines);
    return model_of_batch(batch);
}

static void add_lines(Model *model, const char *lines)
{
    g_autoptr(Batch) batch = batch_of_lines(lines);
    model_add(test_task, model, batch);
}

Test(derived, only_new_sentences_are_read_and_a_snapshot_keeps_what_it_had)
{
    g_autoptr(Model) model = model_of_lines("a\nb\nc");
    g_autoptr(Model) snapshot = model_snapshot(model, NULL, false);
    const uint32_t *early = seen_by(test_task, snapshot);
    add_lines(model, "d\ne");
    cr_assert_eq(*seen_by(test_task, model), 5);
    cr_assert_eq(*early, 3);
    cr_assert(starts == 1 && follows == 5);
}

Test(derived, another_grammar_has_its_own_and_publishing_it_keeps_that)
{
    g_autoptr(Model) model = model_of_lines("a\nb");
    Grammar *other = grammar_new();
    other->linker.parser = PARSER_MST;
    g_autoptr(Model) trial = model_snapshot(model, other, false);
    const uint32_t *of_other = seen_by(test_task, trial);
    cr_assert_neq(seen_by(test_task, model), of_other);
    g_clear_pointer(&trial, model_free);
    model_publish(model, other);
    cr_assert_eq(seen_by(test_task, model), of_other);
    cr_assert_eq(starts, 2);
}

static void cancel(Task *task, const char *stage G_GNUC_UNUSED, uint64_t done G_GNUC_UNUSED,
                   uint64_t total G_GNUC_UNUSED)
{
    task_fail(task, ERROR_CANCELLED, "cancelled");
}

Test(derived, what_a_cancelled_request_did_is_kept)
{
    g_autoptr(Model) model = model_of_lines("a\nb\nc");
    Task cancelled = {.device = test_task->device, .on_step = cancel};
    cr_assert_null(seen_by(&cancelled, model));
    cr_assert_eq(follows, 1);
    cr_assert_eq(*seen_by(test_task, model), 3);
    cr_assert(starts == 1 && follows == 3);
}

static void submit_and_ask(Task *task, const char *stage G_GNUC_UNUSED, uint64_t done G_GNUC_UNUSED,
                           uint64_t total G_GNUC_UNUSED)
{
    add_lines(task->context, "e");
    cr_assert_eq(*seen_by(test_task, task->context), 5);
}

Test(derived, two_requests_share_the_work_and_each_gets_its_own_text)
{
    g_autoptr(Model) model = model_of_lines("a\nb\nc\nd");
    g_autoptr(Model) snapshot = model_snapshot(model, NULL, false);
    Task first = {.device = test_task->device, .on_step = submit_and_ask, .context = model};
    cr_assert_eq(*seen_by(&first, snapshot), 4);
    cr_assert(starts == 1 && follows == 5);
}

Test(derived, it_gives_way_to_a_buffer_unless_it_is_held)
{
    g_autoptr(Model) model = model_of_lines("a b c\nb c a");
    uint64_t bare = model_summary(model).memory;
    g_autoptr(Model) snapshot = model_snapshot(model, NULL, true);
    cr_assert_eq(model_sections(test_task, snapshot)->total, 6);
    uint64_t of_sections = model_summary(model).memory - bare;
    cr_assert_gt(of_sections, 0);

    device_set_memory_budget(test_task->device, device_memory_used(test_task->device));
    cr_assert_not(buffer_fits(test_task, of_sections));
    g_clear_pointer(&snapshot, model_free);
    cr_assert(buffer_fits(test_task, of_sections));
    cr_assert_eq(model_summary(model).memory, bare);
}
