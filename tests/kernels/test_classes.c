/* Induction as a whole, and the stored form of classes. */
#include "daemon/learn/classes/relatives.h"
#include "daemon/learn/classes/spelling.h"
#include "daemon/learn/classes/tagger.h"
#include "tests/support/class_fixture.h"

DEVICE_SUITE(classes);

static Model *model_of_text(const char *text)
{
    g_autoptr(Batch) batch = batch_of_lines(text);
    return model_of_batch(batch);
}

/* Each word with its class and that class's path, commonest first. */
static char *induced_on(Device *device, const char *text, uint32_t class_count)
{
    Device *usual = test_task->device;
    test_task->device = device;
    g_autoptr(Model) model = model_of_text(text);
    g_autoptr(Classes) classes =
        classes_learn(test_task, model->counts, &(ClassRequest){.class_count = class_count});
    const Ranking *ranking = counts_ranking(test_task, model->counts);
    assert_task_ok();
    cr_assert(classes->class_count <= class_count && classes->class_count > class_count / 2);
    GString *lines = g_string_new(NULL);
    for (const uint32_t *word = ranking->words; word < ranking->words + classes->word_count;
         word++) {
        g_autofree char *path = classes_path(classes, classes->word_classes[*word]);
        g_string_append_printf(lines, "%s %u %s\n",
                               model->counts->vocabulary->words[*word].spelling,
                               classes->word_classes[*word], path);
    }
    test_task->device = usual;
    return g_string_free(lines, FALSE);
}

Test(classes, neither_the_device_nor_the_order_of_the_text_matters)
{
    if (test_size(0, 1))
        cr_skip_test("the kernels have tests of their own, which are small enough");
    g_autofree char *forwards = spelled_text(5000, 140);
    g_auto(GStrv) lines = g_strsplit(forwards, "\n", -1);
    g_autoptr(GString) backwards = g_string_new(NULL);
    for (guint left = g_strv_length(lines); left > 0; left--)
        g_string_append_printf(backwards, "%s\n", lines[left - 1]);
    Error error = {0};
    g_autoptr(Device) cpu =
        device_info(test_task->device)->is_gpu ? device_open("cpu", 0, &error) : NULL;

    g_autofree char *first = induced_on(test_task->device, forwards, 30);
    g_autofree char *second = induced_on(cpu ? cpu : test_task->device, backwards->str, 30);
    cr_assert(g_str_equal(first, second));
}

Test(classes, a_words_relatives_share_its_stem_or_are_parts_of_it)
{
    g_autoptr(Model) model =
        model_of_text("walked walked walks walk life boat lifeboat ox oxen été étés\n");
    const Vocabulary *vocabulary = model->counts->vocabulary;
    const Ranking *ranking = counts_ranking(test_task, model->counts);
    g_autofree uint32_t *alphabet = vocabulary_alphabet(test_task, vocabulary);
    assert_task_ok();
    g_autofree uint32_t *relatives = find_relatives(vocabulary, ranking, alphabet);
    const char *const cases[][1 + RELATIVE_COUNT] = {{"walks", "walked", "walk", "", "walk"},
                                                     {"lifeboat", "", "", "boat", "life"},
                                                     {"oxen", "", "", "", ""},
                                                     {"étés", "été", "", "", "été"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        size_t rank = ranking->ranks[vocabulary_find(vocabulary, cases[i][0])];
        for (size_t kind = 0; kind < RELATIVE_COUNT; kind++) {
            uint32_t found = relatives[rank * RELATIVE_COUNT + kind];
            cr_expect_str_eq(found == NO_ID ? ""
                                            : vocabulary->words[ranking->words[found]].spelling,
                             cases[i][1 + kind], "%s, relative %zu", cases[i][0], kind);
        }
    }
    cr_expect_eq(spelling_endings_key("walks", "walked"), spelling_endings_key("bids", "bided"));
    cr_expect_neq(spelling_endings_key("walks", "walked"), spelling_endings_key("walked", "walks"));
}

Test(classes, the_last_of_three_syllables_is_a_feature)
{
    const char *const spellings[] = {"사회를", "가치를", "사회가", "나를", "walks"};
    uint64_t keys[G_N_ELEMENTS(spellings)][FEATURE_RELATIVE];
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++)
        spelling_keys(spellings[i], SHAPE_LOWER_CASE, 1, keys[i]);
    cr_expect_eq(keys[0][FEATURE_SYLLABLE], keys[1][FEATURE_SYLLABLE]);
    cr_expect_neq(keys[0][FEATURE_SYLLABLE], keys[2][FEATURE_SYLLABLE]);
    cr_expect(!keys[3][FEATURE_SYLLABLE] && !keys[4][FEATURE_SYLLABLE]);
}

