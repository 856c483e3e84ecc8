#include "daemon/learn/rounds.h"

#include <math.h>

#include "daemon/learn/scorer.h"
#include "daemon/learn/shards/merged_sections.h"
#include "daemon/learn/similar/cosine_classes.h"
#include "daemon/learn/substitution.h"

void outcome_free(Outcome *outcome)
{
    if (!outcome)
        return;
    grammar_free(outcome->grammar);
    section_pool_free(outcome->sections);
    section_pool_free(outcome->class_sections);
    g_free(outcome);
}

void outcome_keep_pools(Outcome *outcome, Model *model)
{
    /* The workers' sections are of the whole text, and a round's only of its sample. */
    if (model_has_section_shards(model))
        return;
    model_cache(model, SECTIONS_CACHE, CACHE_OF_LINKER, g_steal_pointer(&outcome->sections),
                (GDestroyNotify)section_pool_free);
    model_cache(model, CLASS_SECTIONS_CACHE, CACHE_OF_GRAMMAR,
                g_steal_pointer(&outcome->class_sections), (GDestroyNotify)section_pool_free);
}

static Outcome *outcome_from(const Grammar *grammar)
{
    Outcome *outcome = g_new0(Outcome, 1);
    outcome->grammar = grammar_copy(grammar);
    return outcome;
}

static void replace_classes(Classes **place, Classes *classes)
{
    classes_ref(classes);
    classes_unref(*place);
    *place = classes;
}

static void set_linker(Grammar *grammar, const LearnSettings *settings, Classes *classes,
                       LinkModel *model)
{
    Linker *linker = &grammar->linker;
    linker->parser = settings->parser;
    linker->distance_weight = settings->distance_weight;
    replace_classes(&linker->classes, classes);
    link_model_unref(linker->model);
    linker->model = link_model_ref(model);
}

/* Parses the corpus by the outcome's linker. */
static void cut_sections(Task *task, Model *model, Outcome *outcome)
{
    /* The published sections serve queries meanwhile, unless their memory is needed. */
    enum { BYTES_A_TOKEN = 48 };
    g_clear_pointer(&outcome->sections, section_pool_free);
    const Device *device = task->device;
    if (device_memory_used(device) + (uint64_t)model->counts->corpus->token_count * BYTES_A_TOKEN >
        device_memory_budget(device))
        model_forget(model, CACHE_OF_COUNTS);

    g_autoptr(Scorer) scorer = scorer_new(task, model->counts, &outcome->grammar->linker);
    g_autoptr(SectionCounter) counter = section_counter_new(task);
    scorer_count_sections(task, scorer, counter, true);
    outcome->sections = section_counter_finish(task, counter);
    outcome->grammar->section_count = outcome->sections ? outcome->sections->count : 0;
}

/* The bits that a token needs, on average, to tell its word once its class is known. */
static double word_entropy(const Vocabulary *vocabulary, const Classes *classes)
{
    g_autofree double *class_totals = g_new0(double, classes->class_count);
    double tokens = 0, bits = 0;
    for (uint32_t word = 0; word < classes->word_count; word++)
        class_totals[classes->word_classes[word]] += (double)vocabulary->words[word].count;
    for (uint32_t word = 0; word < classes->word_count; word++) {
        double count = (double)vocabulary->words[word].count;
        tokens += count;
        if (count > 0)
            bits += count * log2(class_totals[classes->word_classes[word]] / count);
    }
    return bits / tokens;
}

static Classes *completed_classes(Task *task, Model *model)
{
    Classes *classes = (Classes *)model_classes(task, model);
    if (!classes || !classes->is_partial)
        return classes_ref(classes);
    return classes_from_map(task, model->counts, classes->word_classes, classes->class_count,
                            (const char *const *)classes->names, true);
}

