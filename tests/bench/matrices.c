/* Times the three matrix tasks, on tensor units where there are some and on the portable kernels.
 * On a CPU the tasks are smaller, as the report shows. */
#include "daemon/learn/documents/cooccur.h"
#include "daemon/learn/similar/neighbours.h"
#include "tests/bench/bench.h"

enum { RUNS = 3, SHORT_RUNS = 21, TOP = 20 };
enum { DENSE_ROWS = 2048, DENSE_COLUMNS = 4096 };

typedef struct {
    Task *task;
    const Ranking *ranking;
    const ConnectorVectors *vectors;
    const CosineIndex *dense_index;
    Postings postings; /* the model's, cut to the first documents */
    uint32_t neighbour_words, bitset_words;
    uint64_t dense_columns; /* of the last neighbour search */
} Bench;

static ConnectorVectors *random_dense_vectors(Task *task)
{
    uint32_t count = DENSE_ROWS * DENSE_COLUMNS;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autofree uint64_t *keys = g_new(uint64_t, count), *counts = g_new(uint64_t, count);
    for (uint32_t i = 0; i < count; i++) {
        keys[i] = PAIR_KEY(i / DENSE_COLUMNS, i % DENSE_COLUMNS);
        counts[i] = g_rand_int_range(random, 1, 1000);
    }
    g_autoptr(Buffer) key_buffer = buffer_from(task, keys, count * sizeof *keys);
    g_autoptr(Buffer) count_buffer = buffer_from(task, counts, count * sizeof *counts);
    return vectors_from_counts(task, &(PairList){count, key_buffer, count_buffer}, DENSE_ROWS);
}

/* From the dense matrix on the device to all cosines, as floats there. */
static double run_dense_cosine(void *context)
{
    const Bench *bench = context;
    gint64 start = g_get_monotonic_time();
    buffer_free(cosine_index_matrix(bench->task, bench->dense_index));
    return seconds_since(bench->task, start);
}

/* From the sparse vectors to sorted lists on the host. */
static double run_neighbours(void *context)
{
    Bench *bench = context;
    Task *task = bench->task;
    gint64 start = g_get_monotonic_time();
    g_autoptr(CosineIndex) index =
        cosine_index_new(task, bench->vectors, bench->ranking->words, bench->neighbour_words,
                         cosine_dense_share(task));
    neighbour_lists_free(
        neighbours_of_places(task, index, 0, bench->neighbour_words, TOP, 0, UINT32_MAX));
    bench->dense_columns = index ? index->column_count : 0;
    return seconds_since(task, start);
}

/* From the postings, through both bit matrices, to the counts on the device. */
static double run_bitset(void *context)
{
    const Bench *bench = context;
    WordList words = {bench->ranking->words, bench->bitset_words};
    gint64 start = g_get_monotonic_time();
    buffer_free(cooccur_block(bench->task, &bench->postings, words, words));
    return seconds_since(bench->task, start);
}

static cJSON *add_row(cJSON *parent, const char *name, double seconds, double multiply_adds)
{
    cJSON *row = cJSON_AddObjectToObject(parent, name);
    cJSON_AddNumberToObject(row, "seconds", seconds);
    cJSON_AddNumberToObject(row, "multiply_adds", multiply_adds);
    return row;
}

static void time_path(Bench *bench, cJSON *path)
{
    add_row(path, "cosine", median_seconds(run_dense_cosine, bench, SHORT_RUNS),
            (double)DENSE_ROWS * DENSE_ROWS * DENSE_COLUMNS);

    double seconds = median_seconds(run_neighbours, bench, RUNS);
    double pairs = (double)bench->neighbour_words * bench->neighbour_words;
    cJSON *row = add_row(path, "neighbours", seconds, pairs * (double)bench->dense_columns);
    /* Each dot is written, read, and written again as a cosine. */
    cJSON_AddNumberToObject(row, "bytes", 3 * pairs * sizeof(uint32_t));

    add_row(path, "bitset", median_seconds(run_bitset, bench, RUNS),
            (double)bench->bitset_words * bench->bitset_words * bench->postings.document_count);
}

static void save(Task *task, const char *directory, const char *name, const void *data, size_t size)
{
    g_autofree char *path = g_build_filename(directory, name, NULL);
    g_autoptr(GError) failure = NULL;
    if (!g_file_set_contents_full(path, data, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0644,
                                  &failure))
        task_fail(task, ERROR_STORE, "%s", failure->message);
}

static void save_vectors(const Bench *bench, const char *directory)
{
    Task *task = bench->task;
    const ConnectorVectors *vectors = bench->vectors;
    size_t entries = vectors->entry_count;
    g_autofree void *connectors = buffer_download(task, vectors->connectors, 4 * entries);
    g_autofree void *weights = buffer_download(task, vectors->weights, entries);
    save(task, directory, "starts.u32", vectors->host_starts, 4 * (vectors->symbol_count + 1ul));
    save(task, directory, "connectors.u32", connectors, 4 * entries);
    save(task, directory, "weights.u8", weights, entries);
    save(task, directory, "words.u32", bench->ranking->words, 4ul * bench->neighbour_words);
}

static void time_paths(Bench *bench, cJSON *report)
{
    Task *task = bench->task;
    g_autofree uint32_t *symbols = g_new(uint32_t, DENSE_ROWS);
    for (uint32_t row = 0; row < DENSE_ROWS; row++)
        symbols[row] = row;
    g_autoptr(ConnectorVectors) dense = random_dense_vectors(task);
    g_autoptr(CosineIndex) index = cosine_index_new(task, dense, symbols, DENSE_ROWS, 0);
    bench->dense_index = index;
    if (product_uses_tensor_units(task, CELLS_BYTES) && product_uses_tensor_units(task, CELLS_BITS))
        time_path(bench, cJSON_AddObjectToObject(report, "tensor"));
    product_forbid_tensor_units(true);
    time_path(bench, cJSON_AddObjectToObject(report, "portable"));
    bench->dense_index = NULL;
}

void bench_matrices(Task *task, Model *model, const char *directory, cJSON *report)
{
    Bench bench = {.task = task, .ranking = counts_ranking(task, model->counts)};
    bench.vectors = model_word_vectors(task, model);
    const Postings *postings = model_postings(task, model);
    if (!task_finish(task))
        return;
    bool is_gpu = device_info(task->device)->is_gpu;
    bench.postings = *postings;
    bench.postings.document_count = MIN(postings->document_count, is_gpu ? 1000000 : 100000);
    bench.neighbour_words = MIN(postings->word_count, is_gpu ? 100000 : 10000);
    bench.bitset_words = MIN(postings->word_count, is_gpu ? 10000 : 1000);
    cJSON_AddNumberToObject(report, "neighbour_words", bench.neighbour_words);
    cJSON_AddNumberToObject(report, "bitset_words", bench.bitset_words);
    cJSON_AddNumberToObject(report, "bitset_documents", bench.postings.document_count);
    if (directory)
        save_vectors(&bench, directory);
    time_paths(&bench, report);
}
