#include <math.h>

#include "daemon/learn/explore/word_sections.h"
#include "daemon/learn/similar/neighbours.h"
#include "daemon/learn/substitution.h"
#include "tests/support/pool_tallies.h"

DEVICE_SUITE(sections);

/* Gives each sentence a random graph, its links in a random order. */
static Batch *linked_batch(uint32_t sentences, uint32_t vocabulary_size)
{
    Batch *batch = random_batch(sentences, 1, 9, vocabulary_size);
    batch->link_starts = g_new0(uint32_t, sentences + 1);
    batch->links = g_new(uint32_t, sentences * 36);
    for (uint32_t i = 0, count = 0; i < sentences; batch->link_starts[++i] = count) {
        uint32_t length = batch->sentence_starts[i + 1] - batch->sentence_starts[i];
        for (uint32_t right = 1; right < length; right++) {
            for (uint32_t left = 0; left < right; left++) {
                if (random_below(right - left + 1) != 0)
                    continue;
                uint32_t swap =
                    batch->link_starts[i] + random_below(count - batch->link_starts[i] + 1);
                batch->links[count] = LINK(left, right);
                batch->links[count++] = batch->links[swap];
                batch->links[swap] = LINK(left, right);
            }
        }
    }
    return batch;
}

static void count_slowly(GHashTable *sections, const Batch *batch, const Counts *counts,
                         const uint32_t *symbols)
{
    g_autofree uint32_t *words = batch_word_ids(batch, counts);
    for (uint32_t token = 0; symbols && token < batch->token_count; token++)
        words[token] = symbols[words[token]];
    for (uint32_t i = 0; i < batch->sentence_count; i++) {
        const uint32_t *start = batch->sentence_starts + i, *link = batch->link_starts + i;
        reference_count_sections(sections, words + *start, start[1] - *start, batch->links + *link,
                                 link[1] - *link);
    }
}

Test(sections, counts_are_exact_while_the_pool_grows)
{
    g_autoptr(Model) model = model_new(test_task, 6);
    g_autoptr(GHashTable) expected = tally_new();
    for (uint32_t sentences = 2; sentences <= test_size(32768, 32); sentences *= 4) {
        g_autoptr(Batch) batch = linked_batch(sentences, 40);
        model_reserve(test_task, model, batch);
        model_add(test_task, model, batch);
        count_slowly(expected, batch, model->counts, NULL);
    }
    const SectionPool *pool = model_sections(test_task, model);
    assert_tally(tally_of_sections(pool), expected);

    double entropy = 0;
    g_autoptr(GList) counts = g_hash_table_get_values(expected);
    for (const GList *count = counts; count; count = count->next) {
        double share = (double)GPOINTER_TO_SIZE(count->data) / (double)model->counts->token_count;
        entropy -= share * log2(share);
    }
    cr_assert_float_eq(section_pool_entropy(test_task, pool), entropy, 1e-4);
}

Test(sections, a_counter_that_rested_and_moved_still_merges_equal_sections)
{
    enum { BASE = 1000 };
    g_autoptr(Batch) batch = linked_batch(test_size(3000, 20), 40);
    g_autoptr(Model) model = model_of_batch(batch);
    const SectionPool *pool = model_sections(test_task, model);
    uint32_t words = model->counts->vocabulary->word_count;
    g_autofree uint32_t *moved = g_new(uint32_t, words);
    for (uint32_t word = 0; word < words; word++)
        moved[word] = BASE + word;
    g_autoptr(Buffer) symbols = buffer_from(test_task, moved, words * sizeof *moved);

    g_autoptr(SectionCounter) counter = section_counter_new(test_task);
    section_counter_add_pool(test_task, counter, pool, NULL);
    section_counter_rebase(test_task, counter, BASE);
    section_counter_add_pool(test_task, counter, pool, symbols);
    Device *device = test_task->device;
    uint64_t budget = device_memory_budget(device), used = device_memory_used(device);
    device_set_memory_budget(device, used);
    section_counter_rest(test_task, counter);
    cr_assert_lt(device_memory_used(device), used);
    device_set_memory_budget(device, budget);
    section_counter_add_pool(test_task, counter, pool, symbols);

    g_autoptr(GHashTable) expected = tally_new();
    for (int turn = 0; turn < 3; turn++)
        count_slowly(expected, batch, model->counts, moved);
    assert_tally(tally_of_sections(section_counter_pool(counter)), expected);
}

