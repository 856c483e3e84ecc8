#include "daemon/learn/rounds.h"

#include <math.h>

#include "daemon/base/parallel.h"
#include "daemon/learn/edits/editor.h"
#include "daemon/learn/substitution.h"

typedef struct {
    const Vocabulary *vocabulary;
    const Grammar *grammar;
    WordSenses *found; /* for each word */
} SenseLookup;

static void look_up_senses(void *context, uint32_t first, uint32_t end)
{
    const SenseLookup *lookup = context;
    for (uint32_t word = first; word < end; word++)
        lookup->found[word] = word_senses(lookup->grammar, lookup->vocabulary, word);
}

/* The bits that a token needs, on average, to tell its word once its class is known. */
static double word_entropy(const Vocabulary *vocabulary, const Grammar *grammar)
{
    const Classes *classes = grammar->classes;
    g_autofree double *class_totals = g_new0(double, classes->class_count);
    g_autofree WordSenses *found = g_new(WordSenses, classes->word_count);
    parallel_ranges(classes->word_count, look_up_senses,
                    &(SenseLookup){vocabulary, grammar, found});
    double tokens = 0, bits = 0;
    for (uint32_t word = 0; word < classes->word_count; word++) {
        WordSenses all = found[word];
        for (const Sense *sense = all.senses; sense < all.senses + sense_count(&all); sense++) {
            double count = (double)vocabulary->words[word].count * sense->share;
            class_totals[sense->class_id] += count;
            tokens += count;
            bits -= count > 0 ? count * log2(count) : 0;
        }
    }
    for (uint32_t id = 0; id < classes->class_count; id++)
        bits += class_totals[id] > 0 ? class_totals[id] * log2(class_totals[id]) : 0;
    return MAX(bits / tokens, 0);
}

/* Parses the corpus by the draft, and gives the draft the round's figures. */
static void measure(Task *task, const Learning *learning, Grammar *draft, int64_t start)
{
    g_autoptr(Grammar) measured = grammar_copy(draft);
    g_autoptr(Model) model = model_snapshot(learning->model, measured, true);
    const SectionPool *sections = model_sections(task, model);
    const SectionPool *class_sections = model_class_sections(task, model);
    if (!sections || !class_sections)
        return;
    Round round = {
        .class_count = draft->classes->class_count,
        .words_moved = classes_words_moved(learning->model->grammar->classes, draft->classes),
        .class_sections = class_sections->count,
        .entropy = section_pool_entropy(task, class_sections) +
                   word_entropy(model->counts->vocabulary, draft),
        .seconds = (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC,
        .words_with_senses = senses_word_count(grammar_senses(draft)),
    };
    if (draft->context && draft->context != learning->model->grammar->context)
        round.surprise = context_model_history(draft->context)->bits;
    g_array_append_val(g_array_set_size(draft->rounds, learning->done), round);
    draft->section_count = sections->count;
    draft->token_count = model->counts->token_count;
}

static Grammar *run_round(Task *task, Learning *learning)
{
    int64_t start = g_get_monotonic_time();
    g_autoptr(Grammar) draft = grammar_copy(learning->model->grammar);
    grammar_set_proposal(draft, NULL);
    if (learning->settings->is_fresh && !learning->settings->keeps_classes && !learning->done)
        grammar_set_context(draft, NULL);
    learning->settings->recipe->run_round(task, learning, draft);
    grammar_keep_edits(task, learning->model->counts->vocabulary, learning->model->grammar, draft);
    if (task_ok(task))
        measure(task, learning, draft, start);
    return task_ok(task) ? g_steal_pointer(&draft) : NULL;
}

/* Returns why there is to be no further round, or NULL. */
static const char *advance(Task *task, Learning *learning, PublishRound *publish, void *context)
{
    const Recipe *recipe = learning->settings->recipe;
    if (learning->done == learning->settings->most_rounds)
        return "the limit on rounds was reached";
    g_autoptr(Grammar) grammar = run_round(task, learning);
    if (!grammar && learning->done > 0 && task->error.code == ERROR_MEMORY) {
        task->error = (Error){0};
        return "the memory budget has no room for a further round";
    }
    if (!grammar)
        return NULL;
    const char *reason = learning->done > 0 && recipe->reason_to_reject
                             ? recipe->reason_to_reject(learning, grammar)
                             : NULL;
    if (reason)
        return reason;
    publish(grammar, context);
    g_autoptr(Model) before = learning->model;
    learning->model = model_snapshot(before, grammar, true);
    learning->done++;
    return recipe->reason_to_stop(learning);
}

static void free_state(const Learning *learning)
{
    if (learning->state)
        learning->settings->recipe->free_state(learning->state);
}

/* A fresh run would lose the classes that edits name. So with edits it goes on from those, as
 * classes with no claim to be kept but their names and their pinned words. */
static Model *starting_point(Task *task, const Model *snapshot, LearnSettings *settings)
{
    const Classes *classes = snapshot->grammar->classes;
    if (!settings->is_pinned || !settings->is_fresh || settings->keeps_classes)
        return model_snapshot(snapshot, NULL, true);
    uint32_t *map = g_memdup2(classes->word_classes, classes->word_count * sizeof *map);
    g_autoptr(Classes) superseded = classes_with_map(task, classes, map, classes->word_count);
    if (!superseded)
        return model_snapshot(snapshot, NULL, true);
    superseded->history.annealed_tokens = 0;
    g_autoptr(Grammar) grammar = grammar_copy(snapshot->grammar);
    grammar_set_classes(grammar, superseded);
    grammar_set_linker(grammar, linker_for(settings, NULL, NULL));
    grammar_set_context(grammar, NULL);
    settings->is_fresh = false;
    return model_snapshot(snapshot, grammar, true);
}

const char *rounds_run(Task *task, const Model *snapshot, const LearnSettings *settings,
                       PublishRound *publish, void *context)
{
    g_autofree bool *pins = grammar_pins(snapshot->grammar, snapshot->counts->vocabulary);
    LearnSettings pinned = *settings;
    pinned.is_pinned = pins;
    Learning learning = {.settings = &pinned, .model = starting_point(task, snapshot, &pinned)};
    const char *reason = NULL;
    while (!reason && task_ok(task))
        reason = advance(task, &learning, publish, context);
    free_state(&learning);
    model_free(learning.model);
    return task_ok(task) ? reason : NULL;
}

Grammar *round_propose(Task *task, Model *snapshot, const LearnSettings *settings)
{
    g_autofree bool *pins = grammar_pins(snapshot->grammar, snapshot->counts->vocabulary);
    LearnSettings pinned = *settings;
    pinned.is_pinned = pins;
    g_autoptr(Model) start = starting_point(task, snapshot, &pinned);
    Learning learning = {.settings = &pinned, .model = start};
    g_autoptr(Grammar) draft = grammar_copy(snapshot->grammar);
    settings->recipe->propose(task, &learning, draft);
    free_state(&learning);
    return task_ok(task) ? g_steal_pointer(&draft) : NULL;
}
