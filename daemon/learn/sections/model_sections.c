/* The corpus is parsed a stretch at a time. Parses that came with the text are taken as given, and
 * the shards' samples stand in for their text until section shards do. */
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

static Stretch stretch_at(const Task *task, const Corpus *corpus, uint32_t first, uint32_t end,
                          bool with_samples)
{
    const Segment *segment = corpus_segment(corpus, first);
    uint32_t rest = segment->first_sentence + segment->sentence_count - first;
    if (segment->link_starts)
        return (Stretch){first, rest, .given = segment};
    if (is_left_out(segment, with_samples))
        return (Stretch){first, rest, .is_left_out = true};

    uint32_t count = chart_sentences_that_fit(task, corpus_starts(corpus) + first, end - first);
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

static void count_stretch(Task *task, Model *model, Stretch stretch, SectionCounter *counter)
{
    g_autoptr(Passage) passage =
        passage_from_corpus(task, model->counts, stretch.first, stretch.count);
    if (!passage)
        return;
    g_autoptr(Parses) parses =
        stretch.given ? given_parses(task, stretch.given, passage)
                      : model_parse(task, model, passage, model->grammar->linker.parser);
    section_counter_add_parses(task, counter, passage, passage->words, parses);
}

void count_own_sections(Task *task, Model *model, SectionCounter *counter)
{
    const Corpus *corpus = model->counts->corpus;
    uint32_t total = corpus->sentence_count;
    for (uint32_t first = 0; first < total && task_step(task, "parsing", first, total);) {
        Stretch stretch = stretch_at(task, corpus, first, total, false);
        if (!stretch.is_left_out)
            count_stretch(task, model, stretch, counter);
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

static uint32_t follow_sections(Task *task, Model *model, void *counter, uint32_t first,
                                uint32_t end)
{
    Stretch stretch = stretch_at(task, model->counts->corpus, first, end, true);
    count_stretch(task, model, stretch, counter);
    if (first + stretch.count == end)
        section_counter_rest(task, counter);
    return stretch.count;
}

static void *copy_sections(Task *task, const void *counter)
{
    return section_counter_copy(task, counter);
}

static bool never(const Model *model G_GNUC_UNUSED, uint32_t origin G_GNUC_UNUSED)
{
    return false;
}

static const DerivedKind word_sections = {.is_alike = grammar_parses_alike,
                                          .start = start_sections,
                                          .make = count_with_shards,
                                          .follow = follow_sections,
                                          .copy = copy_sections,
                                          .free = (GDestroyNotify)section_counter_free,
                                          .stage = "parsing",
                                          .is_current = never};

const SectionPool *model_sections(Task *task, Model *model)
{
    return section_counter_pool(model_derive(task, model, &word_sections));
}

uint64_t model_known_section_count(const Model *model)
{
    uint32_t sentences = 0;
    const SectionPool *pool = section_counter_pool(model_peek(model, &word_sections, &sentences));
    return pool && model->grammar->section_count == 0 ? pool->count : model->grammar->section_count;
}

static void *project_sections(Task *task, Model *model)
{
    const Classes *classes = model_classes(task, model);
    return substitute_sections(task, model_sections(task, model), classes);
}

const SectionPool *model_class_sections(Task *task, Model *model)
{
    static const DerivedKind kind = {.is_alike = grammar_tags_and_parses_alike,
                                     .make = project_sections,
                                     .free = (GDestroyNotify)section_pool_free};
    return model_derive(task, model, &kind);
}
