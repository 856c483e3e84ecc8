#include "tests/reference/counting.h"

GHashTable *tally_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

void tally_add(GHashTable *tally, const char *key, size_t count)
{
    g_hash_table_insert(tally, g_strdup(key), GSIZE_TO_POINTER(tally_of(tally, key) + count));
}

size_t tally_of(GHashTable *tally, const char *key)
{
    return GPOINTER_TO_SIZE(g_hash_table_lookup(tally, key));
}

size_t tally_total(GHashTable *tally)
{
    g_autoptr(GList) counts = g_hash_table_get_values(tally);
    size_t total = 0;
    for (const GList *count = counts; count; count = count->next)
        total += GPOINTER_TO_SIZE(count->data);
    return total;
}

const char *tally_difference(GHashTable *one, GHashTable *other)
{
    g_autoptr(GList) keys = g_list_concat(g_hash_table_get_keys(one), g_hash_table_get_keys(other));
    for (const GList *key = keys; key; key = key->next)
        if (tally_of(one, key->data) != tally_of(other, key->data))
            return key->data;
    return NULL;
}

static void add_pair(GHashTable *tally, uint32_t left, uint32_t right)
{
    g_autofree char *key = g_strdup_printf("%u %u", left, right);
    tally_add(tally, key, 1);
}

void reference_count_pairs(GHashTable *pairs, GHashTable *marginals, const uint32_t *words,
                           uint32_t length, uint32_t window)
{
    for (uint32_t left = 0; left < length; left++) {
        for (uint32_t right = left + 1; right < length && right - left <= window; right++) {
            g_autofree char *as_left = g_strdup_printf("%u *", words[left]);
            g_autofree char *as_right = g_strdup_printf("* %u", words[right]);
            add_pair(pairs, words[left], words[right]);
            tally_add(marginals, as_left, 1);
            tally_add(marginals, as_right, 1);
        }
    }
}

void reference_count_bigrams(GHashTable *bigrams, const uint32_t *words, uint32_t length,
                             uint32_t boundary)
{
    for (uint32_t gap = 0; gap <= length; gap++)
        add_pair(bigrams, gap > 0 ? words[gap - 1] : boundary,
                 gap < length ? words[gap] : boundary);
}

void reference_count_sections(GHashTable *sections, const uint32_t *words, uint32_t length,
                              const uint32_t *links, uint32_t link_count)
{
    for (uint32_t head = 0; head < length; head++) {
        g_autoptr(GString) section = g_string_new(NULL);
        g_string_printf(section, "%u:", words[head]);
        for (uint32_t other = 0; other < length; other++)
            for (uint32_t i = 0; i < link_count; i++)
                if (links[i] == (MIN(head, other) << 16 | MAX(head, other)))
                    g_string_append_printf(section, " %u%c", words[other],
                                           other < head ? '-' : '+');
        tally_add(sections, section->str, 1);
    }
}
