/* Lays out a passage's chart, and scores it by mutual information. */
#include "daemon/learn/parse/chart.h"

#include <math.h>
#include <string.h>

#include "kernels/parse/abi.h"

/* A chunk's size, in ints of device memory. Beside its cells, a token has symbols and links. */
enum { GPU_CHUNK = 120 << 20, CPU_CHUNK_A_CORE = 1 << 19, INTS_A_TOKEN = 8 };

/* Beyond this, every link but those between neighbours has the lowest score anyway. */
static const float HEAVIEST_DISTANCE_WEIGHT = 1024;

static uint32_t cells_of(uint32_t length)
{
    return length <= MAX_PARSE_WORDS ? CHART_CELLS(length) : 0;
}

/* Sets the chart's length_starts and cell_count. */
static void measure(Chart *chart, uint32_t *cell_starts)
{
    const Passage *passage = chart->passage;
    uint32_t counts[MAX_PARSE_WORDS + 2] = {0}, cell_count = 0;
    for (uint32_t sentence = 0; sentence < passage->sentence_count; sentence++) {
        uint32_t length = passage_length(passage, sentence);
        cell_starts[sentence] = cell_count;
        cell_count += cells_of(length);
        counts[MIN(length, MAX_PARSE_WORDS + 1)]++;
    }
    chart->cell_count = cell_starts[passage->sentence_count] = cell_count;
    for (uint32_t length = 0; length <= MAX_PARSE_WORDS; length++)
        chart->length_starts[length + 1] = chart->length_starts[length] + counts[length];
}

static void sort_by_length(const Chart *chart, uint32_t *sorted)
{
    const Passage *passage = chart->passage;
    uint32_t places[MAX_PARSE_WORDS + 2];
    memcpy(places, chart->length_starts, sizeof places);
    for (uint32_t sentence = 0; sentence < passage->sentence_count; sentence++)
        sorted[places[MIN(passage_length(passage, sentence), MAX_PARSE_WORDS + 1)]++] = sentence;
}

Chart *chart_new(Task *task, const Passage *passage)
{
    if (!task_ok(task))
        return NULL;
    g_autoptr(Chart) chart = g_new0(Chart, 1);
    chart->passage = passage;
    size_t bytes = ((size_t)passage->sentence_count + 1) * sizeof(uint32_t);
    g_autofree uint32_t *staging = g_malloc(bytes);

    measure(chart, staging);
    chart->cell_starts = buffer_from(task, staging, bytes);
    sort_by_length(chart, staging);
    chart->by_length =
        buffer_from(task, staging, chart->length_starts[MAX_PARSE_WORDS + 1] * sizeof *staging);
    chart->scores = buffer_new(task, chart->cell_count * sizeof(int32_t));
    return task_ok(task) ? g_steal_pointer(&chart) : NULL;
}

void chart_free(Chart *chart)
{
    if (!chart)
        return;
    buffer_free(chart->cell_starts);
    buffer_free(chart->scores);
    buffer_free(chart->by_length);
    g_free(chart);
}

uint32_t chart_sentences_that_fit(const Task *task, const uint32_t *starts, uint32_t count)
{
    const DeviceInfo *device = device_info(task->device);
    uint64_t quick =
        device->is_gpu ? GPU_CHUNK : (uint64_t)CPU_CHUNK_A_CORE * device->compute_units;
    /* Most of the room stays free, for the scorer's, the parser's and the caller's tables. */
    uint64_t limit = MIN(quick, buffer_room(task) / 4 / sizeof(int32_t)), size = 0;
    for (uint32_t sentence = 0; sentence < count; sentence++) {
        uint32_t length = starts[sentence + 1] - starts[sentence];
        size += cells_of(length) + (uint64_t)INTS_A_TOKEN * length;
        if (size > limit)
            return MAX(sentence, 1);
    }
    return count;
}

void chart_score_by_mi(Task *task, Chart *chart, const PairPool *pairs, const Buffer *symbols,
                       float distance_weight)
{
    if (!task_ok(task))
        return;
    const Passage *passage = chart->passage;
    g_autoptr(Buffer) ends = buffer_new(task, passage->token_count * sizeof(uint32_t[4]));
    launch(task, "parse/chart.describe_ends", passage->token_count, symbols, passage->token_count,
           pairs->left_totals, pairs->right_totals, pairs->symbol_count, ends);
    g_autoptr(Buffer) logs = buffer_new(task, (MAX_PARSE_WORDS + 1) * sizeof(int32_t));
    launch(task, "parse/chart.tabulate_logs", MAX_PARSE_WORDS + 1, pairs->total, logs);

    float weight = CLAMP(distance_weight, -HEAVIEST_DISTANCE_WEIGHT, HEAVIEST_DISTANCE_WEIGHT);
    uint32_t count = chart->length_starts[MAX_PARSE_WORDS + 1];
    launch(task, "parse/chart.score", (size_t)count * SCORER_LANES, chart->by_length, count,
           passage->starts, chart->cell_starts, ends, pairs->table.slots, pairs->table.capacity,
           logs, (int32_t)lroundf(weight * 65536), chart->scores);
}
