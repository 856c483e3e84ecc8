/* The list of recipes, and the steps that they share. */
#include "daemon/learn/recipes/recipe.h"

#include <string.h>

static const Recipe *const recipes[] = {&context_recipe, &exchange_recipe, &cosine_recipe};

const Recipe *recipe_named(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(recipes); i++)
        if (strcmp(recipes[i]->name, name) == 0)
            return recipes[i];
    return NULL;
}

const Classes *standing_classes(const Learning *learning)
{
    return learning->settings->is_fresh && !learning->done ? NULL
                                                           : learning->model->grammar->classes;
}

Classes *completed_classes(Task *task, Model *model)
{
    if (!model_needs_classes(task, model))
        return NULL;
    g_autoptr(Classes) classes = classes_extend(task, model->counts, model->grammar->classes);
    if (!classes || !classes->is_partial)
        return classes_ref(classes);
    return classes_from_map(task, model->counts, classes->word_classes, classes->class_count,
                            (const char *const *)classes->names, true);
}
