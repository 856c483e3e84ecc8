#include "daemon/learn/counts/origins.h"
#include "daemon/learn/explore/rules.h"
#include "daemon/learn/explore/sketch.h"
#include "tests/reference/counting.h"
#include "tests/reference/trees.h"
#include "tests/support/class_fixture.h"

DEVICE_SUITE(rules);

enum { CLASSES = 4 };

/* A model with classes, and the reference's tree of each sentence, from the parser's links. */
typedef struct {
    Model *model;
    uint32_t sentence_count;
    ReferenceTree *trees;
    uint32_t *words, *classes;
    bool *is_punctuation;
    int *heads;
} Forest;

static Model *classed_model(void)
{
    g_autofree char *text = spelled_text(test_size(600, 3), test_size(20, 3));
    g_autoptr(Batch) batch = batch_of_lines(text);
    Model *model = model_of_batch(batch);
    g_autofree uint32_t *map = g_new(uint32_t, model->counts->vocabulary->word_count);
    for (uint32_t word = 0; word < model->counts->vocabulary->word_count; word++)
        map[word] = word % CLASSES;
    g_autoptr(Classes) classes =
        classes_from_map(test_task, model->counts, map, CLASSES, NULL, false);
    Grammar *grammar = grammar_new();
    grammar_set_classes(grammar, classes);
    model_publish(model, grammar);
    return model;
}

static Forest forest_new(void)
{
    Model *model = classed_model();
    uint32_t sentences = model->counts->corpus->sentence_count;
    g_autoptr(Passage) passage = passage_from_corpus(test_task, model->counts, 0, sentences);
    g_autoptr(Parses) parses = model_parse(test_task, model, passage, PARSER_PLANAR);
    g_autoptr(Buffer) tags = model_tag(test_task, model, passage);
    assert_task_ok();
    uint32_t tokens = passage->token_count;
    Forest forest = {model,
                     sentences,
                     g_new(ReferenceTree, sentences),
                     download_uints(passage->words, tokens),
                     download_uints(tags, tokens),
                     g_new(bool, tokens),
                     g_new(int, tokens)};
    g_autofree uint8_t *marks = buffer_download(test_task, passage->marks, tokens);
    for (uint32_t token = 0; token < tokens; token++)
        forest.is_punctuation[token] = marks[token] & MARK_PUNCTUATION;
    g_autofree uint32_t *links = download_uints(parses->links, parses->link_count);
    g_autofree uint32_t *roots = download_uints(parses->roots, sentences);
    for (uint32_t i = 0; i < sentences; i++) {
        uint32_t start = passage->host_starts[i];
        forest.trees[i] = (ReferenceTree){passage_length(passage, i), forest.words + start,
                                          forest.classes + start, forest.is_punctuation + start,
                                          forest.heads + start};
        reference_orient(&forest.trees[i], links + parses->host_link_starts[i], roots[i]);
    }
    return forest;
}

static void forest_clear(Forest *forest)
{
    model_free(forest->model);
    g_free(forest->trees);
    g_free(forest->words);
    g_free(forest->classes);
    g_free(forest->is_punctuation);
    g_free(forest->heads);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Forest, forest_clear)

/* The rule in the reference's words, which its example must bear out. The caller frees it. */
static char *shown_fact(const Forest *forest, const Rule *rule)
{
    static const char *const kinds[FACT_KINDS] = {
        "token", "takes left", "takes right", "head left", "head right", "root", "frame"};
    uint32_t kind = FACT_KIND(rule->fact);
    TokenPlace at = corpus_locate(forest->model->counts->corpus, rule->example);
    const ReferenceTree *tree = &forest->trees[at.sentence];
    bool is_taken = kind == FACT_TAKES_LEFT || kind == FACT_TAKES_RIGHT;
    g_auto(GStrv) facts =
        reference_facts(tree, is_taken ? (uint32_t)tree->heads[at.place] : at.place);
    g_autoptr(GString) start = g_string_new(NULL);
    g_string_printf(start, "%u %s", FACT_CLASS(rule->fact), kinds[kind]);
    if (strchr(kinds[kind], ' '))
        g_string_append_printf(start, " %u", DETAIL_CLASS(rule->fact));
    for (char **fact = facts; *fact; fact++)
        if (g_str_has_prefix(*fact, start->str))
            return g_strdup(*fact);
    cr_assert_fail("token %u does not show %s", rule->example, start->str);
    return NULL;
}

Test(rules, the_common_facts_are_counted_and_their_examples_show_them)
{
    g_auto(Forest) forest = forest_new();
    g_autoptr(GHashTable) tally = tally_new();
    for (const ReferenceTree *tree = forest.trees; tree < forest.trees + forest.sentence_count;
         tree++) {
        for (uint32_t place = 0; place < tree->length; place++) {
            g_auto(GStrv) facts = reference_facts(tree, place);
            for (char **fact = facts; *fact; fact++)
                tally_add(tally, *fact, 1);
        }
    }
    guint common = 0;
    g_autoptr(GList) facts = g_hash_table_get_keys(tally);
    for (const GList *fact = facts; fact; fact = fact->next) {
        g_autofree char *tokens = g_strdup_printf("%.1s token", (char *)fact->data);
        common += tally_of(tally, fact->data) * RAREST_RULE >= tally_of(tally, tokens);
    }
    const GArray *rules = model_rules(test_task, forest.model);
    assert_task_ok();
    cr_assert_eq(rules->len, common);
    for (guint i = 0; i < rules->len; i++) {
        const Rule *rule = &g_array_index(rules, Rule, i);
        g_autofree char *fact = shown_fact(&forest, rule);
        cr_assert_eq(rule->count, tally_of(tally, fact), "%s", fact);
    }
}

Test(rules, a_sketch_has_every_link_of_its_word)
{
    g_auto(Forest) forest = forest_new();
    g_autoptr(GHashTable) tally = tally_new();
    for (uint32_t i = 0; i < forest.sentence_count; i++)
        reference_count_collocates(tally, &forest.trees[i], forest.words[0]);
    g_autoptr(GArray) rows = sketch_word(test_task, forest.model, forest.words[0], false);
    assert_task_ok();
    cr_assert_eq(rows->len, g_hash_table_size(tally));
    for (guint i = 0; i < rows->len; i++) {
        const Collocate *row = &g_array_index(rows, Collocate, i);
        g_autofree char *key = g_strdup_printf(
            "%s %s %u %u", GROUP_IS_HEAD(row->group) ? "head" : "dependent",
            GROUP_IS_RIGHT(row->group) ? "right" : "left", GROUP_LABEL(row->group), row->word);
        cr_assert_eq(row->count, tally_of(tally, key), "%s", key);
    }
}
