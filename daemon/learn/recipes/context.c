/* The context recipe. Its first round is the exchange recipe's. In each later one the tokens'
 * classes train the context model, the model finds the senses, and the senses move words and train
 * the links. It goes on while the model's surprise at held-out sentences falls.
 *
 * Where a context model stands and the text has not doubled, there is no need of a quick round:
 * the first goes on from the standing classes, senses and network, for as long as the new text
 * warrants. */
#include <math.h>

#include "daemon/learn/classes/steer.h"
#include "daemon/learn/context/plan.h"
#include "daemon/learn/context/regroup.h"
#include "daemon/learn/recipes/recipe.h"
#include "daemon/learn/recipes/steady.h"

/* Regrouping merges this many classes, and suits numbers of classes near those it was made for. */
static const uint32_t FINE_CLASSES = 256;
enum { FEWEST_REGROUPED_CLASSES = 32 };
/* A training must take this part off the held-out bits, or it is the last. */
static const double LEAST_GAIN = 0.02;
/* Each training's rate is this part of the one's before, down to a floor. */
static const double RATE_DECAY = 0.7;
static const double LEAST_RATE = 0.2;
/* A model that had settled trains for a whole round if this part of the text is new. */
static const double NOVELTY_OF_A_ROUND = 0.25;
/* The part of a round's steps that comes before regrouping. */
static const double STEPS_TO_REGROUP = 0.35;

typedef struct {
    Plan plan;
    Classes *standing;  /* those that stood before the run; NULL if it is fresh */
    Steadier *steadier; /* NULL if any share of the tokens may be renamed */
    bool regroups;      /* in the next training */
    Passage *text;      /* NULL if there is nothing to train on */
    uint32_t trainings;
    const char *reason; /* to stop after this round */
} Run;

static void run_free(void *data)
{
    Run *run = data;
    classes_unref(run->standing);
    steadier_free(run->steadier);
    passage_free(run->text);
    g_free(run);
}

static ClassRequest request_for(const LearnSettings *settings, const Classes *standing)
{
    return (ClassRequest){settings->class_count, settings->seed, .standing = standing,
                          .is_pinned = settings->is_pinned};
}

static Plan plan_of(const LearnSettings *settings, const Counts *counts)
{
    return plan_for(counts->corpus->token_count, settings->is_full_effort);
}

/* Distinct sentences in no order, as many as the plan and the memory have room for. */
static Passage *training_text(Task *task, const Counts *counts, const Plan *plan)
{
    enum { BYTES_A_TOKEN = 48 };
    const Corpus *corpus = counts->corpus;
    uint64_t tokens =
        MIN(plan->text_tokens, device_memory_budget(task->device) / 4 / BYTES_A_TOKEN);
    uint64_t sentences = corpus->sentence_count * tokens / MAX(corpus->token_count, 1);
    g_autoptr(Passage) text = passage_distinct(task, counts, MIN(sentences, UINT32_MAX));
    return text && text->sentence_count ? g_steal_pointer(&text) : NULL;
}

/* A run that has no new text, or another number of classes to find, is meant to change them. */
static Steadier *steadier_for(Task *task, const Model *model, const ClassRequest *request)
{
    const Classes *standing = request->standing;
    if (!standing || standing->history.token_count == model->counts->token_count ||
        standing->history.asked_count != request->class_count)
        return NULL;
    double allowance = steering_allowance(model->counts, request);
    return allowance < 1 ? steadier_new(task, model, allowance) : NULL;
}

static Run *run_new(Task *task, const Learning *learning)
{
    const LearnSettings *settings = learning->settings;
    const Counts *counts = learning->model->counts;
    Run *run = g_new0(Run, 1);
    run->plan = plan_of(settings, counts);
    run->standing = classes_ref((Classes *)standing_classes(learning));
    ClassRequest request = request_for(settings, run->standing);
    run->regroups = run->plan.regroups && settings->class_count >= FEWEST_REGROUPED_CLASSES &&
                    settings->class_count <= CONTEXT_GROUPS &&
                    classes_need_target(counts, &request);
    if (settings->keeps_classes)
        run->reason = "the classes were kept, so a further round would change nothing";
    else if (run->plan.most_rounds == 0)
        run->reason = "the text is past the bound on work for a CPU";
    else if (!(run->text = training_text(task, counts, &run->plan)))
        run->reason = "no sentence is short enough to train a context model on";
    else
        run->steadier = steadier_for(task, learning->model, &request);
    return run;
}

static size_t network_weights(const Shape *shape)
{
    return shape_weights_before(shape, shape->layers);
}

/* Whether the standing network is worth going on from. One that was kept small for a CPU is not,
 * once the bound is lifted; nor is one whose senses another recipe has dropped. */