static Classes *next_classes(Task *task, Model *model, const LearnSettings *settings, uint32_t done,
                             Outcome *outcome)
{
    if (settings->keeps_classes)
        return completed_classes(task, model);
    if (settings->recipe == RECIPE_EXCHANGE)
        return classes_induce(task, model->counts, settings->class_count);

    if (done == 0) {
        set_linker(outcome->grammar, settings, NULL, NULL);
        cut_sections(task, model, outcome);
    }
    const SectionPool *sections = done == 0 ? outcome->sections : model_sections(task, model);
    const Classes *current = done == 0 ? NULL : model_classes(task, model);
    if (!task_ok(task))
        return NULL;
    return classes_by_cosine(task, model->counts, sections, current, settings->class_count);
}

bool round_is_useful(const LearnSettings *settings, uint32_t done)
{
    return done == 0 || (settings->recipe == RECIPE_COSINE && !settings->keeps_classes);
}

Outcome *round_run(Task *task, Model *model, const LearnSettings *settings, uint32_t done)
{
    int64_t start = g_get_monotonic_time();
    const Counts *counts = model->counts;
    g_autoptr(Outcome) outcome = outcome_from(model->grammar);
    Grammar *grammar = outcome->grammar;

    g_autoptr(Classes) classes = next_classes(task, model, settings, done, outcome);
    g_autoptr(LinkModel) link_model =
        classes && settings->recipe == RECIPE_EXCHANGE
            ? link_model_train(task, counts, classes, settings->content_heads)
            : NULL;
    if (!classes || !task_ok(task))
        return NULL;
    set_linker(grammar, settings, classes, link_model);
    cut_sections(task, model, outcome);
    outcome->class_sections = substitute_sections(task, outcome->sections, classes);
    if (!outcome->class_sections)
        return NULL;

    Round round = {
        .class_count = classes->class_count,
        .words_moved = classes_words_moved(grammar->classes, classes),
        .class_sections = outcome->class_sections->count,
        .entropy = section_pool_entropy(task, outcome->class_sections) +
                   word_entropy(counts->vocabulary, classes),
        .seconds = (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC,
    };
    g_array_append_val(g_array_set_size(grammar->rounds, done), round);
    replace_classes(&grammar->classes, classes);
    replace_classes(&grammar->proposal, NULL);
    grammar->token_count = counts->token_count;
    return task_ok(task) ? g_steal_pointer(&outcome) : NULL;
}

Outcome *round_propose(Task *task, Model *model, const LearnSettings *settings)
{
    g_autoptr(Outcome) outcome = outcome_from(model->grammar);
    Grammar *grammar = outcome->grammar;
    g_autoptr(Classes) proposal = NULL;

    if (settings->recipe == RECIPE_EXCHANGE) {
        proposal = classes_induce(task, model->counts, settings->class_count);
    } else {
        /* Where workers have parsed, their sections are this round's. */
        bool parses_here = !model_has_section_shards(model);
        if (parses_here) {
            set_linker(grammar, settings, grammar->classes, NULL);
            cut_sections(task, model, outcome);
        }
        const SectionPool *sections = parses_here ? outcome->sections : model_sections(task, model);
        const Classes *current = grammar->classes ? model_classes(task, model) : NULL;
        if (task_ok(task))
            proposal =
                classes_by_cosine(task, model->counts, sections, current, settings->class_count);
    }
    replace_classes(&grammar->proposal, proposal);
    return task_ok(task) ? g_steal_pointer(&outcome) : NULL;
}

Outcome *round_substitute(Task *task, Model *model, Classes *classes)
{
    const SectionPool *sections = model_sections(task, model);
    if (!sections)
        return NULL;
    g_autoptr(Outcome) outcome = outcome_from(model->grammar);
    outcome->grammar->section_count = sections->count;
    outcome->class_sections = substitute_sections(task, sections, classes);
    replace_classes(&outcome->grammar->classes, classes);
    replace_classes(&outcome->grammar->proposal, NULL);
    return task_ok(task) ? g_steal_pointer(&outcome) : NULL;
}
