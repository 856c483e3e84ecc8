/* Tagging: known words by their class, and unseen ones by their spelling and neighbours. */
#include <math.h>

#include "daemon/learn/classes/classes.h"
#include "daemon/learn/classes/spelling.h"
#include "tests/support/class_fixture.h"

DEVICE_SUITE(class_tag);

/* Numbers each value of a feature, in `numbers`. */
static void bare_values(GHashTable *numbers, const char *spelling, uint32_t *values)
{
    uint64_t keys[FEATURE_COUNT] = {0};
    spelling_keys(spelling, spelling_shape(spelling), 0, keys);
    for (uint32_t feature = 0; feature < FEATURE_COUNT; feature++) {
        void *key = GSIZE_TO_POINTER(keys[feature]);
        if (!g_hash_table_contains(numbers, key))
            g_hash_table_insert(numbers, key, GUINT_TO_POINTER(g_hash_table_size(numbers)));
        values[feature] = key ? GPOINTER_TO_UINT(g_hash_table_lookup(numbers, key)) : NO_ID;
    }
}

static double neighbour_fit(const ReferenceWords *words, uint32_t class_id, bool is_right,
                            uint32_t neighbour)
{
    double smoothing = 0.3 * 16;
    return log2(
        (reference_context(words, class_id, is_right, neighbour) + smoothing) /
        (reference_context(words, class_id, is_right, NO_ID) + smoothing * words->class_count));
}

static double case_fit(const ReferenceWords *words, uint32_t class_id, bool is_capitalised)
{
    double alike = 0.5, all = 1;
    for (uint32_t word = 0; word < words->word_count; word++) {
        uint8_t shape = words->shapes[word] % SHAPE_HYPHENATED;
        if (words->classes[word] != class_id || shape == SHAPE_ONLY_FIRST)
            continue;
        all++;
        alike += (shape == SHAPE_CAPITALISED) == is_capitalised;
    }
    return 2.3 * log2(alike / all);
}

/* `left` and `right` are the neighbours' classes. */
static void assert_best_guess(const ReferenceWords *words, GHashTable *numbers,
                              const BatchForm *form, uint32_t left, uint32_t right, uint32_t guess)
{
    uint32_t values[FEATURE_COUNT];
    bare_values(numbers, form->folded, values);
    for (uint32_t feature = 0; feature < FEATURE_COUNT; feature++)
        if (reference_sharers(words, NO_ID, feature, values[feature], NO_ID) < 2)
            values[feature] = NO_ID;
    g_autofree double *fits = g_new0(double, words->class_count);
    for (uint32_t class_id = 0; class_id < words->class_count; class_id++) {
        fits[class_id] = reference_unseen_fit(words, values, class_id);
        if (left != words->class_count || right != words->class_count)
            fits[class_id] += neighbour_fit(words, class_id, false, left) +
                              neighbour_fit(words, class_id, true, right);
        if (left != words->class_count)
            fits[class_id] += case_fit(words, class_id, g_ascii_isupper(form->spelling[0]));
    }
    cr_assert_lt(guess, words->class_count);
    for (uint32_t class_id = 0; class_id < words->class_count; class_id++)
        cr_assert_geq(fits[guess], fits[class_id] - 2e-3, "%s: %u, not %u", form->spelling, guess,
                      class_id);
}

/* The fixture's classes. Its reference is left with the values that the tagger goes by. */
static Classes *classes_of_fixture(ClassFixture *fixture, GHashTable *numbers, bool complete)
{
    const Counts *counts = fixture->model->counts;
    ReferenceWords *words = &fixture->words;
    g_autofree uint32_t *map = g_new(uint32_t, words->word_count);
    for (uint32_t id = 0; id < words->word_count; id++) {
        size_t rank = fixture->facts->ranking->ranks[id];
        map[id] = words->classes[rank];
        bare_values(numbers, counts->vocabulary->words[id].spelling,
                    words->values + rank * FEATURE_COUNT);
    }
    return classes_from_map(test_task, counts, map, words->class_count, NULL, complete);
}

