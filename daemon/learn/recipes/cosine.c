/* The cosine recipe. Sentences are parsed by mutual information, words whose sections have like
 * connectors share a class, and the next round parses by mutual information between the classes. */
#include "daemon/learn/recipes/recipe.h"
#include "daemon/learn/shards/merged_sections.h"
#include "daemon/learn/similar/cosine_classes.h"

/* A smaller fall in entropy, in bits a token, is not worth a round. */
static const double LEAST_GAIN = 0.001;

/* Clusters the sections that `grammar` gives, with its classes in their connectors. */
static Classes *cluster_under(Task *task, const Learning *learning, Grammar *grammar)
{
    g_autoptr(Model) model = model_snapshot(learning->model, grammar, true);
    const SectionPool *sections = model_sections(task, model);
    const Classes *current = grammar->classes ? model_classes(task, model) : NULL;
    if (!task_ok(task))
        return NULL;
    Classes *classes =
        classes_by_cosine(task, model->counts, sections, current, learning->settings->class_count);
    if (!classes)
        return NULL;
    classes_name_after(classes, model->counts, standing_classes(learning));
    /* So the exchange will not take them for its own. */
    classes->history.annealed_tokens = 0;
    return classes;
}

static Classes *next_classes(Task *task, const Learning *learning)
{
    if (learning->settings->keeps_classes)
        return completed_classes(task, learning->model);
    if (learning->done > 0)
        return cluster_under(task, learning, learning->model->grammar);
    g_autoptr(Grammar) of_words = grammar_new();
    grammar_set_linker(of_words, linker_for(learning->settings, NULL, NULL));
    return cluster_under(task, learning, of_words);
}

static void run_round(Task *task, Learning *learning, Grammar *draft)
{
    g_autoptr(Classes) classes = next_classes(task, learning);
    grammar_set_classes(draft, classes);
    grammar_set_linker(draft, linker_for(learning->settings, classes, NULL));
}

static void propose(Task *task, Learning *learning, Grammar *draft)
{
    /* Where workers have parsed, their sections are this round's. */
    if (!model_has_section_shards(learning->model))
        grammar_set_linker(draft, linker_for(learning->settings, draft->classes, NULL));
    g_autoptr(Grammar) parsing = grammar_copy(draft);
    g_autoptr(Model) model = model_snapshot(learning->model, parsing, true);
    const SectionPool *sections = model_sections(task, model);
    g_autoptr(Classes) classes = cluster_under(task, learning, parsing);
    draft->section_count = sections ? sections->count : 0;
    grammar_set_proposal(draft, classes);
}

static const char *reason_to_stop(const Learning *learning)
{
    return learning->settings->keeps_classes ? "a further round would change nothing" : NULL;
}

static const char *reason_to_reject(const Learning *learning, const Grammar *draft)
{
    double gain =
        grammar_last_round(learning->model->grammar)->entropy - grammar_last_round(draft)->entropy;
    return gain < LEAST_GAIN ? "the entropy stopped falling" : NULL;
}

const Recipe cosine_recipe = {.name = "cosine",
                              .reads_pairs = true,
                              .run_round = run_round,
                              .propose = propose,
                              .reason_to_stop = reason_to_stop,
                              .reason_to_reject = reason_to_reject};
