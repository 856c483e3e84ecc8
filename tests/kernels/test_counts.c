#include <math.h>
#include <string.h>

#include "tests/support/pool_tallies.h"

DEVICE_SUITE(counts);

static void add(Counts *counts, const Batch *batch)
{
    counts_reserve(test_task, counts, batch);
    counts_add(test_task, counts, batch);
    assert_task_ok();
}

static Counts *counts_of(const char *first_text, const char *second_text)
{
    Counts *counts = counts_new(test_task, 6);
    g_autoptr(Batch) first = batch_of_lines(first_text), second = batch_of_lines(second_text);
    add(counts, first);
    add(counts, second);
    return counts;
}

/* With `symbols`, the pairs of the words' symbols. */
static void count_slowly(GHashTable *pairs, GHashTable *marginals, const Batch *batch,
                         const Counts *counts, const uint32_t *symbols)
{
    g_autofree uint32_t *words = batch_word_ids(batch, counts);
    for (uint32_t token = 0; symbols && token < batch->token_count; token++)
        words[token] = symbols[words[token]];
    for (const uint32_t *start = batch->sentence_starts; *start < batch->token_count; start++)
        reference_count_pairs(pairs, marginals, words + *start, start[1] - *start, counts->window);
}

Test(counts, pairs_and_marginals_are_exact_while_the_table_grows)
{
    for (uint32_t window = 1; window <= 6; window += 5) {
        g_autoptr(Counts) counts = counts_new(test_task, window);
        g_autoptr(GHashTable) pairs = tally_new(), marginals = tally_new();
        for (uint32_t sentences = 2; sentences <= test_size(8192, 32); sentences *= 4) {
            g_autoptr(Batch) batch = random_batch(sentences, 1, 20, 5000);
            add(counts, batch);
            count_slowly(pairs, marginals, batch, counts, NULL);
        }
        assert_tally(tally_of_pairs(counts->pairs), pairs);
        assert_tally(tally_of_marginals(counts->pairs), marginals);
        cr_assert_eq(counts->pairs->total, tally_total(pairs));
    }
}

/* The same sentences, in batches of at most `size`. */
static Counts *counts_in_batches(char **lines, guint size)
{
    Counts *counts = counts_new(test_task, 6);
    for (guint first = 0, count = g_strv_length(lines); first < count; first += size) {
        g_autoptr(GString) text = g_string_new(lines[first]);
        for (guint i = first + 1; i < MIN(first + size, count); i++)
            g_string_append_printf(text, "\n%s", lines[i]);
        g_autoptr(Batch) batch = batch_of_lines(text->str);
        counts_add(test_task, counts, batch);
    }
    assert_task_ok();
    return counts;
}

static GStrv random_lines(guint count)
{
    GStrv lines = g_new0(char *, count + 1);
    for (guint i = 0; i < count; i++)
        lines[i] = g_strdup_printf("a%u b%u c%u d%u e%u", random_below(900), random_below(900),
                                   random_below(900), random_below(900), random_below(900));
    return lines;
}

Test(counts, any_batches_leave_the_same_memory_and_fit_in_it)
{
    enum { STAGING_BYTES = 8192 };
    Device *device = test_task->device;
    guint count = test_size(3000, 60);
    g_auto(GStrv) lines = random_lines(count);
    uint64_t idle = device_memory_used(device);
    Counts *first = counts_in_batches(lines, count);
    uint64_t used = device_memory_used(device);
    g_autoptr(GHashTable) expected = tally_of_pairs(first->pairs);
    counts_free(first);

    for (guint size = count / 30; size <= count; size *= 30) {
        device_set_memory_budget(device, used + STAGING_BYTES);
        g_autoptr(Counts) counts = counts_in_batches(lines, size);
        cr_assert_eq(device_memory_used(device), used);
        device_set_memory_budget(device, 4 * used);
        assert_tally(tally_of_pairs(counts->pairs), expected);
    }
    cr_assert_eq(device_memory_used(device), idle);
}

