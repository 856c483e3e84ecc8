/* Times the parsers, from sentences on the device to links on the device: the charts' set-up on
 * the host and their scoring from the pair table are included. The floor is the look-ups alone. */
#include <string.h>

#include "kernels/parse/abi.h"
#include "tests/bench/bench.h"

enum { RUNS = 5, SHORT_SENTENCE = 17 };

/* The corpus's sentences up to some length, in the chunks that learning would take. */
typedef struct {
    Task *task;
    const Model *model;
    GPtrArray *passages;
    uint64_t sentences;
    Parser parser; /* the one being timed */
} Workload;

static Passage *passage_of(Task *task, const uint32_t *words, const uint32_t *starts,
                           uint32_t count)
{
    Passage *passage = g_new0(Passage, 1);
    passage->sentence_count = count;
    passage->token_count = starts[count] - starts[0];
    passage->host_starts = g_new(uint32_t, (size_t)count + 1);
    for (uint32_t sentence = 0; sentence <= count; sentence++)
        passage->host_starts[sentence] = starts[sentence] - starts[0];
    passage->starts = buffer_from(task, passage->host_starts, ((size_t)count + 1) * sizeof *starts);
    passage->words = buffer_from(task, words + starts[0], passage->token_count * sizeof *words);
    passage->new_words = g_ptr_array_new();
    return passage;
}

static Workload workload_of(Task *task, const Model *model, uint32_t longest)
{
    const Corpus *corpus = model->counts->corpus;
    Workload work = {.task = task,
                     .model = model,
                     .passages = g_ptr_array_new_with_free_func((GDestroyNotify)passage_free)};
    const uint32_t *all_starts = &g_array_index(corpus->host_starts, uint32_t, 0);
    g_autofree uint32_t *starts = g_new0(uint32_t, (size_t)corpus->sentence_count + 1);
    g_autofree uint32_t *words =
        buffer_download(task, corpus->words, corpus->token_count * sizeof *words);
    for (uint32_t sentence = 0; sentence < corpus->sentence_count; sentence++) {
        uint64_t length = all_starts[sentence + 1] - all_starts[sentence];
        if (length > longest)
            continue;
        uint32_t *start = &starts[work.sentences++];
        memmove(words + *start, words + all_starts[sentence], length * sizeof *words);
        start[1] = *start + length;
    }
    for (uint32_t first = 0, count = 0; first < work.sentences; first += count) {
        count = chart_sentences_that_fit(task, starts + first, work.sentences - first);
        g_ptr_array_add(work.passages, passage_of(task, words, starts + first, count));
    }
    return work;
}

static double time_parser(void *context)
{
    const Workload *work = context;
    Task *task = work->task;
    const Model *model = work->model;
    gint64 start = g_get_monotonic_time();
    for (guint i = 0; i < work->passages->len; i++) {
        const Passage *passage = work->passages->pdata[i];
        g_autoptr(Chart) chart = chart_new(task, passage);
        chart_score_by_mi(task, chart, model->counts->pairs, passage->words,
                          model->grammar->linker.distance_weight);
        parses_free(parse_chart(task, chart, work->parser));
    }
    return seconds_since(task, start);
}

static double time_look_ups(void *context)
{
    const Workload *work = context;
    Task *task = work->task;
    const PairTable *table = &work->model->counts->pairs->table;
    double seconds = 0;
    for (guint i = 0; i < work->passages->len; i++) {
        const Passage *passage = work->passages->pdata[i];
        size_t lanes = (size_t)passage->sentence_count * SCORER_LANES;
        g_autoptr(Chart) chart = chart_new(task, passage);
        g_autoptr(Buffer) found = buffer_new(task, lanes * sizeof(uint32_t));
        if (!task_finish(task))
            break;
        gint64 start = g_get_monotonic_time();
        launch(task, "parse/chart.look_up_only", lanes, chart->by_length, passage->sentence_count,
               passage->starts, passage->words, table->slots, table->capacity, found);
        seconds += seconds_since(task, start);
    }
    return seconds;
}

static void measure(Workload *work, Parser parser, cJSON *report)
{
    work->parser = parser;
    cJSON *row = cJSON_AddObjectToObject(report, parser_name(parser));
    cJSON_AddNumberToObject(row, "sentences", (double)work->sentences);
    cJSON_AddNumberToObject(row, "seconds", median_seconds(time_parser, work, RUNS));
    cJSON_AddNumberToObject(row, "floor", median_seconds(time_look_ups, work, RUNS));
}

void bench_parsers(Task *task, const Model *model, cJSON *report)
{
    Workload all = workload_of(task, model, MAX_PARSE_WORDS);
    Workload brief = workload_of(task, model, SHORT_SENTENCE);
    measure(&all, PARSER_MST, report);
    measure(&all, PARSER_PLANAR, report);
    measure(&brief, PARSER_TMFG, report);
    g_ptr_array_unref(all.passages);
    g_ptr_array_unref(brief.passages);
}
