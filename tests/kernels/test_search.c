#include "daemon/learn/explore/search.h"
#include "tests/reference/counting.h"
#include "tests/reference/search.h"
#include "tests/support/random_corpus.h"

DEVICE_SUITE(search);

static const char *const class_names[] = {"A", "B", "C"};

static const struct {
    const char *text;
    ReferenceItem items[6];
} patterns[] = {
    {"w1* {0,3} [A]{1,2} W0",
     {{"w1*", NULL, 1, 1}, {"*", NULL, 0, 3}, {"*", "A", 1, 2}, {"w0", NULL, 1, 1}}},
    {"*", {{"*", NULL, 1, 1}}},
    {"w0|w2 w?[B]{0,2} w1{0,1} C",
     {{"w[02]", NULL, 1, 1}, {"w?", "B", 0, 2}, {"w1", NULL, 0, 1}, {"*", "C", 1, 1}}},
    {"... *1 {0,62} w3 ...", {{"*1", NULL, 1, 1}, {"*", NULL, 0, 62}, {"w3", NULL, 1, 1}}},
};

typedef struct {
    Batch *batch;
    Model *model;
    const char **words, **classes; /* one a token */
} Text;

static Text text_new(void)
{
    Text text = {.batch = random_batch(test_size(300, 5), 1, test_size(80, 12), test_size(30, 12))};
    text.model = model_of_batch(text.batch);
    const Vocabulary *vocabulary = text.model->counts->vocabulary;
    g_autofree uint32_t *map = g_new(uint32_t, vocabulary->word_count);
    for (uint32_t word = 0; word < vocabulary->word_count; word++)
        map[word] = word % 3;
    g_autoptr(Classes) classes =
        classes_from_map(test_task, text.model->counts, map, 3, class_names, false);
    Grammar *grammar = grammar_new();
    grammar_set_classes(grammar, classes);
    model_publish(text.model, grammar);

    g_autofree uint32_t *ids = batch_word_ids(text.batch, text.model->counts);
    text.words = g_new0(const char *, text.batch->token_count);
    text.classes = g_new0(const char *, text.batch->token_count);
    for (uint32_t token = 0; token < text.batch->token_count; token++) {
        text.words[token] = vocabulary->words[ids[token]].spelling;
        text.classes[token] = class_names[map[ids[token]]];
    }
    return text;
}

static void text_clear(Text *text)
{
    model_free(text->model);
    batch_free(text->batch);
    g_free(text->words);
    g_free(text->classes);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Text, text_clear)

/* Lines that sort as the hits should: three words of context, and then "\t TOKEN LENGTH". */
static GPtrArray *slow_hits(const Text *text, const ReferenceItem *items, uint32_t order)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    for (const uint32_t *start = text->batch->sentence_starts; *start < text->batch->token_count;
         start++) {
        for (int token = (int)start[0], end = (int)start[1]; token < end; token++) {
            int length =
                reference_match(items, text->words + token, text->classes + token, end - token);
            if (length < 0)
                continue;
            GString *line = g_string_new(NULL);
            for (int i = 0; i < 3 && order != ORDER_TEXT; i++) {
                int at = order == ORDER_LEFT ? token - 1 - i
                                             : token + i + (order == ORDER_RIGHT ? length : 0);
                if (at >= (int)start[0] && at < end)
                    g_string_append_printf(line, "%s ", text->words[at]);
            }
            g_string_append_printf(line, "\t%09d %d", token, length);
            g_ptr_array_add(lines, g_string_free(line, FALSE));
        }
    }
    return lines;
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static char *hit_line(Hit hit)
{
    return g_strdup_printf("\t%09u %u", hit.token, hit.length);
}

Test(search, pages_are_those_of_a_full_sort_of_all_matches)
{
    g_auto(Text) text = text_new();
    for (uint32_t variant = 0; variant < test_size(16, 2); variant++) {
        g_autoptr(Pattern) pattern =
            pattern_compile(test_task, text.model, patterns[variant % 4].text);
        SearchQuery query = {pattern, .order = (variant + variant / 4) % 4, .offset = variant % 3,
                             .limit = variant % 5 ? 7 : 100000,
                             .tokens_a_step = test_size(2000, 20)};
        assert_task_ok();
        g_auto(SearchResult) found = search_hits(test_task, text.model, &query);
        assert_task_ok();
        g_autoptr(GPtrArray) lines = slow_hits(&text, patterns[variant % 4].items, query.order);
        g_ptr_array_sort(lines, by_text);
        cr_assert_geq(lines->len, test_size(10, 0));
        cr_assert_eq(found.hit_count, lines->len);
        cr_assert_eq(found.page->len, MIN(query.limit, lines->len - query.offset));
        for (guint i = 0; i < found.page->len; i++) {
            g_autofree char *line = hit_line(g_array_index(found.page, Hit, i));
            cr_assert_str_eq(line, strchr(lines->pdata[query.offset + i], '\t'));
        }
    }
}

Test(search, a_sample_is_the_start_of_the_shuffle_whatever_the_steps)
{
    g_auto(Text) text = text_new();
    g_autoptr(Pattern) pattern = pattern_compile(test_task, text.model, "*");
    SearchQuery query = {pattern, ORDER_RANDOM, .seed = 5, .limit = 4, .tokens_a_step = 1 << 20};
    g_auto(SearchResult) shuffled = search_hits(test_task, text.model, &query);
    query =
        (SearchQuery){pattern, ORDER_TEXT, 4, 5, .limit = 9, .tokens_a_step = test_size(999, 20)};
    g_auto(SearchResult) sample = search_hits(test_task, text.model, &query);
    assert_task_ok();
    cr_assert_eq(sample.row_count, 4);
    cr_assert_eq(sample.hit_count, text.batch->token_count);
    for (guint i = 0; i < 4; i++) {
        Hit hit = g_array_index(shuffled.page, Hit, i);
        uint32_t earlier = 0;
        for (guint other = 0; other < 4; other++)
            earlier += g_array_index(shuffled.page, Hit, other).token < hit.token;
        cr_assert_eq(g_array_index(sample.page, Hit, earlier).token, hit.token);
    }
}

Test(search, phrases_are_counted_as_a_tally_of_the_matches)
{
    g_auto(Text) text = text_new();
    g_autoptr(Pattern) pattern = pattern_compile(test_task, text.model, "* *");
    SearchQuery query = {pattern, .limit = 100000, .tokens_a_step = test_size(2000, 20)};
    g_auto(SearchResult) found = search_phrases(test_task, text.model, &query);
    assert_task_ok();
    g_autoptr(GHashTable) tally = tally_new();
    for (const uint32_t *start = text.batch->sentence_starts; *start < text.batch->token_count;
         start++)
        for (uint32_t token = start[0]; token + 1 < start[1]; token++) {
            g_autofree char *phrase =
                g_strdup_printf("%s %s", text.words[token], text.words[token + 1]);
            tally_add(tally, phrase, 1);
        }
    cr_assert_eq(found.hit_count, tally_total(tally));
    cr_assert_eq(found.page->len, g_hash_table_size(tally));
    for (guint i = 0; i < found.page->len; i++) {
        const Hit *hit = &g_array_index(found.page, Hit, i);
        g_autofree char *phrase =
            g_strdup_printf("%s %s", text.words[hit->token], text.words[hit->token + 1]);
        cr_assert_eq(hit->length, 2);
        cr_assert_eq(hit->count, tally_of(tally, phrase));
        cr_assert(i == 0 || hit[-1].count >= hit->count);
    }
}
