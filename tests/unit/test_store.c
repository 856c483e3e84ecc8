/* The store by itself: what it keeps across a reopening, and what it refuses. */
#include <criterion/criterion.h>
#include <glib/gstdio.h>
#include <string.h>

#include "daemon/store/store.h"

static char *directory, *path;
static Store *store;
static Error error;

static void set_up(void)
{
    directory = g_dir_make_tmp("lgd-store-XXXXXX", NULL);
    path = g_build_filename(directory, "model.sqlite", NULL);
    store = store_create(path, 4, &error);
    cr_assert(store, "%s", error.message);
}

static void tear_down(void)
{
    store_remove(store, path, &(Error){0});
    store_unref(store);
    g_rmdir(directory);
    g_free(path);
    g_free(directory);
}

TestSuite(store, .init = set_up, .fini = tear_down);

static void reopen(void)
{
    store_unref(store);
    store = store_open(path, &error);
    cr_assert(store, "%s", error.message);
}

static void commit_text(Commit commit, const char *text)
{
    g_autoptr(GBytes) bytes = g_bytes_new(text, strlen(text));
    *(commit.stack == STACK_KEEP ? &commit.entry : &commit.grammar) = bytes;
    cr_assert(store_commit(store, &commit, &error), "%s", error.message);
}

/* Takes the bytes over. */
static bool holds(GBytes *bytes, const char *text)
{
    g_autoptr(GBytes) found = bytes, wanted = g_bytes_new(text, strlen(text));
    return found && g_bytes_equal(found, wanted);
}

Test(store, keeps_entries_in_order_through_a_checkpoint)
{
    commit_text((Commit){.entry_kind = 1}, "first");
    cr_assert(store_sync(store, &error) && store_checkpoint(store, &error));
    cr_assert_eq(store_log_bytes(store), 0);
    commit_text((Commit){.entry_kind = 7}, "");
    reopen();

    uint32_t kind = 0;
    cr_assert_eq(store_window(store), 4);
    cr_assert_eq(store_entry_count(store, &error), 2);
    cr_assert(holds(store_read_entry(store, 1, &kind, &error), "first") && kind == 1);
    cr_assert(holds(store_read_entry(store, 2, &kind, &error), "") && kind == 7);
}

Test(store, the_first_push_can_be_undone)
{
    commit_text((Commit){.stack = STACK_PUSH}, "round 1");
    commit_text((Commit){.stack = STACK_REPLACE}, "round 2");
    cr_assert(holds(store_read_grammar(store, 0, &error), "round 2"));
    commit_text((Commit){.stack = STACK_POP}, "");
    cr_assert(holds(store_read_grammar(store, 0, &error), ""));
    cr_assert_null(store_read_grammar(store, 1, &error));
    cr_assert_eq(error.code, ERROR_NONE);
}

Test(store, keeps_the_last_grammars)
{
    for (int letter = 'a'; letter <= 'z'; letter++)
        commit_text((Commit){.stack = STACK_PUSH}, (char[]){(char)letter, '\0'});
    reopen();
    cr_assert(holds(store_read_grammar(store, 0, &error), "z"));
    cr_assert(holds(store_read_grammar(store, STORE_GRAMMARS_KEPT - 1, &error), "k"));
    cr_assert_null(store_read_grammar(store, STORE_GRAMMARS_KEPT, &error));
}

static GBytes *numbered_bytes(size_t size)
{
    uint32_t *numbers = g_new(uint32_t, size / 4 + 1);
    for (size_t i = 0; i <= size / 4; i++)
        numbers[i] = i + size;
    return g_bytes_new_take(numbers, size);
}

Test(store, splits_large_entries_and_grammars_over_rows)
{
    const size_t sizes[] = {2 * STORE_PART_BYTES + 1, STORE_PART_BYTES, STORE_PART_BYTES + 5};
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        g_autoptr(GBytes) large = numbered_bytes(sizes[i]);
        /* Each grammar takes the number of the one before, whose parts must be gone. */
        Commit commit = {.entry = large, .entry_kind = 2, .stack = STACK_REPLACE, .grammar = large};
        cr_assert(store_commit(store, &commit, &error), "%s", error.message);
        g_autoptr(GBytes) entry = store_read_entry(store, i + 1, &(uint32_t){0}, &error);
        g_autoptr(GBytes) grammar = store_read_grammar(store, 0, &error);
        cr_assert(entry && grammar, "%s", error.message);
        cr_assert(g_bytes_equal(entry, large) && g_bytes_equal(grammar, large));
    }
}

Test(store, a_receipt_belongs_to_one_payload)
{
    const uint8_t hash[FRAME_HASH_BYTES] = {1}, other[FRAME_HASH_BYTES] = {2};
    g_autoptr(GBytes) result = g_bytes_new("result", 6);
    commit_text((Commit){.receipt = &(Receipt){"id", hash, result}}, "entry");
    reopen();

    cr_assert(holds(store_find_receipt(store, "id", hash, &error), "result"));
    cr_assert_null(store_find_receipt(store, "unused", hash, &error));
    cr_assert_eq(error.code, ERROR_NONE);
    cr_assert_null(store_find_receipt(store, "id", other, &error));
    cr_assert_eq(error.code, ERROR_CONFLICT);
}

Test(store, never_creates_over_a_file)
{
    commit_text((Commit){.entry_kind = 1}, "kept");
    cr_assert_null(store_create(path, 6, &(Error){0}));
    reopen();
    cr_assert_eq(store_entry_count(store, &error), 1);
}

Test(store, a_removed_store_refuses_its_other_holders)
{
    cr_assert(store_remove(store, path, &error));
    cr_assert(store_sync(store, &error) && store_checkpoint(store, &error));
    cr_assert_not(store_commit(store, &(Commit){0}, &error));
    cr_assert_eq(error.code, ERROR_STORE);
    cr_assert_not(g_file_test(path, G_FILE_TEST_EXISTS));
}
