/* Training as a whole, on a small artificial language whose links are known. */
#include <string.h>

#include "daemon/learn/links/internal.h"
#include "tests/support/random_corpus.h"

DEVICE_SUITE(link_model);

/* A word's first letter is its class. */
static const char KINDS[] = "dpanv.";
enum { ARTICLE, PREPOSITION, ADJECTIVE, NOUN, VERB, STOP, KIND_COUNT, LONGEST = 16 };

typedef struct {
    int length;
    int kinds[LONGEST], numbers[LONGEST], heads[LONGEST]; /* the root's head is -1 */
} Sentence;

static void add_word(Sentence *sentence, int kind, int head)
{
    static const uint32_t sizes[] = {2, 3, 150, 900, 400};
    sentence->kinds[sentence->length] = kind;
    sentence->numbers[sentence->length] = (int)random_below(sizes[kind]);
    sentence->heads[sentence->length++] = head;
}

/* [preposition] [article] [adjective] noun. Returns the noun's place. */
static int add_phrase(Sentence *sentence, bool has_preposition, int head)
{
    bool has_article = random_below(4) > 0, has_adjective = random_below(3) == 0;
    int noun = sentence->length + has_preposition + has_article + has_adjective;
    if (has_preposition)
        add_word(sentence, PREPOSITION, noun);
    if (has_article)
        add_word(sentence, ARTICLE, noun);
    if (has_adjective)
        add_word(sentence, ADJECTIVE, noun);
    add_word(sentence, NOUN, head);
    return noun;
}

static Sentence mirror_of(const Sentence *sentence)
{
    Sentence mirror = *sentence;
    for (int i = 0, last = sentence->length - 1; i <= last; i++) {
        mirror.kinds[last - i] = sentence->kinds[i];
        mirror.numbers[last - i] = sentence->numbers[i];
        mirror.heads[last - i] = sentence->heads[i] < 0 ? -1 : last - sentence->heads[i];
    }
    return mirror;
}

/* Subject, verb, object and adjunct; or verb last, with the function words after their nouns. */
static Sentence random_sentence(bool is_verb_last)
{
    Sentence sentence = {0};
    int subject = is_verb_last ? -1 : add_phrase(&sentence, false, 0), verb = sentence.length;
    add_word(&sentence, VERB, -1);
    if (random_below(4) > 0)
        add_phrase(&sentence, is_verb_last, verb);
    if (is_verb_last || random_below(2))
        add_phrase(&sentence, true, verb);
    if (is_verb_last)
        return mirror_of(&sentence);
    sentence.heads[subject] = verb;
    return sentence;
}

static Sentence *random_sentences(uint32_t count, bool is_verb_last)
{
    Sentence *sentences = g_new(Sentence, count);
    for (uint32_t i = 0; i < count; i++)
        sentences[i] = random_sentence(is_verb_last);
    return sentences;
}

static char *text_of(const Sentence *sentences, uint32_t count, bool backwards)
{
    GString *text = g_string_new(NULL);
    for (uint32_t i = 0; i < count; i++) {
        const Sentence *sentence = &sentences[backwards ? count - 1 - i : i];
        for (int word = 0; word < sentence->length; word++)
            g_string_append_printf(text, "%c%d ", KINDS[sentence->kinds[word]],
                                   sentence->numbers[word]);
        g_string_append(text, ".\n");
    }
    return g_string_free(text, FALSE);
}

typedef struct {
    Model *model;
    Classes *classes;
    LinkModel *links;
} Learner;

static void learner_clear(Learner *learner)
{
    link_model_unref(learner->links);
    classes_unref(learner->classes);
    model_free(learner->model);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Learner, learner_clear)

static Learner learner_of(const char *text, bool content_heads)
{
    g_autoptr(Batch) batch = batch_of_lines(text);
    Learner learner = {.model = model_of_batch(batch)};
    const Counts *counts = learner.model->counts;
    g_autofree uint32_t *kinds = g_new(uint32_t, counts->vocabulary->word_count);
    for (uint32_t word = 0; word < counts->vocabulary->word_count; word++)
        kinds[word] = strchr(KINDS, counts->vocabulary->words[word].spelling[0]) - KINDS;
    learner.classes = classes_from_map(test_task, counts, kinds, KIND_COUNT, NULL, true);
    assert_task_ok();
    learner.links = link_model_train(test_task, counts, learner.classes, content_heads);
    assert_task_ok();
    return learner;
}

typedef struct {
    double links, roots; /* the shares found */
    bool stops_are_tied;
} Accuracy;

static Accuracy accuracy_on(const Learner *learner, const Sentence *sentences, uint32_t count)
{
    const Counts *counts = learner->model->counts;
    g_autofree char *text = text_of(sentences, count, false);
    g_autoptr(Batch) batch = batch_of_lines(text);
    g_autoptr(Passage) passage = passage_from_batch(test_task, counts, batch, 0, count);
    g_autoptr(Buffer) tags = classes_tag(test_task, counts, learner->classes, passage);
    g_autoptr(Chart) chart = chart_new(test_task, passage);
    link_model_score(test_task, learner->links, counts, learner->classes, tags, chart);
    g_autoptr(Parses) parses = parse_chart(test_task, chart, PARSER_PLANAR);
    assert_task_ok();
    g_autofree uint32_t *links =
        buffer_download(test_task, parses->links, parses->link_count * 4UL);
    g_autofree uint32_t *roots = buffer_download(test_task, parses->roots, count * 4UL);

    Accuracy accuracy = {.stops_are_tied = true};
    for (uint32_t i = 0; i < count; i++) {
        const Sentence *sentence = &sentences[i];
        accuracy.roots += (sentence->heads[roots[i]] < 0) / (double)count;
        for (uint32_t at = parses->host_link_starts[i]; at < parses->host_link_starts[i + 1];
             at++) {
            int left = (int)LINK_LEFT(links[at]), right = (int)LINK_RIGHT(links[at]);
            if (right == sentence->length)
                accuracy.stops_are_tied &= left == right - 1;
            else
                accuracy.links += sentence->heads[left] == right || sentence->heads[right] == left;
        }
    }
    accuracy.links /= parses->link_count - count;
    return accuracy;
}

