/* Times the three matrix tasks on a tokenized corpus, and prints one JSON object.
 *
 * Each runs on the portable kernels and, where there are some, on tensor units. Times are medians
 * on the wall clock. With a DIRECTORY, the vectors are written there for torch_baselines.py.
 * LGD_TEST_DEVICE picks the device; on a CPU the tasks are smaller, as the output shows. */
#include <cJSON.h>
#include <stdio.h>
#include <stdlib.h>

#include "daemon/learn/documents/cooccur.h"
#include "daemon/learn/similar/neighbours.h"
#include "daemon/text/text.h"

enum { WINDOW = 6, PIECE_BYTES = 16 << 20, RUNS = 3, SHORT_RUNS = 21, TOP = 20 };
enum { DENSE_ROWS = 2048, DENSE_COLUMNS = 4096 };

typedef struct {
    Task *task;
    const Ranking *ranking;
    const ConnectorVectors *vectors;
    const CosineIndex *dense_index;
    Postings postings; /* the model's, cut to the first documents */
    uint32_t word_count, neighbour_words, bitset_words;
    uint64_t dense_columns, list_products; /* of the last neighbour search */
    double share;
} Bench;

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

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* A first run, which compiles and allocates, is not counted. */
static double median_seconds(Bench *bench, void (*run)(Bench *bench), int runs)
{
    double seconds[SHORT_RUNS + 1];
    for (int i = 0; i <= runs; i++) {
        gint64 start = g_get_monotonic_time();
        run(bench);
        task_finish(bench->task);
        seconds[i] = (double)(g_get_monotonic_time() - start) / 1e6;
    }
    qsort(seconds + 1, runs, sizeof *seconds, ascending);
    return seconds[1 + runs / 2];
}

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
static void run_dense_cosine(Bench *bench)
{
    buffer_free(cosine_index_matrix(bench->task, bench->dense_index));
}

/* From the sparse vectors to sorted lists on the host. */
static void run_neighbours(Bench *bench)
{
    Task *task = bench->task;
    g_autoptr(CosineIndex) index =
        cosine_index_new(task, bench->vectors, bench->ranking->words, bench->neighbour_words,
                         bench->share ? bench->share : cosine_dense_share(task));
    neighbour_lists_free(
        neighbours_of_places(task, index, 0, bench->neighbour_words, TOP, 0, UINT32_MAX));
    bench->dense_columns = index ? index->column_count : 0;
    bench->list_products = index ? index->list_products : 0;
}

/* From the postings, through both bit matrices, to the counts on the device. */
static void run_bitset(Bench *bench)
{
    WordList words = {bench->ranking->words, bench->bitset_words};
    buffer_free(cooccur_block(bench->task, &bench->postings, words, words));
}

static void run_similar(Bench *bench)
{
    uint32_t total = 0;
    g_autoptr(GArray) page =
        neighbours_of_symbol(bench->task, bench->vectors, bench->ranking->words[0],
                             bench->ranking->device_words, bench->word_count, 0, 0, TOP, &total);
    (void)page;
}

