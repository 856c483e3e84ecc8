/* A model's grammar applied to text: the classes of its tokens, and the links of its sentences. */
#include "daemon/learn/derived.h"
#include "daemon/learn/substitution.h"

static void *extend_classes(Task *task, Model *model)
{
    return classes_extend(task, model->counts, model->grammar->classes);
}

const Classes *model_classes(Task *task, Model *model)
{
    static const DerivedKind kind = {.is_alike = grammar_tags_alike,
                                     .make = extend_classes,
                                     .free = (GDestroyNotify)classes_unref};
    if (!model->grammar->classes)
        task_fail(task, ERROR_NOT_READY, "this model has no classes yet: run `learn` first");
    return model_derive(task, model, &kind);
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

Buffer *model_tag(Task *task, Model *model, const Passage *passage)
{
    const Classes *classes = model_classes(task, model);
    return classes ? classes_tag(task, model->counts, classes, passage) : NULL;
}

static void score_by_classes(Task *task, Model *model, const Linker *linker, Chart *chart)
{
    g_autoptr(Buffer) tags = model_tag(task, model, chart->passage);
    if (!tags)
        return;
    if (linker->model) {
        link_model_score(task, linker->model, model->counts, model_classes(task, model), tags,
                         chart);
        return;
    }
    g_autoptr(Buffer) symbols = substitute_tokens(task, chart->passage, tags);
    chart_score_by_mi(task, chart, model_class_pairs(task, model), symbols,
                      linker->distance_weight);
}

/* After a `substitute`, the linker still reads the classes that it was made for. */
static Model *with_linker_classes(const Model *model)
{
    const Linker *linker = &model->grammar->linker;
    g_autoptr(Grammar) grammar = grammar_copy(model->grammar);
    grammar_set_classes(grammar, linker->classes);
    return model_snapshot(model, grammar, !linker->model);
}

static void fill_chart(Task *task, Model *model, Chart *chart)
{
    const Linker *linker = &model->grammar->linker;
    if (!linker->classes) {
        chart_score_by_mi(task, chart, model->counts->pairs, chart->passage->words,
                          linker->distance_weight);
    } else if (linker->classes == model->grammar->classes) {
        score_by_classes(task, model, linker, chart);
    } else {
        g_autoptr(Model) older = with_linker_classes(model);
        score_by_classes(task, older, linker, chart);
    }
}

Parses *model_parse(Task *task, Model *model, const Passage *passage, Parser parser)
{
    g_autoptr(Chart) chart = task_ok(task) ? chart_new(task, passage) : NULL;
    if (!chart)
        return NULL;
    fill_chart(task, model, chart);
    return task_ok(task) ? parse_chart(task, chart, parser) : NULL;
}
