#include "tests/support/pool_tallies.h"

GHashTable *tally_of_list(const PairList *list)
{
    assert_task_ok();
    GHashTable *tally = tally_new();
    g_autofree uint64_t *keys = buffer_download(test_task, list->keys, list->count * 8ul);
    g_autofree uint64_t *counts = buffer_download(test_task, list->counts, list->count * 8ul);
    for (uint32_t i = 0; i < list->count; i++) {
        g_autofree char *key = g_strdup_printf("%u %u", PAIR_LEFT(keys[i]), PAIR_RIGHT(keys[i]));
        tally_add(tally, key, counts[i]);
    }
    cr_assert_eq(g_hash_table_size(tally), list->count, "a pair stands twice");
    return tally;
}

GHashTable *tally_of_pairs(const PairPool *pool)
{
    g_autoptr(PairList) list = pair_table_list(test_task, &pool->table, 1);
    return tally_of_list(list);
}

GHashTable *tally_of_marginals(const PairPool *pool)
{
    GHashTable *tally = tally_new();
    size_t size = pool->symbol_count * sizeof(uint64_t);
    g_autofree uint64_t *left = buffer_download(test_task, pool->left_totals, size);
    g_autofree uint64_t *right = buffer_download(test_task, pool->right_totals, size);
    for (uint32_t symbol = 0; symbol < pool->symbol_count; symbol++) {
        g_autofree char *as_left = g_strdup_printf("%u *", symbol);
        g_autofree char *as_right = g_strdup_printf("* %u", symbol);
        tally_add(tally, as_left, left[symbol]);
        tally_add(tally, as_right, right[symbol]);
    }
    return tally;
}

char *section_text(uint32_t head, const uint32_t *connectors, uint32_t count)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%u:", head);
    for (uint32_t i = 0; i < count; i++)
        g_string_append_printf(text, " %u%c", CONNECTOR_SYMBOL(connectors[i]),
                               CONNECTOR_IS_RIGHT(connectors[i]) ? '+' : '-');
    return g_string_free(text, FALSE);
}

GHashTable *tally_of_sections(const SectionPool *pool)
{
    assert_task_ok();
    GHashTable *tally = tally_new();
    g_autofree uint32_t *heads = buffer_download(test_task, pool->heads, pool->count * 4ul);
    g_autofree uint64_t *counts = buffer_download(test_task, pool->counts, pool->count * 8ul);
    g_autofree uint32_t *starts = buffer_download(test_task, pool->starts, pool->count * 4ul + 4);
    g_autofree uint32_t *connectors =
        buffer_download(test_task, pool->connectors, pool->connector_count * 4ul);
    for (uint32_t i = 0; i < pool->count; i++) {
        g_autofree char *text =
            section_text(heads[i], connectors + starts[i], starts[i + 1] - starts[i]);
        tally_add(tally, text, counts[i]);
    }
    cr_assert_eq(g_hash_table_size(tally), pool->count, "a section stands twice");
    cr_assert_eq(tally_total(tally), pool->total);
    return tally;
}

void assert_tally(GHashTable *found, GHashTable *expected)
{
    assert_task_ok();
    const char *key = tally_difference(found, expected);
    if (key)
        cr_assert_fail("\"%s\" counts %zu, not %zu", key, tally_of(found, key),
                       tally_of(expected, key));
    g_hash_table_unref(found);
}
