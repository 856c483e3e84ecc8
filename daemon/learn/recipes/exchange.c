/* The exchange recipe: classes from exchange clustering, and a link model trained on them. */
#include "daemon/learn/recipes/recipe.h"

static Classes *find_classes(Task *task, const Learning *learning)
{
    ClassRequest request = {.class_count = learning->settings->class_count,
                            .seed = learning->settings->seed,
                            .standing = standing_classes(learning),
                            .is_pinned = learning->settings->is_pinned};
    return classes_learn(task, learning->model->counts, &request);
}

static void run_round(Task *task, Learning *learning, Grammar *draft)
{
    const LearnSettings *settings = learning->settings;
    g_autoptr(Classes) classes = settings->keeps_classes ? completed_classes(task, learning->model)
                                                         : find_classes(task, learning);
    if (!classes)
        return;
    g_autoptr(LinkModel) links =
        link_model_train(task, learning->model->counts, classes, settings->content_heads);
    grammar_set_classes(draft, classes);
    grammar_set_linker(draft, linker_for(settings, classes, links));
}

static void propose(Task *task, Learning *learning, Grammar *draft)
{
    g_autoptr(Classes) classes = find_classes(task, learning);
    grammar_set_proposal(draft, classes);
}

/* The classes do not depend on the links, so one round is all that there is. */
static const char *reason_to_stop(const Learning *learning G_GNUC_UNUSED)
{
    return "a further round would change nothing";
}

const Recipe exchange_recipe = {.name = "exchange",
                                .run_round = run_round,
                                .propose = propose,
                                .reason_to_stop = reason_to_stop};
