/* Times the parsers on a tokenized corpus, and prints one JSON object.
 *
 * A parser's time runs from sentences on the device to links on the device: the charts' set-up on
 * the host and their scoring from the pair table are included. The floor is the look-ups alone.
 * LGD_TEST_DEVICE picks the device. */
#include <cJSON.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "daemon/learn/model.h"
#include "daemon/text/text.h"
#include "kernels/parse_abi.h"

enum { WINDOW = 6, PIECE_BYTES = 16 << 20, RUNS = 5, SHORT_SENTENCE = 17 };

/* The corpus's sentences up to some length, in the chunks that learning would take. */
typedef struct {
    GPtrArray *passages;
    uint64_t sentences, look_ups, span_splits;
} Workload;

static void add_piece(Task *task, Model *model, const char *text, size_t size)
{
    g_autoptr(Packer) packer = packer_new();
    pack_binary(packer, "text", text, size);
    pack_bool(packer, "tokenized", true);
    g_autoptr(GBytes) bytes = packer_finish(packer);
    g_autoptr(Message) params = message_decode(bytes, 8, &task->error);
    g_autoptr(Batch) batch = params ? text_split_request(message_root(params), &task->error) : NULL;
    if (batch)
        model_reserve(task, model, batch);
    if (task_ok(task))
        model_add(task, model, batch);
}

static void load_corpus(Task *task, Model *model, const char *path)
{
    g_autoptr(GError) failure = NULL;
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, &failure);
    if (!file) {
        task_fail(task, ERROR_BAD_INPUT, "%s", failure->message);
        return;
    }
    const char *text = g_mapped_file_get_contents(file);
    size_t size = g_mapped_file_get_length(file);
    for (size_t start = 0, end = 0; start < size && task_ok(task); start = end) {
        end = MIN(start + PIECE_BYTES, size);
        while (end < size && text[end - 1] != '\n')
            end++;
        add_piece(task, model, text + start, end - start);
    }
    if (task_ok(task) && model->counts->corpus->sentence_count == 0)
        task_fail(task, ERROR_BAD_INPUT, "%s holds no sentence", path);
}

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

static Workload workload_of(Task *task, const Corpus *corpus, uint32_t longest)
{
    Workload work = {.passages = g_ptr_array_new_with_free_func((GDestroyNotify)passage_free)};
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
        work.look_ups += length * (length - 1) / 2;
        work.span_splits += (length * length * length - length) / 6;
    }
    for (uint32_t first = 0, count = 0; first < work.sentences; first += count) {
        count = chart_sentences_that_fit(task, starts + first, work.sentences - first);
        g_ptr_array_add(work.passages, passage_of(task, words, starts + first, count));
    }
    return work;
}

static double time_parser(Task *task, const Model *model, const Workload *work, Parser parser)
{
    gint64 start = g_get_monotonic_time();
    for (guint i = 0; i < work->passages->len; i++) {
        const Passage *passage = work->passages->pdata[i];
        g_autoptr(Chart) chart = chart_new(task, passage);
        chart_score_by_mi(task, chart, model->counts->pairs, passage->words,
                          model->grammar->linker.distance_weight);
        parses_free(parse_chart(task, chart, parser));
    }
    task_finish(task);
    return (double)(g_get_monotonic_time() - start) / 1e6;
}

static double time_look_ups(Task *task, const Model *model, const Workload *work)
{
    const PairTable *table = &model->counts->pairs->table;
    gint64 elapsed = 0;
    for (guint i = 0; i < work->passages->len; i++) {
        const Passage *passage = work->passages->pdata[i];
        size_t lanes = (size_t)passage->sentence_count * SCORER_LANES;
        g_autoptr(Chart) chart = chart_new(task, passage);
        g_autoptr(Buffer) found = buffer_new(task, lanes * sizeof(uint32_t));
        if (!task_finish(task))
            break;
        gint64 start = g_get_monotonic_time();
        launch(task, "parse_chart.look_up_only", lanes, chart->by_length, passage->sentence_count,
               passage->starts, passage->words, table->slots, table->capacity, found);
        task_finish(task);
        elapsed += g_get_monotonic_time() - start;
    }
    return (double)elapsed / 1e6;
}

static int rising(const void *a, const void *b)
{
    double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

/* A `name` that is no parser's is a floor. `bytes` are those of one slot for each look-up. */
static cJSON *measure(Task *task, const Model *model, const Workload *work, const char *name)
{
    Parser parser = PARSER_MST;
    bool parses = parser_named(name, &parser);
    double seconds[RUNS];
    for (int run = 0; run < RUNS; run++)
        seconds[run] =
            parses ? time_parser(task, model, work, parser) : time_look_ups(task, model, work);
    qsort(seconds, RUNS, sizeof *seconds, rising);

    cJSON *row = cJSON_CreateObject();
    cJSON_AddNumberToObject(row, "seconds", seconds[RUNS / 2]);
    cJSON_AddNumberToObject(row, "sentences", (double)work->sentences);
    cJSON_AddNumberToObject(row, "sentences_per_second",
                            (double)work->sentences / seconds[RUNS / 2]);
    cJSON_AddNumberToObject(row, "look_ups", (double)work->look_ups);
    cJSON_AddNumberToObject(row, "bytes", (double)work->look_ups * sizeof(PairSlot));
    if (parser == PARSER_PLANAR) /* two additions and two comparisons a split */
        cJSON_AddNumberToObject(row, "operations", 4.0 * (double)work->span_splits);
    return row;
}

static void report(Task *task, const Model *model)
{
    Workload all = workload_of(task, model->counts->corpus, MAX_PARSE_WORDS);
    Workload brief = workload_of(task, model->counts->corpus, SHORT_SENTENCE);
    cJSON *result = cJSON_CreateObject();
    cJSON_AddStringToObject(result, "device", device_info(task->device)->name);
    cJSON_AddNumberToObject(result, "pairs", model->counts->pairs->table.distinct);
    cJSON_AddNumberToObject(result, "slots", model->counts->pairs->table.capacity);
    cJSON_AddItemToObject(result, "floor", measure(task, model, &all, "floor"));
    cJSON_AddItemToObject(result, "mst", measure(task, model, &all, "mst"));
    cJSON_AddItemToObject(result, "planar", measure(task, model, &all, "planar"));
    cJSON_AddItemToObject(result, "tmfg_floor", measure(task, model, &brief, "floor"));
    cJSON_AddItemToObject(result, "tmfg", measure(task, model, &brief, "tmfg"));

    char *text = cJSON_PrintUnformatted(result);
    if (task_ok(task))
        puts(text);
    cJSON_free(text);
    cJSON_Delete(result);
    g_ptr_array_unref(all.passages);
    g_ptr_array_unref(brief.passages);
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: bench-parsers CORPUS\n", stderr);
        return 2;
    }
    const char *choice = g_getenv("LGD_TEST_DEVICE");
    Task task = {0};
    g_autoptr(Device) device = device_open(choice ? choice : "auto", 0, &task.error);
    task.device = device;
    g_autoptr(Model) model = device ? model_new(&task, WINDOW) : NULL;
    if (model)
        load_corpus(&task, model, argv[1]);
    if (model && task_ok(&task))
        report(&task, model);
    if (!task_ok(&task))
        fprintf(stderr, "bench-parsers: %s\n", task.error.message);
    return !task_ok(&task);
}