Test(counts, a_snapshot_stays_as_it_was_while_text_comes)
{
    g_autoptr(Counts) counts = counts_of("a b c\nb a", ""), same = counts_of("a b c\nb a", "");
    uint64_t used = device_memory_used(test_task->device);
    g_autoptr(Counts) snapshot = counts_snapshot(counts, true);
    cr_assert_eq(device_memory_used(test_task->device), used);
    g_autoptr(Batch) few = batch_of_lines("c a d");
    g_autoptr(Batch) many = random_batch(test_size(500, 40), 1, 20, 500);
    add(counts, few);
    add(counts, many);
    cr_assert_eq(counts->token_count, 8 + many->token_count);
    g_clear_pointer(&counts, counts_free);

    g_autoptr(GHashTable) pairs = tally_of_pairs(same->pairs);
    g_autoptr(GHashTable) marginals = tally_of_marginals(same->pairs);
    assert_tally(tally_of_pairs(snapshot->pairs), pairs);
    assert_tally(tally_of_marginals(snapshot->pairs), marginals);
    g_autoptr(PairList) bigrams = counts_bigrams(test_task, snapshot);
    g_autoptr(PairList) same_bigrams = counts_bigrams(test_task, same);
    g_autoptr(GHashTable) expected = tally_of_list(same_bigrams);
    assert_tally(tally_of_list(bigrams), expected);
    cr_assert_eq(vocabulary_find(snapshot->vocabulary, "d"), NO_ID);
    cr_assert_eq(snapshot->vocabulary->words[0].count, 2);
    cr_assert_str_eq(snapshot->vocabulary->words[2].spelling, "c");
}

Test(counts, words_rank_by_count_and_then_by_spelling)
{
    g_autoptr(Counts) counts = counts_of("z lifeboats b \xc3\xa9 lifeboatman z", "lifeboat b z a");
    const char *wanted[] = {"z", "b", "a", "lifeboat", "lifeboatman", "lifeboats", "\xc3\xa9"};
    const Ranking *ranking = counts_ranking(test_task, counts);
    assert_task_ok();
    for (uint32_t rank = 0; rank < G_N_ELEMENTS(wanted); rank++) {
        cr_assert_str_eq(counts->vocabulary->words[ranking->words[rank]].spelling, wanted[rank]);
        cr_assert_eq(ranking->ranks[ranking->words[rank]], rank);
    }
}

Test(counts, bigrams_include_the_sentence_boundary)
{
    g_autoptr(Counts) counts = counts_new(test_task, 6);
    g_autoptr(Batch) batch = random_batch(test_size(5000, 30), 1, 12, 800);
    add(counts, batch);
    g_autofree uint32_t *words = batch_word_ids(batch, counts);
    g_autoptr(GHashTable) expected = tally_new();
    for (const uint32_t *start = batch->sentence_starts; *start < batch->token_count; start++)
        reference_count_bigrams(expected, words + *start, start[1] - *start,
                                counts->vocabulary->word_count);
    g_autoptr(PairList) bigrams = counts_bigrams(test_task, counts);
    assert_tally(tally_of_list(bigrams), expected);
}

Test(counts, projection_counts_as_if_the_text_were_rewritten)
{
    enum { CLASSES = 7 };
    g_autoptr(Counts) counts = counts_new(test_task, 6);
    g_autoptr(Batch) batch = random_batch(test_size(3000, 20), 1, 15, 500);
    add(counts, batch);
    uint32_t words = counts->vocabulary->word_count;
    g_autofree uint32_t *symbols = g_new(uint32_t, words);
    for (uint32_t word = 0; word < words; word++)
        symbols[word] = word % 5 ? words + random_below(CLASSES) : word;
    g_autoptr(Buffer) map = buffer_from(test_task, symbols, words * sizeof *symbols);
    g_autoptr(PairPool) projected =
        pair_pool_project(test_task, counts->pairs, map, words + CLASSES, words / 5 + 1 + CLASSES);

    g_autoptr(GHashTable) pairs = tally_new(), marginals = tally_new();
    count_slowly(pairs, marginals, batch, counts, symbols);
    assert_tally(tally_of_pairs(projected), pairs);
    assert_tally(tally_of_marginals(projected), marginals);
    cr_assert_eq(projected->total, tally_total(pairs));
}

Test(counts, a_look_up_gives_the_worked_example)
{
    g_autoptr(Counts) counts = counts_of("go home go", "");
    uint32_t go = vocabulary_find(counts->vocabulary, "go");
    uint32_t home = vocabulary_find(counts->vocabulary, "home");
    const uint64_t keys[] = {PAIR_KEY(go, go), PAIR_KEY(home, home), PAIR_KEY(NO_ID, NO_ID)};
    PairFigures figures[3];
    pair_pool_look_up(test_task, counts->pairs, keys, 3, figures);
    assert_task_ok();
    cr_assert_float_eq(pair_mutual_information(counts->pairs, figures[0]), log2(3.0 / 4), 1e-12);
    cr_assert(isnan(pair_mutual_information(counts->pairs, figures[1])));
    cr_assert_eq(figures[2].count + figures[2].left_total + figures[2].right_total, 0);
}