/* Returns how many guesses it checked: those that no other unseen word has a say in. */
static uint32_t check_tags(uint32_t class_count, bool complete)
{
    g_auto(ClassFixture) fixture = class_fixture_new(class_count, false);
    const Counts *counts = fixture.model->counts;
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    g_autoptr(Classes) classes = classes_of_fixture(&fixture, numbers, complete);
    g_autofree char *text = spelled_text(test_size(200, 6), 140);
    g_autoptr(Batch) batch = batch_of_lines(text);
    g_autoptr(Passage) passage =
        passage_from_batch(test_task, counts, batch, 0, batch->sentence_count);
    g_autoptr(Buffer) device_tags = classes_tag(test_task, counts, classes, passage);
    g_autofree uint32_t *tags = download_uints(device_tags, batch->token_count);
    g_autofree uint32_t *ids = batch_word_ids(batch, counts);

    uint32_t checked = 0;
    const uint32_t *start = batch->sentence_starts;
    for (uint32_t token = 0; token < batch->token_count; token++) {
        start += token == start[1];
        bool is_first = token == start[0], is_last = token + 1 == start[1];
        if (ids[token] != NO_ID || !complete) {
            cr_assert_eq(tags[token],
                         ids[token] == NO_ID ? NO_ID : classes->word_classes[ids[token]]);
        } else if ((is_first || ids[token - 1] != NO_ID) && (is_last || ids[token + 1] != NO_ID)) {
            assert_best_guess(&fixture.words, numbers, &batch->forms[batch->tokens[token]],
                              is_first ? class_count : tags[token - 1],
                              is_last ? class_count : tags[token + 1], tags[token]);
            checked++;
        } else {
            cr_assert_lt(tags[token], class_count);
        }
    }
    return checked;
}

Test(class_tag, an_unseen_word_takes_the_class_that_fits_best)
{
    cr_assert_geq(check_tags(3, true), test_size(50, 1));
    cr_assert_geq(check_tags(test_size(37, 17), true), test_size(50, 1));
}

Test(class_tag, a_partial_map_gives_unseen_words_no_class)
{
    check_tags(5, false);
}

Test(class_tag, an_edit_changes_the_tags_of_its_word_alone)
{
    g_auto(ClassFixture) fixture = class_fixture_new(3, false);
    const Counts *counts = fixture.model->counts;
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    g_autoptr(Classes) classes = classes_of_fixture(&fixture, numbers, true);
    g_autofree char *text = spelled_text(test_size(200, 6), 140);
    g_autoptr(Batch) batch = batch_of_lines(text);
    g_autofree uint32_t *ids = batch_word_ids(batch, counts);
    uint32_t moved = NO_ID;
    for (uint32_t token = 0; token < batch->token_count; token++)
        moved = MIN(moved, ids[token]);
    g_autofree uint32_t *map = g_memdup2(classes->word_classes, classes->word_count * sizeof *map);
    map[moved] = 3;
    ClassChange change = {4, (const char *[]){"A", "B", "C", "D"}, (uint32_t[]){0, 1, 2, 0}, map};
    g_autoptr(Classes) edited = classes_edited(test_task, classes, &change);

    g_autoptr(Passage) passage =
        passage_from_batch(test_task, counts, batch, 0, batch->sentence_count);
    g_autoptr(Buffer) device_before = classes_tag(test_task, counts, classes, passage);
    g_autoptr(Buffer) device_after = classes_tag(test_task, counts, edited, passage);
    g_autofree uint32_t *before = download_uints(device_before, batch->token_count);
    g_autofree uint32_t *after = download_uints(device_after, batch->token_count);
    for (uint32_t token = 0; token < batch->token_count; token++)
        cr_assert_eq(after[token], ids[token] == moved ? 3 : before[token]);
}