/* In sentences: of about 20,000 words, and of enough for sure traits. */
enum { SMALL_TEXT = 3000, AMPLE_TEXT = 12000 };

static Accuracy learn_language(uint32_t training, bool is_verb_last, bool content_heads)
{
    if (test_size(0, 1))
        cr_skip_test("learning needs more text than the race checker can take");
    enum { HELD_OUT = 300 };
    g_autofree Sentence *sentences = random_sentences(training + HELD_OUT, is_verb_last);
    g_autofree char *text = text_of(sentences, training, false);
    g_auto(Learner) learner = learner_of(text, content_heads);
    return accuracy_on(&learner, sentences + training, HELD_OUT);
}

static void recover_both_word_orders(uint32_t training)
{
    for (int is_verb_last = 0; is_verb_last < 2; is_verb_last++) {
        Accuracy accuracy = learn_language(training, is_verb_last, true);
        cr_expect_gt(accuracy.links, 0.85, "order %d: links %f", is_verb_last, accuracy.links);
        cr_expect_gt(accuracy.roots, 0.85, "order %d: roots %f", is_verb_last, accuracy.roots);
        cr_expect(accuracy.stops_are_tied);
    }
}

Test(link_model, recovers_the_links_of_both_word_orders)
{
    recover_both_word_orders(SMALL_TEXT);
}

Test(link_model, recovers_them_from_an_ample_text_too)
{
    recover_both_word_orders(AMPLE_TEXT);
}

Test(link_model, without_the_bias_function_words_may_be_heads)
{
    Accuracy accuracy = learn_language(SMALL_TEXT, false, false);
    cr_expect_lt(accuracy.links, 0.8, "links %f", accuracy.links);
    cr_expect(accuracy.stops_are_tied);
}

static GBytes *packed(const LinkModel *links)
{
    g_autoptr(Packer) packer = packer_new();
    link_model_pack(links, packer);
    return packer_finish(packer);
}

Test(link_model, the_order_of_sentences_and_word_ids_do_not_matter)
{
    if (test_size(0, 1))
        cr_skip_test("the kernels have tests of their own, which are small enough");
    g_autofree Sentence *sentences = random_sentences(400, false);
    g_autofree char *forwards = text_of(sentences, 400, false);
    g_autofree char *backwards = text_of(sentences, 400, true);
    g_auto(Learner) first = learner_of(forwards, true);
    g_auto(Learner) second = learner_of(backwards, true);
    g_autoptr(GBytes) first_bytes = packed(first.links);
    g_autoptr(GBytes) second_bytes = packed(second.links);
    cr_assert(g_bytes_equal(first_bytes, second_bytes));
}

Test(link_model, the_smallest_texts_give_a_model_that_parses)
{
    if (test_size(0, 1))
        cr_skip_test("the kernels have tests of their own, which are small enough");
    const char *const texts[] = {".\n", "n1\n", "d1 n1 v1 .\n. .\n"};
    const Sentence pair = {2, {NOUN, VERB}, {5, 5}, {1, -1}};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_auto(Learner) learner = learner_of(texts[i], true);
        Accuracy accuracy = accuracy_on(&learner, &pair, 1);
        cr_expect(accuracy.links == 1 && accuracy.stops_are_tied, "text %zu", i);
    }
}

/* Returns the error's code, having checked that a model which unpacks is the one packed. */
static ErrorCode unpack_again(const LinkModel *links, uint32_t class_count)
{
    g_autoptr(GBytes) bytes = packed(links);
    g_autoptr(Message) message = message_decode(bytes, 100, &test_task->error);
    g_autoptr(LinkModel) copy =
        link_model_unpack(test_task, &(Classes){.class_count = class_count}, message_root(message));
    ErrorCode code = test_task->error.code;
    test_task->error = (Error){0};
    cr_assert_eq(copy != NULL, code == ERROR_NONE);
    if (copy) {
        size_t size = link_model_table_bytes(links);
        g_autofree int16_t *table = buffer_download(test_task, copy->device_table, size);
        g_autoptr(GBytes) again = packed(copy);
        cr_assert(g_bytes_equal(bytes, again));
        cr_assert_arr_eq(table, links->table, size);
    }
    return code;
}

Test(link_model, the_stored_form_is_read_back_or_refused)
{
    g_autoptr(LinkModel) links = link_model_new();
    links->tags = (TagSet){3, 2, 1, g_new0(uint32_t, 3), {0x123456789}, {ROLE_CONTENT}};
    links->table = g_malloc(link_model_table_bytes(links));
    for (uint32_t i = 0; i < TABLE_SIZE(3); i++)
        links->table[i] = (int16_t)random_below(30000);
    cr_expect_eq(unpack_again(links, 3), ERROR_NONE);
    cr_expect_eq(unpack_again(links, 4), ERROR_STORE);
    links->tags.groups[2] = 2;
    cr_expect_eq(unpack_again(links, 3), ERROR_STORE);
    links->tags.groups[2] = 1;
    links->tags.roles[1] = ROLE_TIES_LEFT;
    cr_expect_eq(unpack_again(links, 3), ERROR_STORE);
}