static bool network_stands(const Learning *learning, const Run *run)
{
    const Grammar *grammar = learning->model->grammar;
    const ContextModel *model = grammar->context;
    if (!model || !run->standing || !run->text ||
        (model->history.found_senses && !grammar->linker.senses))
        return false;
    uint64_t tokens = learning->model->counts->token_count, first = model->history.first_tokens;
    Plan then = plan_for(MIN(first, learning->model->counts->corpus->token_count),
                         learning->settings->is_full_effort);
    return tokens <= 2 * first && 2 * tokens >= first &&
           network_weights(&model->network.shape) >= network_weights(&then.shape);
}

static bool last_training_paid(const ContextHistory *history)
{
    return history->bits < (1 - LEAST_GAIN) * history->bits_before;
}

static bool is_worse(const ContextHistory *history)
{
    return history->bits > history->bits_before;
}

/* The part of a round's steps that the new text calls for. */
static double part_for_new_text(const ContextModel *model, const Counts *counts)
{
    double novelty = fabs(1 - (double)model->history.tokens / (double)counts->token_count);
    return MIN(novelty / NOVELTY_OF_A_ROUND, 1);
}

/* What a round makes, step by step. */
typedef struct {
    Task *task;
    const Learning *learning;
    Run *run;
    Classes *classes;
    Senses *senses;
    ContextModel *model;
} Making;

static void making_clear(Making *making)
{
    classes_unref(making->classes);
    senses_unref(making->senses);
    context_model_unref(making->model);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Making, making_clear)

/* Takes the classes over. */
static void change_classes(Making *making, Classes *classes)
{
    g_autoptr(Classes) before = making->classes;
    g_autoptr(Senses) senses = making->senses;
    making->classes = classes;
    making->senses = senses_follow(making->task, senses, before, classes);
}

static Buffer *tag(const Making *making, const Passage *passage)
{
    const Counts *counts = making->learning->model->counts;
    Buffer *tags = classes_tag(making->task, counts, making->classes, passage);
    senses_tag(making->task, making->senses, counts, passage, tags);
    return tags;
}

static TaggedText tagged(const Making *making, const Buffer *tags)
{
    return (TaggedText){making->learning->model->counts, making->run->text, making->classes, tags};
}

static void train(Making *making, const TaggedText *text, double part)
{
    if (!text->passage)
        return;
    const Plan *plan = &making->run->plan;
    g_autoptr(ContextModel) standing = making->model;
    uint32_t before = standing ? standing->history.trainings : 0;
    /* A few steps at the full rate would shake the model more than they teach it. */
    double gentleness = MIN(2 * part, 1);
    Training training = {
        .standing = standing,
        .shape = plan->shape,
        .batch = plan->batch,
        .steps = (uint32_t)ceil(part * plan_steps(plan, text->passage->token_count)),
        .rate = (float)(plan->rate * MAX(pow(RATE_DECAY, before), LEAST_RATE) * gentleness),
        .seed = making->learning->settings->seed,
    };
    making->model = context_train(making->task, text, &training);
}

/* The classes that a network makes of many fine ones. They go on from those that stood before the
 * run, or else take their names from the quick round's. */
static Classes *regrouped_classes(const Making *making, const TaggedText *text)
{
    Task *task = making->task;
    const LearnSettings *settings = making->learning->settings;
    ClassRequest request = {.class_count = FINE_CLASSES, .seed = settings->seed};
    g_autoptr(Classes) fine = classes_learn(task, text->counts, &request);
    if (!fine)
        return NULL;
    g_autofree uint32_t *target =
        context_regroup(task, making->model, text, fine, settings->class_count);
    request = request_for(settings, making->run->standing);
    request.target = target;
    Classes *classes = classes_learn(task, text->counts, &request);
    if (classes && !making->run->standing)
        classes_name_after(classes, text->counts, making->classes);
    return classes;
}

/* Returns the part of the round's steps that is left. */
static double regroup(Making *making)
{
    g_autoptr(Buffer) tags = tag(making, making->run->text);
    TaggedText text = tagged(making, tags);
    bool is_untrained = !making->model;
    if (is_untrained)
        train(making, &text, STEPS_TO_REGROUP);
    if (!task_ok(making->task) || !making->model)
        return 0;
    /* The two trainings are one round's. */
    making->model->history.trainings -= is_untrained;
    change_classes(making, regrouped_classes(making, &text));
    making->run->regroups = false;
    return is_untrained ? 1 - STEPS_TO_REGROUP : 1;
}

static void train_and_find_senses(Making *making, double part)
{
    g_autoptr(Buffer) tags = task_ok(making->task) ? tag(making, making->run->text) : NULL;
    g_autoptr(Classes) before = classes_ref(making->classes);
    TaggedText text = tagged(making, tags);
    train(making, &text, part);
    if (!task_ok(making->task))
        return;
    g_clear_pointer(&making->senses, senses_unref);
    g_clear_pointer(&making->classes, classes_unref);
    making->senses = senses_find(making->task, making->model, &text, &making->classes);
    steadier_hold_back(making->task, making->run->steadier, &making->classes, &making->senses);
    making->model->history.found_senses = making->senses != NULL;
    making->run->trainings++;
}

