/* The corpus is read twice: to count every fact in a hash table, and then to find the example of
 * each. Only the common facts are kept, on the host. */
#include "daemon/learn/explore/rules.h"

#include "daemon/learn/derived.h"

/* With `examples` NULL it counts, and else finds those. */
static void survey(Task *task, Model *model, PairTable *table, Buffer *examples)
{
    const Corpus *corpus = model->counts->corpus;
    const Buffer *classes = model_corpus_classes(task, model);
    const Buffer *trees = model_corpus_trees(task, model);
    uint32_t tokens = corpus->token_count, step = task_items_a_step(task) / FACTS_A_TOKEN;
    for (uint32_t first = 0, count = 0; first < tokens && task_step(task, "rules", first, tokens);
         first += count) {
        count = MIN(step, tokens - first);
        if (!examples)
            pair_table_reserve(task, table, (uint64_t)count * FACTS_A_TOKEN);
        launch(task, "explore/rules.survey", count, corpus->marks, classes, trees, corpus->starts,
               corpus->sentence_count, first, first + count - 1, table->slots, table->capacity,
               table->tally, examples);
        pair_table_settle(task, table);
    }
}

/* Returns how many rules there are. `rules` may be NULL. */
static uint32_t collect(Task *task, const PairTable *table, const Buffer *examples, Buffer *rules)
{
    g_autoptr(Buffer) count = buffer_zeroed(task, sizeof(uint32_t));
    launch(task, "explore/rules.collect", table->capacity, table->slots, table->capacity, examples,
           (uint32_t)RAREST_RULE, count, rules);
    return buffer_uint(task, count, 0);
}

static int in_rule_order(const void *a, const void *b)
{
    const Rule *one = a, *other = b;
    if (one->fact >> FACT_DETAIL_BITS == other->fact >> FACT_DETAIL_BITS &&
        one->count != other->count)
        return one->count > other->count ? -1 : 1;
    return (one->fact > other->fact) - (one->fact < other->fact);
}

static void *find_rules(Task *task, Model *model)
{
    PairTable table = {0};
    pair_table_reserve(task, &table, 0);
    survey(task, model, &table, NULL);
    g_autoptr(Buffer) examples = buffer_new(task, table.capacity * sizeof(uint64_t));
    buffer_fill(task, examples, 0, table.capacity * sizeof(uint64_t), UINT32_MAX);
    survey(task, model, &table, examples);

    uint32_t count = collect(task, &table, examples, NULL);
    g_autoptr(Buffer) found = buffer_new(task, count * sizeof(Rule));
    collect(task, &table, examples, found);
    pair_table_clear(&table);
    g_autoptr(GArray) rules = g_array_set_size(g_array_new(FALSE, FALSE, sizeof(Rule)), count);
    buffer_read(task, found, 0, count * sizeof(Rule), rules->data);
    g_array_sort(rules, in_rule_order);
    return task_ok(task) ? g_steal_pointer(&rules) : NULL;
}

const GArray *model_rules(Task *task, Model *model)
{
    static const DerivedKind kind = {.is_alike = grammar_analyses_alike,
                                     .make = find_rules,
                                     .free = (GDestroyNotify)g_array_unref};
    if (model_needs_classes(task, model) &&
        model->grammar->classes->class_count > MOST_RULE_CLASSES)
        task_fail(task, ERROR_BAD_INPUT, "rules are found for at most %u classes",
                  MOST_RULE_CLASSES);
    return model_derive(task, model, &kind);
}
