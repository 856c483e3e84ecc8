#include "tests/reference/trees.h"

#include "tests/reference/counting.h"

static void hang(ReferenceTree *tree, const uint32_t *links, int place, int head)
{
    tree->heads[place] = head;
    for (uint32_t i = 0; i + 1 < tree->length; i++) {
        int left = (int)(links[i] >> 16), right = (int)(links[i] & 0xffff);
        if (left == place && right != head)
            hang(tree, links, right, place);
        if (right == place && left != head)
            hang(tree, links, left, place);
    }
}

void reference_orient(ReferenceTree *tree, const uint32_t *links, uint32_t root)
{
    hang(tree, links, (int)root, -1);
}

static const char *side_of(uint32_t other, uint32_t place)
{
    return other < place ? "left" : "right";
}

GStrv reference_facts(const ReferenceTree *tree, uint32_t place)
{
    g_autoptr(GHashTable) facts = g_hash_table_new(g_str_hash, g_str_equal);
    uint32_t own = tree->classes[place];
    int head = tree->heads[place];
    g_hash_table_add(facts, g_strdup_printf("%u token", own));
    g_hash_table_add(facts, head < 0 ? g_strdup_printf("%u root", own)
                                     : g_strdup_printf("%u head %s %u", own, side_of(head, place),
                                                       tree->classes[head]));
    g_autoptr(GString) frame = g_string_new(NULL);
    for (uint32_t other = 0; other < tree->length; other++) {
        if (other == place)
            g_string_append(frame, " _");
        if (tree->heads[other] != (int)place || tree->is_punctuation[other])
            continue;
        g_string_append_printf(frame, " %u", tree->classes[other]);
        g_autofree char *takes =
            g_strdup_printf("%u takes %s %u", own, side_of(other, place), tree->classes[other]);
        if (!g_hash_table_contains(facts, takes))
            g_hash_table_add(facts, g_steal_pointer(&takes));
    }
    g_hash_table_add(facts, g_strdup_printf("%u frame%s", own, frame->str));
    return (GStrv)g_hash_table_get_keys_as_array(facts, NULL);
}

void reference_count_collocates(GHashTable *tally, const ReferenceTree *tree, uint32_t word)
{
    for (uint32_t place = 0; place < tree->length; place++) {
        for (uint32_t other = 0; tree->words[place] == word && other < tree->length; other++) {
            bool is_head = tree->heads[place] == (int)other;
            if (tree->is_punctuation[other] || !(is_head || tree->heads[other] == (int)place))
                continue;
            g_autofree char *key =
                g_strdup_printf("%s %s %u %u", is_head ? "head" : "dependent",
                                side_of(other, place), tree->classes[other], tree->words[other]);
            tally_add(tally, key, 1);
        }
    }
}
