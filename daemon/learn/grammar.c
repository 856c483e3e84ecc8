/* A grammar in memory. Its stored form is in grammar_format.c. */
#include "daemon/learn/grammar.h"

Grammar *grammar_new(void)
{
    Grammar *grammar = g_new0(Grammar, 1);
    grammar->linker = (Linker){.parser = PARSER_PLANAR, .distance_weight = DEFAULT_DISTANCE_WEIGHT};
    grammar->rounds = g_array_new(FALSE, FALSE, sizeof(Round));
    return grammar;
}

Grammar *grammar_copy(const Grammar *grammar)
{
    Grammar *copy = g_memdup2(grammar, sizeof *grammar);
    classes_ref(copy->linker.classes);
    link_model_ref(copy->linker.model);
    classes_ref(copy->classes);
    classes_ref(copy->proposal);
    copy->rounds = g_array_copy(grammar->rounds);
    if (copy->settings)
        g_bytes_ref(copy->settings);
    return copy;
}

void grammar_free(Grammar *grammar)
{
    if (!grammar)
        return;
    classes_unref(grammar->linker.classes);
    link_model_unref(grammar->linker.model);
    classes_unref(grammar->classes);
    classes_unref(grammar->proposal);
    g_array_unref(grammar->rounds);
    g_bytes_unref(grammar->settings);
    g_free(grammar);
}
