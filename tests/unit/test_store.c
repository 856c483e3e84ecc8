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
    store = store_create(path, 4, &(Commit){0}, &error);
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
    *(commit.added ? &commit.grammar : &commit.entry) = bytes;
    cr_assert(store_commit(store, &commit, &error), "%s", error.message);
}

/* Takes the bytes over. */
static bool holds(GBytes *bytes, const char *text)
{
    g_autoptr(GBytes) found = bytes, wanted = g_bytes_new(text, strlen(text));
    return found && g_bytes_equal(found, wanted);
}

static guint entry_count(void)
{
    g_autoptr(GArray) heads = store_list_entries(store, &error);
    cr_assert(heads, "%s", error.message);
    return heads->len;
}

Test(store, edits_leave_gaps_that_are_no_damage)
{
    for (int i = 0; i < 4; i++)
        commit_text((Commit){.entry_kind = 1}, "old");
    g_autoptr(GArray) edits = entry_edits_new();
    const EntryEdit changes[] = {
        {0, 5, g_bytes_new("front", 5)}, {1, 0, NULL}, {2, 1, g_bytes_new("new", 3)}, {4, 0, NULL}};
    g_array_append_vals(edits, changes, G_N_ELEMENTS(changes));
    commit_text((Commit){.edits = edits, .entry_kind = 1}, "last");
    reopen();
    cr_assert_eq(entry_count(), 4);
    const char *const wanted[] = {"front", NULL, "new", "old", "last"};
    for (size_t number = 0; number < G_N_ELEMENTS(wanted); number++)
        cr_assert(!wanted[number] ||
                  holds(store_read_entry(store, number, &(uint32_t){0}, &error), wanted[number]));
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
    cr_assert_eq(entry_count(), 2);
    cr_assert(holds(store_read_entry(store, 1, &kind, &error), "first") && kind == 1);
    cr_assert(holds(store_read_entry(store, 2, &kind, &error), "") && kind == 7);
}

/* A grammar's bytes are its id. */
static void add_grammar(char *id, char *parent, bool is_interim)
{
    KeptGrammar added = {.id = id, .parent = parent, .is_interim = is_interim};
    commit_text((Commit){.added = &added, .grammars_kept = 3}, id);
}

/* Each grammar as "id<parent", with a star before the current one. */
static void expect_grammars(const char *wanted)
{
    g_autoptr(GPtrArray) kept = store_list_grammars(store, &error);
    g_autofree char *current = store_current_grammar(store, &error);
    cr_assert(kept && current, "%s", error.message);
    g_autoptr(GString) found = g_string_new(NULL);
    for (guint i = 0; i < kept->len; i++) {
        const KeptGrammar *row = kept->pdata[i];
        g_string_append_printf(found, "%s%s%s<%s", i ? " " : "",
                               strcmp(row->id, current) ? "" : "*", row->id,
                               row->parent ? row->parent : "?");
        cr_assert(holds(store_read_grammar(store, row->id, &error), row->id));
    }
    cr_assert_str_eq(found->str, wanted);
}

Test(store, keeps_the_last_grammars_and_always_the_current_one)
{
    expect_grammars("");
    add_grammar("a", STORE_NO_GRAMMAR, false);
    add_grammar("b", NULL, false);
    expect_grammars("a< *b<?");
    add_grammar("c", "b", false);
    add_grammar("d", "c", false);
    reopen();
    expect_grammars("b<? c<b *d<c");
    cr_assert_null(store_read_grammar(store, "a", &error));
    cr_assert(store_commit(store, &(Commit){.current = "b", .grammars_kept = 2}, &error));
    expect_grammars("*b<? d<c");
    cr_assert(store_commit(store, &(Commit){.current = STORE_NO_GRAMMAR}, &error));
    expect_grammars("b<? d<c");
    cr_assert_not(store_commit(store, &(Commit){.current = "a"}, &error));
    cr_assert_eq(error.code, ERROR_UNKNOWN_NAME);
}

Test(store, an_interim_grammar_goes_with_the_next_line_unless_that_builds_on_it)
{
    add_grammar("a", STORE_NO_GRAMMAR, true);
    add_grammar("b", STORE_NO_GRAMMAR, true);
    add_grammar("b", STORE_NO_GRAMMAR, false);
    expect_grammars("a< *b<");
    add_grammar("c", "b", true);
    add_grammar("d", "b", true);
    expect_grammars("b< c<b *d<b");
    add_grammar("e", "d", false);
    expect_grammars("b< d<b *e<d");
    add_grammar("e", "e", false);
    expect_grammars("b< d<b *e<d");
}

Test(store, settings_are_made_with_the_store_or_by_a_commit)
{
    g_autoptr(GBytes) first = g_bytes_new("fr", 2), second = g_bytes_new("", 0);
    store_remove(store, path, &error);
    store_unref(store);
    store = store_create(path, 4, &(Commit){.settings = (ModelSetting[]){{"language", first}, {0}}},
                         &error);
    cr_assert(holds(store_read_setting(store, "language", &error), "fr"));
    commit_text((Commit){.settings = (ModelSetting[]){{"language", NULL}, {"on", second}, {0}}},
                "");
    reopen();
    cr_assert_null(store_read_setting(store, "language", &error));
    cr_assert(holds(store_read_setting(store, "on", &error), ""));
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
        Commit commit = {
            .entry = large, .entry_kind = 2, .added = &(KeptGrammar){.id = "a"}, .grammar = large};
        cr_assert(store_commit(store, &commit, &error), "%s", error.message);
        g_autoptr(GBytes) entry = store_read_entry(store, i + 1, &(uint32_t){0}, &error);
        g_autoptr(GBytes) grammar = store_read_grammar(store, "a", &error);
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
    cr_assert_null(store_create(path, 6, &(Commit){0}, &(Error){0}));
    reopen();
    cr_assert_eq(entry_count(), 1);
}

Test(store, a_removed_store_refuses_its_other_holders)
{
    cr_assert(store_remove(store, path, &error));
    cr_assert(store_sync(store, &error) && store_checkpoint(store, &error));
    cr_assert_not(store_commit(store, &(Commit){0}, &error));
    cr_assert_eq(error.code, ERROR_STORE);
    cr_assert_not(g_file_test(path, G_FILE_TEST_EXISTS));
}