static GBytes *packed(const Classes *classes)
{
    g_autoptr(Packer) packer = packer_new();
    classes_pack(classes, packer);
    return packer_finish(packer);
}

/* Returns the error's code, having checked that classes which unpack are the ones packed. The
 * field `changed`, unless that is NULL, is stored as the number `value`. */
static ErrorCode unpack_again(const Model *model, const Classes *classes, const char *changed,
                              uint64_t value)
{
    g_autoptr(GBytes) bytes = packed(classes);
    g_autoptr(Message) message = message_decode(bytes, 1000, &test_task->error);
    const Value *map = message_root(message);
    if (changed)
        *(Value *)value_field(map, changed) =
            (Value){.type = MSGPACK_OBJECT_POSITIVE_INTEGER, .via.u64 = value};
    g_autoptr(Classes) copy = classes_unpack(test_task, model->counts, map);
    ErrorCode code = test_task->error.code;
    test_task->error = (Error){0};
    cr_assert_eq(copy != NULL, code == ERROR_NONE);
    if (copy) {
        g_autofree uint32_t *uploaded = download_uints(copy->device_word_classes, copy->word_count);
        g_autoptr(GBytes) again = packed(copy);
        cr_assert(g_bytes_equal(bytes, again));
        cr_assert_arr_eq(uploaded, classes->word_classes, copy->word_count * sizeof *uploaded);
    }
    return code;
}

static const char FIVE_WORDS[] = "the cat sat\na dog sat\n";

Test(classes, the_stored_form_is_read_back)
{
    g_autoptr(Model) model = model_of_text(FIVE_WORDS);
    const uint32_t map[] = {0, 1, 2, 0, NO_ID}, together[5] = {0};
    const char *const names[] = {"article", "noun", "v\"erb"};
    for (int complete = 0; complete < 2; complete++) {
        g_autoptr(Classes) three =
            classes_from_map(test_task, model->counts, map, 3, names, complete);
        g_autoptr(Classes) one =
            classes_from_map(test_task, model->counts, together, 1, NULL, complete);
        assert_task_ok();
        cr_expect_eq(three->word_classes[4], complete ? 1 : NO_ID);
        cr_expect_eq(unpack_again(model, three, NULL, 0), ERROR_NONE);
        cr_expect_eq(unpack_again(model, one, NULL, 0), ERROR_NONE);
    }
}

Test(classes, a_damaged_stored_form_is_refused)
{
    g_autoptr(Model) model = model_of_text(FIVE_WORDS);
    const uint32_t map[] = {0, 1, 2, 0, 1};
    g_autoptr(Classes) classes = classes_from_map(test_task, model->counts, map, 3, NULL, true);
    assert_task_ok();
    const char *const fields[] = {"format", "words", "names", "map", "merges", "contexts", "cases"};
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        cr_expect_eq(unpack_again(model, classes, fields[i], 0), ERROR_STORE, "%s", fields[i]);
    cr_expect_eq(unpack_again(model, classes, "format", 2), ERROR_VERSION);
    cr_expect_eq(unpack_again(model, classes, "words", 4), ERROR_STORE);
    cr_expect_eq(unpack_again(model, classes, "words", 6), ERROR_STORE);

    const uint32_t bad_classes[] = {3, NO_ID};
    for (size_t i = 0; i < G_N_ELEMENTS(bad_classes); i++) {
        classes->word_classes[4] = bad_classes[i];
        cr_expect_eq(unpack_again(model, classes, NULL, 0), ERROR_STORE);
    }
    classes->word_classes[4] = 1;
    const Merge bad_trees[][2] = {
        {{0, 1}, {0, 3}}, {{0, 1}, {1, 2}}, {{0, 1}, {0, 1}}, {{1, 0}, {1, 2}}};
    for (size_t i = 0; i < G_N_ELEMENTS(bad_trees); i++) {
        memcpy(classes->tagger->merges, bad_trees[i], sizeof bad_trees[i]);
        cr_expect_eq(unpack_again(model, classes, NULL, 0), ERROR_STORE, "tree %zu", i);
    }
}