Test(counts, the_digest_shows_the_counts_and_nothing_else)
{
    g_autoptr(Counts) whole = counts_of("a b c\nc a\nd", "");
    g_autoptr(Counts) shuffled = counts_of("D\nc A", "a b c");
    g_autoptr(Counts) reordered = counts_of("a b c\na c\nd", "");
    g_autoptr(Counts) longer = counts_of("a b c\nc a\nd", "d");
    cr_assert_eq(whole->digest, shuffled->digest);
    cr_assert_neq(whole->digest, reordered->digest);
    cr_assert_neq(whole->digest, longer->digest);
}

static char *sample_text(const Counts *counts, uint32_t wanted)
{
    g_autoptr(Passage) sample = passage_sample(test_task, counts, wanted);
    assert_task_ok();
    g_autofree uint32_t *words =
        buffer_download(test_task, sample->words, sample->token_count * 4ul);
    g_autofree uint8_t *marks = buffer_download(test_task, sample->marks, sample->token_count);
    GString *text = g_string_new(NULL);
    for (uint32_t token = 0; token < sample->token_count; token++)
        g_string_append_printf(text, "%c%s", marks[token] & MARK_FIRST ? '|' : ' ',
                               counts->vocabulary->words[words[token]].spelling);
    return g_string_free(text, FALSE);
}

Test(counts, the_sample_ignores_order_and_repeats)
{
    g_autoptr(Counts) one = counts_of("a b\nc d\na b\na b", "e f\ng h\ni j");
    g_autoptr(Counts) other = counts_of("i j\ng h\na b", "e f\nc d\na b\na b");
    g_autofree char *three = sample_text(one, 3), *same = sample_text(other, 3);
    g_autofree char *distinct = sample_text(one, 6), *all = sample_text(one, 7);
    cr_assert_str_eq(three, same);
    cr_assert_eq(strlen(three), 3 * 4);
    cr_assert_eq(strlen(distinct), 5 * 4);
    cr_assert(g_str_has_prefix(distinct, three) && strstr(distinct, "|g h"));
    cr_assert(strlen(all) == 7ul * 4 && strstr(all, "|a b|a b|a b"));
}

Test(counts, a_clients_text_keeps_unknown_words_apart)
{
    g_autoptr(Counts) counts = counts_of("a b", "");
    g_autoptr(Batch) batch = batch_of_lines("a\nNew b new OLD");
    g_autoptr(Passage) passage = passage_from_batch(test_task, counts, batch, 1, 1);
    assert_task_ok();
    g_autofree uint32_t *words = buffer_download(test_task, passage->words, 4 * sizeof *words);
    g_autofree uint8_t *marks = buffer_download(test_task, passage->marks, 4);
    const uint32_t expected_words[] = {2, 1, 2, 3};
    const uint8_t expected_marks[] = {MARK_FIRST | MARK_CAPITALISED, 0, 0,
                                      MARK_CAPITALISED | MARK_ALL_CAPITALS};
    cr_assert_arr_eq(words, expected_words, sizeof expected_words);
    cr_assert_arr_eq(marks, expected_marks, sizeof expected_marks);
    cr_assert_str_eq(passage->new_words->pdata[1], "old");
}

Test(counts, a_batch_past_the_budget_changes_nothing)
{
    g_autoptr(Counts) counts = counts_of("a b c", "");
    g_autoptr(Batch) large = random_batch(2000, 10, 20, 5000), small = batch_of_lines("a b");
    device_set_memory_budget(test_task->device, 1 << 20);
    counts_reserve(test_task, counts, large);
    cr_assert_eq(test_task->error.code, ERROR_MEMORY);
    test_task->error = (Error){0};
    add(counts, small);
    g_autoptr(Counts) clean = counts_of("a b c", "a b");
    g_autoptr(GHashTable) expected = tally_of_pairs(clean->pairs);
    assert_tally(tally_of_pairs(counts->pairs), expected);
    cr_assert_eq(counts->digest, clean->digest);
}
