/* A model's sections, of words and of classes. The corpus is parsed a stretch at a time, and so is
 * new text, whose sections join the same counter. Parses that came with the text are taken as
 * given, and the shards' samples stand in for their text until section shards do.
 *
 * A link model parses a sentence the same way whatever text comes later, so its sections are exact.
 * Mutual information moves with every sentence: there the old parses stand until the text has grown
 * by 1%, and then all of it is parsed again.
 *
 * Without senses, the class sections are the words' with each word replaced. With senses they must
 * be cut from the parses, so one pass counts both kinds. Section shards hold words alone, and there
 * each word stands for its commonest class. */
#include "daemon/learn/sections/model_sections.h"

#include "daemon/learn/derived.h"
#include "daemon/learn/shards/merged_sections.h"
#include "daemon/learn/substitution.h"

/* Sentences that are all parsed here, all given with their links, or all left out. */
typedef struct {
    uint32_t first, count;
    const Segment *given;
    bool is_left_out;
} Stretch;

static bool is_left_out(const Segment *segment, bool with_samples)
{
    return !with_samples && segment->origin == TEXT_SAMPLE;
}

static Stretch stretch_at(const Task *task, const Corpus *corpus, uint32_t first, bool with_samples)
{
    const Segment *segment = corpus_segment(corpus, first);
    uint32_t rest = segment->first_sentence + segment->sentence_count - first;
    if (segment->link_starts)
        return (Stretch){first, rest, .given = segment};
    if (is_left_out(segment, with_samples))
        return (Stretch){first, rest, .is_left_out = true};

    uint32_t count = chart_sentences_that_fit(task, corpus_starts(corpus) + first,
                                              corpus->sentence_count - first);
    while (rest < count) {
        segment++;
        if (segment->link_starts || is_left_out(segment, with_samples))
            break;
        rest += segment->sentence_count;
    }
    return (Stretch){first, .count = MIN(rest, count)};
}

/* A stretch with given links is a whole segment. */
static Parses *given_parses(Task *task, const Segment *segment, const Passage *passage)
{
    uint32_t count = segment->sentence_count;
    g_autofree uint32_t *roots = g_new0(uint32_t, count);
    g_autoptr(Parses) parses = g_new0(Parses, 1);
    for (uint32_t i = 0; i < count; i++)
        if (passage_length(passage, i) > MAX_PARSE_WORDS)
            roots[i] = NO_ID;
    parses->link_count = segment->link_starts[count];
    parses->link_starts = buffer_from(task, segment->link_starts, (count + 1) * sizeof(uint32_t));
    parses->links = buffer_from(task, segment->links, parses->link_count * sizeof(uint32_t));
    parses->roots = buffer_from(task, roots, count * sizeof(uint32_t));
    return task_ok(task) ? g_steal_pointer(&parses) : NULL;
}

static bool counts_senses(const Model *model)
{
    return grammar_senses(model->grammar) && !model_has_section_shards(model);
}

/* Either counter may be NULL. */
static void count_stretch(Task *task, Model *model, Stretch stretch, SectionCounter *of_words,
                          SectionCounter *of_classes)
{
    g_autoptr(Passage) passage =
        passage_from_corpus(task, model->counts, stretch.first, stretch.count);
    if (!passage)
        return;
    g_autoptr(Buffer) tags = counts_senses(model) ? model_tag(task, model, passage) : NULL;
    Parser parser = model->grammar->linker.parser;
    g_autoptr(Parses) parses = stretch.given
                                   ? given_parses(task, stretch.given, passage)
                                   : model_parse_tagged(task, model, passage, tags, parser);
    if (of_words)
        section_counter_add_parses(task, of_words, passage, passage->words, parses);
    if (!of_classes)
        return;
    if (!tags)
        tags = classes_tag(task, model->counts, model_classes(task, model), passage);
    g_autoptr(Buffer) symbols = substitute_tokens(task, passage, tags, passage->known_words);
    section_counter_add_parses(task, of_classes, passage, symbols, parses);
}

void count_own_sections(Task *task, Model *model, SectionCounter *counter)
{
    const Corpus *corpus = model->counts->corpus;
    uint32_t total = corpus->sentence_count;
    for (uint32_t first = 0; first < total && task_step(task, "parsing", first, total);) {
        Stretch stretch = stretch_at(task, corpus, first, false);
        if (!stretch.is_left_out)
            count_stretch(task, model, stretch, counter, NULL);
        first += stretch.count;
    }
}

static void *start_sections(Task *task, Model *model)
{
    return model_has_section_shards(model) ? NULL : section_counter_new(task);
}

static void *count_with_shards(Task *task, Model *model)
{
    g_autoptr(SectionCounter) counter = section_counter_new(task);
    count_own_sections(task, model, counter);
    count_section_shards(task, model, counter);
    section_counter_rest(task, counter);
    return task_ok(task) ? g_steal_pointer(&counter) : NULL;
}

