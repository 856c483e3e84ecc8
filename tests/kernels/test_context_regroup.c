#include <string.h>

#include "daemon/learn/context/regroup.h"
#include "daemon/learn/counts/punctuation.h"
#include "tests/support/class_fixture.h"
#include "tests/support/context_fixture.h"

DEVICE_SUITE(context_regroup);

Test(context_regroup, it_joins_classes_that_were_parted_at_random)
{
    if (!test_size(1, 0))
        cr_skip_test("it runs only the kernels of the profiles");
    g_auto(ContextFixture) fixture = context_fixture_new(200);
    const Counts *counts = fixture.model->counts;
    const Word *words = counts->vocabulary->words;
    uint32_t count = counts->vocabulary->word_count, marks = 0;
    g_autofree uint32_t *map = g_new(uint32_t, count);
    for (uint32_t word = 0; word < count; word++)
        map[word] = punctuation_marks(words[word].spelling) ? marks++ % 2 : 2 + word % 4;
    cr_assert_gt(marks, 0);
    g_autoptr(Classes) fine =
        classes_from_map(test_task, counts, map, 7, NULL, true); /* 6 is empty */
    g_autofree uint32_t *merged =
        context_regroup(test_task, fixture.context, &fixture.text, fine, 2);
    assert_task_ok();
    for (uint32_t word = 0; word < count; word++)
        cr_assert_eq(merged[word], map[word] >= 2, "%s", words[word].spelling);
}

/* Each word's class is the place of its first letter among these. */
static Classes *classes_by_letter(const Counts *counts, const char *letters)
{
    const Vocabulary *vocabulary = counts->vocabulary;
    g_autofree uint32_t *map = g_new(uint32_t, vocabulary->word_count);
    for (uint32_t word = 0; word < vocabulary->word_count; word++)
        map[word] = strcspn(letters, (char[]){vocabulary->words[word].spelling[0], 0});
    return classes_from_map(test_task, counts, map, strlen(letters) + 1, NULL, true);
}

/* Five classes with as many tokens: `a` and `b` are one word each, and the others 26. Each has a
 * word of its own after it, but `c` and `e` share theirs. The network expects nothing. */
Test(context_regroup, like_neighbours_join_first_and_then_the_classes_of_rare_words)
{
    if (!test_size(1, 0))
        cr_skip_test("it runs only the kernels of the profiles");
    g_autoptr(GString) lines = g_string_new(NULL);
    for (int letter = 'a'; letter <= 'z'; letter++)
        g_string_append_printf(lines, "a w\nb x\nc%c y\nd%c z\ne%c y\n", letter, letter, letter);
    g_autoptr(Batch) batch = batch_of_lines(lines->str);
    g_autoptr(Model) model = model_of_batch(batch);
    const Counts *counts = model->counts;
    g_autoptr(Classes) groups = classes_by_letter(counts, "wxyz");
    g_autoptr(Classes) fine = classes_by_letter(counts, "abcde");
    g_autoptr(Passage) passage = passage_from_corpus(test_task, counts, 0, batch->sentence_count);
    g_autoptr(Buffer) tags = classes_tag(test_task, counts, groups, passage);
    TaggedText text = {counts, passage, groups, tags};
    Training training = {.shape = {2, 32, 32, 2, 32, 16}, .batch = 32};
    g_autoptr(ContextModel) context = context_train(test_task, &text, &training);
    assert_task_ok();
    memset(context->weights, 0, network_size(&context->network) * sizeof(Weight));
    network_clear(&context->network);
    network_upload(test_task, &context->network, context->weights);

    const char *const words[] = {"a", "b", "ca", "da", "ea"};
    const uint32_t expected[][G_N_ELEMENTS(words)] = {{0, 1, 2, 3, 2}, {0, 1, 2, 2, 2}};
    for (uint32_t merges = 1; merges <= G_N_ELEMENTS(expected); merges++) {
        g_autofree uint32_t *map =
            context_regroup(test_task, context, &text, fine, fine->class_count - merges);
        assert_task_ok();
        for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
            cr_expect_eq(map[vocabulary_find(counts->vocabulary, words[i])],
                         expected[merges - 1][i], "%s after %u", words[i], merges);
    }
}
