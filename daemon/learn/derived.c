/* What follows from a model's counts and grammar, computed when first asked for. */
#include "daemon/learn/scorer.h"
#include "daemon/learn/shards/merged_sections.h"
#include "daemon/learn/substitution.h"

const Classes *model_classes(Task *task, Model *model)
{
    if (!model->grammar->classes)
        task_fail(task, ERROR_NOT_READY, "this model has no classes yet: run `learn` first");
    if (!task_ok(task))
        return NULL;
    const Classes *classes = model_cached(model, "classes");
    return classes ? classes
                   : model_cache(model, "classes", CACHE_OF_GRAMMAR,
                                 classes_extend(task, model->counts, model->grammar->classes),
                                 (GDestroyNotify)classes_unref);
}

const Scorer *model_scorer(Task *task, Model *model)
{
    if (!task_ok(task))
        return NULL;
    const Scorer *scorer = model_cached(model, "scorer");
    return scorer ? scorer
                  : model_cache(model, "scorer", CACHE_OF_LINKER,
                                scorer_new(task, model->counts, &model->grammar->linker),
                                (GDestroyNotify)scorer_free);
}

static SectionPool *count_sections(Task *task, Model *model)
{
    bool has_shards = model_has_section_shards(model);
    g_autoptr(SectionCounter) counter = section_counter_new(task);
    scorer_count_sections(task, model_scorer(task, model), counter, !has_shards);
    if (has_shards)
        count_section_shards(task, model, counter);
    return section_counter_finish(task, counter);
}

const SectionPool *model_sections(Task *task, Model *model)
{
    if (!task_ok(task))
        return NULL;
    const SectionPool *sections = model_cached(model, SECTIONS_CACHE);
    return sections ? sections
                    : model_cache(model, SECTIONS_CACHE, CACHE_OF_LINKER,
                                  count_sections(task, model), (GDestroyNotify)section_pool_free);
}

const PairPool *model_class_pairs(Task *task, Model *model)
{
    const Classes *classes = model_classes(task, model);
    if (!classes)
        return NULL;
    const PairPool *pairs = model_cached(model, "class pairs");
    return pairs ? pairs
                 : model_cache(model, "class pairs", CACHE_OF_GRAMMAR,
                               substitute_pairs(task, model->counts, classes),
                               (GDestroyNotify)pair_pool_free);
}

const SectionPool *model_class_sections(Task *task, Model *model)
{
    const Classes *classes = model_classes(task, model);
    if (!classes)
        return NULL;
    const SectionPool *sections = model_cached(model, CLASS_SECTIONS_CACHE);
    return sections ? sections
                    : model_cache(model, CLASS_SECTIONS_CACHE, CACHE_OF_GRAMMAR,
                                  substitute_sections(task, model_sections(task, model), classes),
                                  (GDestroyNotify)section_pool_free);
}
