/* A model's grammar applied to text: the classes of its tokens, and the links of its sentences. */
#include "daemon/learn/derived.h"
#include "daemon/learn/substitution.h"

bool model_needs_classes(Task *task, const Model *model)
{
    if (!model->grammar->classes)
        task_fail(task, ERROR_NOT_READY, "this model has no classes yet: run `learn` first");
    return task_ok(task);
}

bool model_needs_corpus(Task *task, const Model *model, const char *what)
{
    if (model->counts->is_words_alone)
        task_fail(task, ERROR_NOT_READY,
                  "`%s` needs the corpus, and a grammar file has only the words and the grammar: "
                  "use the model that it was exported from",
                  what);
    return task_ok(task);
}

static void *project_pairs(Task *task, Model *model)
{
    return substitute_pairs(task, model->counts, model_classes(task, model));
}

const PairPool *model_class_pairs(Task *task, Model *model)
{
    static const DerivedKind kind = {.is_alike = grammar_tags_alike,
                                     .make = project_pairs,
                                     .free = (GDestroyNotify)pair_pool_free};
    return model_derive(task, model, &kind);
}

/* A word that came after the grammar is tagged as an unseen one is. */
Buffer *model_tag(Task *task, Model *model, const Passage *passage)
{
    if (!model_needs_classes(task, model))
        return NULL;
    const Classes *classes = model->grammar->classes;
    g_autoptr(Passage) earlier =
        model_has_late_words(model)
            ? passage_as_of(task, model->counts, passage, classes->word_count)
            : NULL;
    g_autoptr(Buffer) tags = classes_tag(task, model->counts, classes, earlier ? earlier : passage);
    senses_tag(task, grammar_senses(model->grammar), model->counts, passage, tags);
    return task_ok(task) ? g_steal_pointer(&tags) : NULL;
}

static void *share_class_pairs(Task *task, Model *model)
{
    const PairPool *pairs = model_class_pairs(task, model);
    return pairs ? pair_pool_share(pairs) : NULL;
}

/* Projecting is a pass over all the pairs, so parsing makes do with class pairs that lack the last
 * 1% of the text. Their classes' symbols follow the words that there were then. */
static void score_by_class_mi(Task *task, Model *model, const Buffer *tags, Chart *chart)
{
    static const DerivedKind kind = {.is_alike = grammar_tags_alike,
                                     .make = share_class_pairs,
                                     .free = (GDestroyNotify)pair_pool_free,
                                     .is_current = model_grew_little};
    const PairPool *pairs = model_derive(task, model, &kind);
    if (!pairs)
        return;
    uint32_t word_count = pairs->symbol_count - model->grammar->classes->class_count;
    g_autoptr(Buffer) symbols = substitute_tokens(task, chart->passage, tags, word_count);
    chart_score_by_mi(task, chart, pairs, symbols, model->grammar->linker.distance_weight);
}

static void score_by_classes(Task *task, Model *model, Buffer *known_tags, Chart *chart)
{
    const Linker *linker = &model->grammar->linker;
    g_autoptr(Buffer) tags =
        known_tags ? buffer_ref(known_tags) : model_tag(task, model, chart->passage);
    if (linker->model)
        link_model_score(task, linker->model, model->counts, linker->classes, tags, chart);
    else
        score_by_class_mi(task, model, tags, chart);
}

/* After a `substitute`, the linker still reads the classes that it was made for. */
static Model *with_linker_classes(const Model *model)
{
    const Linker *linker = &model->grammar->linker;
    g_autoptr(Grammar) grammar = grammar_copy(model->grammar);
    grammar_set_classes(grammar, linker->classes);
    return model_snapshot(model, grammar, !linker->model);
}

static void fill_chart(Task *task, Model *model, Buffer *tags, Chart *chart)
{
    const Linker *linker = &model->grammar->linker;
    if (!linker->classes) {
        chart_score_by_mi(task, chart, model->counts->pairs, chart->passage->words,
                          linker->distance_weight);
    } else if (linker->classes == model->grammar->classes) {
        score_by_classes(task, model, tags, chart);
    } else {
        g_autoptr(Model) older = with_linker_classes(model);
        score_by_classes(task, older, NULL, chart);
    }
}

Parses *model_parse_tagged(Task *task, Model *model, const Passage *passage, Buffer *tags,
                           Parser parser)
{
    g_autoptr(Chart) chart = task_ok(task) ? chart_new(task, passage) : NULL;
    if (!chart)
        return NULL;
    fill_chart(task, model, tags, chart);
    return task_ok(task) ? parse_chart(task, chart, parser) : NULL;
}

Parses *model_parse(Task *task, Model *model, const Passage *passage, Parser parser)
{
    return model_parse_tagged(task, model, passage, NULL, parser);
}