static void run_partners(Bench *bench)
{
    uint32_t total = 0;
    g_autoptr(GArray) page =
        cooccur_partners(bench->task, &bench->postings, bench->ranking, bench->ranking->words[0],
                         MEASURE_PHI, 1, 0, TOP, &total);
    (void)page;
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
    add_row(path, "cosine", median_seconds(bench, run_dense_cosine, SHORT_RUNS),
            (double)DENSE_ROWS * DENSE_ROWS * DENSE_COLUMNS);

    double seconds = median_seconds(bench, run_neighbours, RUNS);
    double pairs = (double)bench->neighbour_words * bench->neighbour_words;
    cJSON *row = add_row(path, "neighbours", seconds, pairs * (double)bench->dense_columns);
    cJSON_AddNumberToObject(row, "dense_columns", (double)bench->dense_columns);
    cJSON_AddNumberToObject(row, "list_products", (double)bench->list_products);
    /* Each dot is written, read, and written again as a cosine. */
    cJSON_AddNumberToObject(row, "bytes", 3 * pairs * sizeof(uint32_t));

    add_row(path, "bitset", median_seconds(bench, run_bitset, RUNS),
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

static void time_all(Bench *bench, cJSON *report, uint32_t documents)
{
    Task *task = bench->task;
    cJSON_AddNumberToObject(report, "similar_seconds",
                            median_seconds(bench, run_similar, SHORT_RUNS));
    cJSON_AddNumberToObject(report, "partners_seconds",
                            median_seconds(bench, run_partners, SHORT_RUNS));
    bench->postings.document_count = MIN(bench->postings.document_count, documents);
    cJSON_AddNumberToObject(report, "vector_entries", bench->vectors->entry_count);
    cJSON_AddNumberToObject(report, "neighbour_words", bench->neighbour_words);
    cJSON_AddNumberToObject(report, "bitset_words", bench->bitset_words);
    cJSON_AddNumberToObject(report, "bitset_documents", bench->postings.document_count);

    g_autofree uint32_t *symbols = g_new(uint32_t, DENSE_ROWS);
    for (uint32_t row = 0; row < DENSE_ROWS; row++)
        symbols[row] = row;
    g_autoptr(ConnectorVectors) dense = random_dense_vectors(task);
    g_autoptr(CosineIndex) index = cosine_index_new(task, dense, symbols, DENSE_ROWS, 0);
    bench->dense_index = index;
    if (product_uses_tensor_units(task, CELLS_BYTES) && product_uses_tensor_units(task, CELLS_BITS))
        time_path(bench, cJSON_AddObjectToObject(report, "ptx"));
    if (g_getenv("SWEEP")) {                                     /*SWEEP*/
        for (int k = 0; k < 5; k++) {                            /*SWEEP*/
            bench->share = 1.0 / (int[]){10, 16, 24, 32, 48}[k]; /*SWEEP*/
            double s = median_seconds(bench, run_neighbours, 1); /*SWEEP*/
            device_profile_start(task->device);                  /*SWEEP*/
            run_neighbours(bench);                               /*SWEEP*/
            fprintf(stderr, "1/%.0f %.4f cols %lu lists %.3g product %.4f score %.4f\n",
                    1 / bench->share, s, bench->dense_columns, (double)bench->list_products,
                    device_profile_seconds(task->device, "product"),
                    device_profile_seconds(task->device, "cosine_index.score")); /*SWEEP*/
        }                                                                        /*SWEEP*/
        bench->share = 0;                                                        /*SWEEP*/
        device_profile_start(task->device);                                      /*SWEEP*/
        run_neighbours(bench);                                                   /*SWEEP*/
        run_bitset(bench);                                                       /*SWEEP*/
        return;                                                                  /*SWEEP*/
    }                                                                            /*SWEEP*/
    product_forbid_tensor_units(true);
    time_path(bench, cJSON_AddObjectToObject(report, "portable"));
    bench->dense_index = NULL;
}

static void run(Task *task, const char *corpus, const char *directory, cJSON *report)
{
    g_autoptr(Model) model = model_new(task, WINDOW);
    load_corpus(task, model, corpus);
    if (!task_ok(task))
        return;
    Bench bench = {.task = task, .ranking = counts_ranking(task, model->counts)};
    model_sections(task, model);
    gint64 start = g_get_monotonic_time();
    bench.vectors = model_word_vectors(task, model);
    gint64 middle = g_get_monotonic_time();
    const Postings *postings = model_postings(task, model);
    if (!task_finish(task))
        return;
    const DeviceInfo *info = device_info(task->device);
    cJSON_AddStringToObject(report, "device", info->name);
    cJSON_AddNumberToObject(report, "vectors_seconds", (double)(middle - start) / 1e6);
    cJSON_AddNumberToObject(report, "postings_seconds",
                            (double)(g_get_monotonic_time() - middle) / 1e6);

    bench.postings = *postings;
    bench.word_count = postings->word_count;
    bench.neighbour_words = MIN(bench.word_count, info->is_gpu ? 100000 : 10000);
    bench.bitset_words = MIN(bench.word_count, info->is_gpu ? 10000 : 1000);
    if (directory)
        save_vectors(&bench, directory);
    time_all(&bench, report, info->is_gpu ? 1000000 : 100000);
}

int main(int count, char **words)
{
    if (count < 2 || count > 3) {
        fputs("usage: bench-matrices CORPUS [DIRECTORY]\n", stderr);
        return 2;
    }
    const char *choice = g_getenv("LGD_TEST_DEVICE");
    Task task = {0};
    g_autoptr(Device) device = task.device = device_open(choice ? choice : "auto", 0, &task.error);
    cJSON *report = cJSON_CreateObject();
    if (device)
        run(&task, words[1], words[2], report);
    g_autofree char *text = cJSON_PrintUnformatted(report);
    cJSON_Delete(report);
    if (task_ok(&task))
        puts(text);
    else
        fprintf(stderr, "bench-matrices: %s\n", task.error.message);
    return !task_ok(&task);
}
