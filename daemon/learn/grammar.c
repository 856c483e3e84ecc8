/* A grammar in memory. Its stored form is in grammar_format.c. */
#include "daemon/learn/grammar.h"

Grammar *grammar_new(void)
{
    Grammar *grammar = g_atomic_rc_box_new0(Grammar);
    grammar->linker = (Linker){.parser = PARSER_PLANAR, .distance_weight = DEFAULT_DISTANCE_WEIGHT};
    grammar->rounds = g_array_new(FALSE, FALSE, sizeof(Round));
    return grammar;
}

Grammar *grammar_copy(const Grammar *grammar)
{
    Grammar *copy = g_atomic_rc_box_new(Grammar);
    *copy = *grammar;
    classes_ref(copy->linker.classes);
    link_model_ref(copy->linker.model);
    senses_ref(copy->linker.senses);
    context_model_ref(copy->context);
    classes_ref(copy->classes);
    classes_ref(copy->proposal);
    edits_ref(copy->edits);
    lesson_ref(copy->lesson);
    annotator_ref(copy->annotator);
    copy->rounds = g_array_copy(grammar->rounds);
    if (copy->settings)
        g_bytes_ref(copy->settings);
    return copy;
}

static void grammar_clear(void *data)
{
    Grammar *grammar = data;
    classes_unref(grammar->linker.classes);
    link_model_unref(grammar->linker.model);
    senses_unref(grammar->linker.senses);
    context_model_unref(grammar->context);
    classes_unref(grammar->classes);
    classes_unref(grammar->proposal);
    edits_unref(grammar->edits);
    lesson_unref(grammar->lesson);
    annotator_unref(grammar->annotator);
    g_array_unref(grammar->rounds);
    g_bytes_unref(grammar->settings);
}

Grammar *grammar_ref(Grammar *grammar)
{
    return g_atomic_rc_box_acquire(grammar);
}

void grammar_unref(Grammar *grammar)
{
    if (grammar)
        g_atomic_rc_box_release_full(grammar, grammar_clear);
}

static void replace_classes(Classes **place, Classes *classes)
{
    classes_ref(classes);
    classes_unref(*place);
    *place = classes;
}

void grammar_set_classes(Grammar *draft, Classes *classes)
{
    replace_classes(&draft->classes, classes);
}

void grammar_set_proposal(Grammar *draft, Classes *classes)
{
    replace_classes(&draft->proposal, classes);
}

void grammar_set_linker(Grammar *draft, Linker linker)
{
    classes_ref(linker.classes);
    link_model_ref(linker.model);
    senses_ref(linker.senses);
    classes_unref(draft->linker.classes);
    link_model_unref(draft->linker.model);
    senses_unref(draft->linker.senses);
    draft->linker = linker;
}

void grammar_set_context(Grammar *draft, ContextModel *context)
{
    context_model_ref(context);
    context_model_unref(draft->context);
    draft->context = context;
}

void grammar_set_edits(Grammar *draft, Edits *edits)
{
    edits_ref(edits);
    edits_unref(draft->edits);
    draft->edits = edits;
}

bool grammar_tags_alike(const Grammar *one, const Grammar *other)
{
    return one->classes == other->classes && grammar_senses(one) == grammar_senses(other);
}

bool grammar_parses_alike(const Grammar *one, const Grammar *other)
{
    const Linker *first = &one->linker, *second = &other->linker;
    return first->parser == second->parser && first->distance_weight == second->distance_weight &&
           first->classes == second->classes && first->model == second->model &&
           first->senses == second->senses;
}

bool grammar_tags_and_parses_alike(const Grammar *one, const Grammar *other)
{
    return grammar_tags_alike(one, other) && grammar_parses_alike(one, other);
}

WordSenses word_senses(const Grammar *grammar, const Vocabulary *vocabulary, uint32_t word)
{
    const WordSenses *several = senses_of(grammar_senses(grammar), vocabulary->words[word].hash);
    return several ? *several : only_sense(commonest_class(grammar->classes, word));
}
