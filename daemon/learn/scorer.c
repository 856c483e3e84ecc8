#include "daemon/learn/scorer.h"

#include "daemon/learn/substitution.h"

struct Scorer {
    const Counts *counts;
    Linker linker;
    Classes *classes;      /* the linker's, over today's vocabulary */
    PairPool *class_pairs; /* for MI between classes */
};

Scorer *scorer_new(Task *task, const Counts *counts, const Linker *linker)
{
    if (!task_ok(task))
        return NULL;
    g_autoptr(Scorer) scorer = g_new0(Scorer, 1);
    scorer->counts = counts;
    scorer->linker = *linker;
    if (linker->classes)
        scorer->classes = classes_extend(task, counts, linker->classes);
    if (linker->classes && !linker->model)
        scorer->class_pairs = substitute_pairs(task, counts, scorer->classes);
    return task_ok(task) ? g_steal_pointer(&scorer) : NULL;
}

void scorer_free(Scorer *scorer)
{
    if (!scorer)
        return;
    classes_unref(scorer->classes);
    pair_pool_free(scorer->class_pairs);
    g_free(scorer);
}

static void fill_chart(Task *task, const Scorer *scorer, Chart *chart)
{
    const Linker *linker = &scorer->linker;
    const Passage *passage = chart->passage;
    if (!scorer->classes) {
        chart_score_by_mi(task, chart, scorer->counts->pairs, passage->words,
                          linker->distance_weight);
        return;
    }
    g_autoptr(Buffer) tags = classes_tag(task, scorer->counts, scorer->classes, passage);
    if (!tags)
        return;
    if (linker->model) {
        link_model_score(task, linker->model, scorer->counts, scorer->classes, tags, chart);
        return;
    }
    g_autoptr(Buffer) symbols = substitute_tokens(task, passage, tags);
    chart_score_by_mi(task, chart, scorer->class_pairs, symbols, linker->distance_weight);
}

Parses *scorer_parse(Task *task, const Scorer *scorer, const Passage *passage, Parser parser)
{
    g_autoptr(Chart) chart = task_ok(task) ? chart_new(task, passage) : NULL;
    if (!chart)
        return NULL;
    fill_chart(task, scorer, chart);
    return task_ok(task) ? parse_chart(task, chart, parser) : NULL;
}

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

/* Counts the sections of the segment `given`, or else of the sentences that the scorer parses. */
static void count_stretch(Task *task, const Scorer *scorer, SectionCounter *counter, uint32_t first,
                          uint32_t count, const Segment *given)
{
    g_autoptr(Passage) passage = passage_from_corpus(task, scorer->counts, first, count);
    if (!passage)
        return;
    g_autoptr(Parses) parses = given ? given_parses(task, given, passage)
                                     : scorer_parse(task, scorer, passage, scorer->linker.parser);
    uint32_t total = scorer->counts->corpus->sentence_count;
    task_step(task, "parsing", first + count, total);
    section_counter_add_parses(task, counter, passage, passage->words, parses);
    task_step(task, "parsing", first + count, total);
}

static void parse_range(Task *task, const Scorer *scorer, SectionCounter *counter, uint32_t first,
                        uint32_t end)
{
    const uint32_t *starts = corpus_starts(scorer->counts->corpus);
    while (first < end && task_ok(task)) {
        uint32_t count = chart_sentences_that_fit(task, starts + first, end - first);
        count_stretch(task, scorer, counter, first, count, NULL);
        first += count;
    }
}

void scorer_count_sections(Task *task, const Scorer *scorer, SectionCounter *counter,
                           bool with_samples)
{
    if (!task_ok(task))
        return;
    const Corpus *corpus = scorer->counts->corpus;
    uint32_t done = 0;
    for (guint i = 0; i < corpus->segments->len; i++) {
        const Segment *segment = &g_array_index(corpus->segments, Segment, i);
        if (!segment->link_starts && (with_samples || segment->origin != TEXT_SAMPLE))
            continue;
        parse_range(task, scorer, counter, done, segment->first_sentence);
        if (segment->link_starts)
            count_stretch(task, scorer, counter, segment->first_sentence, segment->sentence_count,
                          segment);
        done = segment->first_sentence + segment->sentence_count;
    }
    parse_range(task, scorer, counter, done, corpus->sentence_count);
}