static LinkModel *train_links(const Making *making)
{
    const Counts *counts = making->learning->model->counts;
    g_autoptr(Passage) sample = link_model_sample(making->task, counts);
    if (!sample)
        return NULL;
    g_autoptr(Buffer) tags = tag(making, sample);
    return link_model_train_on(making->task, counts, making->classes, sample, tags,
                               making->learning->settings->content_heads);
}

static void finish_round(const Making *making, Grammar *draft)
{
    if (!task_ok(making->task))
        return;
    grammar_set_context(draft, making->model);
    if (making->learning->done && making->classes == draft->classes && !making->senses &&
        !draft->linker.senses)
        return; /* the links would be the same */
    g_autoptr(LinkModel) links = train_links(making);
    Linker linker = linker_for(making->learning->settings, making->classes, links);
    linker.senses = making->senses;
    grammar_set_classes(draft, making->classes);
    grammar_set_linker(draft, linker);
}

/* Why a round that trained the model for all its steps should be the last, or NULL. */
static const char *verdict(const Run *run, const ContextHistory *history)
{
    if (history->bits == 0)
        return "there is too little text to hold any out, and judge a further round by";
    if (!last_training_paid(history))
        return "the surprise at held-out sentences fell by less than 2%";
    if (run->trainings == run->plan.most_rounds)
        return run->plan.is_bounded ? "the bound on work for a CPU was reached"
                                    : "the context model has had all its rounds";
    return NULL;
}

static void whole_round(Making *making)
{
    train_and_find_senses(making, making->run->regroups ? regroup(making) : 1);
    if (task_ok(making->task))
        making->run->reason = verdict(making->run, &making->model->history);
}

/* With the same text and the same classes, all that is left is to finish a run that was cut short.
 * If that does not pay, the grammar stays as it is. */
static void resume(Making *making)
{
    Run *run = making->run;
    const ContextHistory *history = &making->model->history;
    if (last_training_paid(history) && history->trainings < run->plan.most_rounds) {
        g_auto(Making) trial = *making;
        classes_ref(trial.classes);
        senses_ref(trial.senses);
        context_model_ref(trial.model);
        whole_round(&trial);
        if (task_ok(making->task) && !is_worse(&trial.model->history)) {
            Making before = *making;
            *making = trial;
            trial = before;
            return;
        }
    }
    run->reason = "there is no new text to learn from";
}

/* The first round, where a network stands. */
static void go_on(Making *making)
{
    Task *task = making->task;
    Model *model = making->learning->model;
    ClassRequest request = request_for(making->learning->settings, making->run->standing);
    double part = part_for_new_text(making->model, model->counts);
    bool has_same_classes = !classes_need_target(model->counts, &request);
    if (part == 0 && has_same_classes) {
        resume(making);
        return;
    }
    change_classes(making, making->run->regroups ? completed_classes(task, model)
                                                 : classes_learn(task, model->counts, &request));
    if (!task_ok(task))
        return;
    if (part == 1 || !has_same_classes) {
        whole_round(making);
        return;
    }
    train_and_find_senses(making, part);
    making->run->reason = "there is too little new text for a further round to pay";
}

static void run_round(Task *task, Learning *learning, Grammar *draft)
{
    if (!learning->state)
        learning->state = run_new(task, learning);
    Run *run = learning->state;
    if (!task_ok(task))
        return;
    if (learning->done == 0 && !learning->settings->keeps_classes &&
        !network_stands(learning, run)) {
        exchange_recipe.run_round(task, learning, draft);
        return;
    }
    /* After a quick round, a context model that stands only waits to be replaced. */
    bool keeps_model = learning->done == 0 || run->trainings > 0;
    g_auto(Making) making = {task,
                             learning,
                             run,
                             classes_ref(draft->classes),
                             senses_ref(grammar_senses(draft)),
                             keeps_model ? context_model_ref(draft->context) : NULL};
    if (learning->settings->keeps_classes)
        change_classes(&making, completed_classes(task, learning->model));
    else if (learning->done == 0)
        go_on(&making);
    else
        whole_round(&making);
    finish_round(&making, draft);
}

static void propose(Task *task, Learning *learning, Grammar *draft)
{
    exchange_recipe.propose(task, learning, draft);
}

static const char *reason_to_stop(const Learning *learning)
{
    return ((const Run *)learning->state)->reason;
}

static const char *reason_to_reject(const Learning *learning, const Grammar *draft)
{
    return ((const Run *)learning->state)->trainings > 1 && is_worse(&draft->context->history)
               ? "a further round raised the surprise at held-out sentences"
               : NULL;
}

static const char *note(const LearnSettings *settings, const Counts *counts)
{
    return plan_of(settings, counts).is_bounded && !settings->keeps_classes
               ? "on a CPU the context model's work is bounded; --effort full lifts the bound"
               : NULL;
}

const Recipe context_recipe = {.name = "context",
                               .run_round = run_round,
                               .propose = propose,
                               .reason_to_stop = reason_to_stop,
                               .reason_to_reject = reason_to_reject,
                               .note = note,
                               .free_state = run_free};