static uint32_t count_next(Task *task, Model *model, uint32_t first, SectionCounter *of_words,
                           SectionCounter *of_classes)
{
    const Corpus *corpus = model->counts->corpus;
    Stretch stretch = stretch_at(task, corpus, first, true);
    count_stretch(task, model, stretch, of_words, of_classes);
    bool is_last = first + stretch.count == corpus->sentence_count;
    if (is_last && of_words)
        section_counter_rest(task, of_words);
    if (is_last && of_classes)
        section_counter_rest(task, of_classes);
    return stretch.count;
}

static uint32_t follow_words(Task *task, Model *model, void *counter, uint32_t first)
{
    return count_next(task, model, first, counter, NULL);
}

static void *copy_counter(Task *task, const void *counter)
{
    return section_counter_copy(task, counter);
}

static bool old_parses_stand(const Model *model, uint32_t origin)
{
    return model->grammar->linker.model || model->counts->is_frozen ||
           model_grew_little(model, origin);
}

static const DerivedKind word_sections = {.is_alike = grammar_parses_alike,
                                          .start = start_sections,
                                          .make = count_with_shards,
                                          .follow = follow_words,
                                          .copy = copy_counter,
                                          .free = (GDestroyNotify)section_counter_free,
                                          .stage = "parsing",
                                          .is_current = old_parses_stand};

typedef struct {
    SectionCounter *counter;
    SectionCounter *of_words; /* counted along, if the grammar has senses */
    Classes *classes;         /* the words' classes when it last grew */
} ClassSections;

static void class_sections_free(void *data)
{
    ClassSections *sections = data;
    section_counter_free(sections->counter);
    section_counter_free(sections->of_words);
    classes_unref(sections->classes);
    g_free(sections);
}

/* Takes the counters over. */
static void *class_sections_new(Task *task, SectionCounter *counter, SectionCounter *of_words,
                                const Classes *classes)
{
    ClassSections *sections = g_new(ClassSections, 1);
    *sections = (ClassSections){counter, of_words, classes_ref((Classes *)classes)};
    if (!task_ok(task))
        g_clear_pointer(&sections, class_sections_free);
    return sections;
}

static void *copy_class_sections(Task *task, const void *data)
{
    const ClassSections *sections = data;
    return class_sections_new(task, section_counter_copy(task, sections->counter),
                              sections->of_words ? section_counter_copy(task, sections->of_words)
                                                 : NULL,
                              sections->classes);
}

static void *start_with_senses(Task *task, Model *model)
{
    if (!counts_senses(model))
        return NULL;
    return class_sections_new(task, section_counter_new(task), section_counter_new(task),
                              model->grammar->classes);
}

static void *project_sections(Task *task, Model *model)
{
    const Classes *classes = model_classes(task, model);
    return class_sections_new(task, substitute_sections(task, model_sections(task, model), classes),
                              NULL, classes);
}

/* New words move the classes' symbols up, but not those of the words that a partial map leaves out.
 * And new text can give a late word another class. */
static bool symbols_stand(const Model *model, const Classes *before, const Classes *now)
{
    if (now->is_partial)
        return now->word_count == before->word_count;
    for (uint32_t word = model->grammar->classes->word_count; word < before->word_count; word++)
        if (commonest_class(before, word) != commonest_class(now, word))
            return false;
    return true;
}

static uint32_t follow_classes(Task *task, Model *model, void *data, uint32_t first)
{
    ClassSections *sections = data;
    if (!sections->of_words) {
        const Classes *classes = model_classes(task, model);
        if (!classes || !symbols_stand(model, sections->classes, classes))
            return 0;
        classes_unref(sections->classes);
        sections->classes = classes_ref((Classes *)classes);
    }
    section_counter_rebase(task, sections->counter, model->counts->vocabulary->word_count);
    return count_next(task, model, first, sections->of_words, sections->counter);
}

static const DerivedKind class_sections = {.is_alike = grammar_tags_and_parses_alike,
                                           .start = start_with_senses,
                                           .make = project_sections,
                                           .follow = follow_classes,
                                           .copy = copy_class_sections,
                                           .free = class_sections_free,
                                           .stage = "parsing",
                                           .is_current = old_parses_stand};

const SectionPool *model_class_sections(Task *task, Model *model)
{
    const ClassSections *sections =
        model_classes(task, model) ? model_derive(task, model, &class_sections) : NULL;
    return sections ? section_counter_pool(sections->counter) : NULL;
}

const SectionPool *model_sections(Task *task, Model *model)
{
    if (!counts_senses(model))
        return section_counter_pool(model_derive(task, model, &word_sections));
    const ClassSections *both = model_derive(task, model, &class_sections);
    return both ? section_counter_pool(both->of_words) : NULL;
}

uint64_t model_known_section_count(const Model *model)
{
    const ClassSections *both = counts_senses(model) ? model_peek(model, &class_sections) : NULL;
    const SectionPool *pool =
        section_counter_pool(both ? both->of_words : model_peek(model, &word_sections));
    return pool ? pool->count : model->grammar->section_count;
}