Test(sections, one_heads_vector_is_its_row_among_all)
{
    enum { HEAD = 1 };
    g_autoptr(Batch) batch = linked_batch(test_size(3000, 20), 40);
    g_autoptr(Model) model = model_of_batch(batch);
    const ConnectorVectors *all = model_word_vectors(test_task, model);
    g_autoptr(ConnectorVectors) one =
        vector_of_head(test_task, model_sections(test_task, model), HEAD, all->symbol_count);
    g_autoptr(Buffer) head = buffer_from(test_task, &(uint32_t){HEAD}, sizeof(uint32_t));
    uint32_t total = 0;
    g_autoptr(GArray) same =
        neighbours_of_vector(test_task, all, (Probe){NO_ID, one, 0}, head, 1, 0, 0, 1, &total);
    assert_task_ok();
    cr_assert_eq(one->entry_count, all->host_starts[HEAD + 1] - all->host_starts[HEAD]);
    cr_assert_eq(one->host_inverse_norms[0], all->host_inverse_norms[HEAD]);
    cr_assert_eq(g_array_index(same, Neighbour, 0).cosine, COSINE_ONE);
}

Test(sections, substitution_rewrites_heads_and_connectors_and_merges)
{
    g_autoptr(Batch) batch = linked_batch(test_size(10000, 30), 300);
    g_autoptr(Model) model = model_of_batch(batch);
    uint32_t words = model->counts->vocabulary->word_count;
    g_autofree uint32_t *map = g_new(uint32_t, words), *symbols = g_new(uint32_t, words);
    for (uint32_t word = 0; word < words; word++) {
        map[word] = word % 4 ? random_below(3) : NO_ID;
        symbols[word] = word % 4 ? words + map[word] : word;
    }
    g_autoptr(Buffer) device_map = buffer_from(test_task, map, words * sizeof *map);
    Classes classes = {.class_count = 3,
                       .word_count = words,
                       .word_classes = map,
                       .device_word_classes = device_map};
    const SectionPool *before = model_sections(test_task, model);
    g_autoptr(SectionCounter) counter = substitute_sections(test_task, before, &classes);
    const SectionPool *after = section_counter_pool(counter);

    g_autoptr(GHashTable) expected = tally_new();
    count_slowly(expected, batch, model->counts, symbols);
    assert_tally(tally_of_sections(after), expected);
    cr_assert_eq(after->total, before->total);
    cr_assert_lt(after->count, before->count);
}

Test(sections, a_token_without_a_class_stays_its_word_unless_that_is_new)
{
    g_autoptr(Batch) known = batch_of_lines("a b"), text = batch_of_lines("b a new new");
    g_autoptr(Model) model = model_of_batch(known);
    g_autoptr(Passage) passage = passage_from_batch(test_task, model->counts, text, 0, 1);
    const uint32_t classes[] = {NO_ID, 3, 0, NO_ID}, expected[] = {1, 2 + 3, 2 + 0, NO_ID};
    g_autoptr(Buffer) tags = buffer_from(test_task, classes, sizeof classes);
    g_autoptr(Buffer) symbols = substitute_tokens(test_task, passage, tags, 2);
    g_autofree uint32_t *found = buffer_download(test_task, symbols, sizeof expected);
    assert_task_ok();
    cr_assert_arr_eq(found, expected, sizeof expected);
}

Test(sections, a_sentence_too_long_to_parse_has_none)
{
    g_autoptr(GString) text = g_string_new("a b\nx");
    for (uint32_t i = 0; i < MAX_PARSE_WORDS; i++)
        g_string_append(text, " x");
    g_autoptr(Batch) batch = batch_of_lines(g_string_append(text, "\nb")->str);
    g_autoptr(Model) model = model_of_batch(batch);
    g_autoptr(GHashTable) expected = tally_new();
    tally_add(expected, "0: 1+", 1);
    tally_add(expected, "1: 0-", 1);
    tally_add(expected, "1:", 1);
    assert_tally(tally_of_sections(model_sections(test_task, model)), expected);
}

Test(sections, a_words_pages_hold_each_section_once_commonest_first)
{
    g_autoptr(Batch) batch = linked_batch(test_size(4000, 12), 12);
    g_autoptr(Model) model = model_of_batch(batch);
    g_autoptr(GHashTable) all = tally_new(), paged = tally_new(), expected = tally_new();
    count_slowly(all, batch, model->counts, NULL);
    g_autoptr(GList) keys = g_hash_table_get_keys(all);
    for (const GList *key = keys; key; key = key->next)
        if (g_str_has_prefix(key->data, "1:"))
            tally_add(expected, key->data, tally_of(all, key->data));

    uint32_t total = g_hash_table_size(expected), limit = total / 2 + 1;
    uint64_t previous = UINT64_MAX;
    for (uint32_t offset = 0; offset < total; offset += limit) {
        g_autoptr(SectionPage) page = sections_of(
            test_task, model->counts, model_sections(test_task, model), 1, offset, limit);
        assert_task_ok();
        cr_assert_eq(page->total, total);
        for (uint32_t i = 0; i < page->count; previous = page->counts[i++]) {
            g_autofree char *text = section_text(1, page->connectors + page->starts[i],
                                                 page->starts[i + 1] - page->starts[i]);
            tally_add(paged, text, page->counts[i]);
            cr_assert_leq(page->counts[i], previous);
        }
    }
    assert_tally(g_hash_table_ref(paged), expected);
}
