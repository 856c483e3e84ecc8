#include "daemon/learn/vectors/dense_vectors.h"

#include <math.h>

#include "daemon/base/parallel.h"

/* Neighbours tell what a word can stand in for, and the window what it is about. */
static const float NEIGHBOUR_WEIGHT = 0.75F;
/* The first singular values are far the largest, and would otherwise decide every cosine. */
static const double SINGULAR_POWER = 0.25;
/* Rarer contexts add noise, and the dense work grows with their number. */
enum { MOST_CONTEXTS = 20000 };

enum { WINDOW_BLOCK, LEFT_BLOCK, RIGHT_BLOCK, BLOCK_COUNT };

/* A table of pairs, and what chance would give each: its row's total times its context's share. */
typedef struct {
    const PairTable *table;
    Buffer *totals, *shares; /* floats, by rank */
    uint32_t right_block, left_block;
    float weight;
} Evidence;

/* `totals` are by rank. */
static void set_margins(Task *task, Evidence *evidence, const float *totals, uint32_t word_count)
{
    g_autofree float *shares = g_new(float, word_count);
    double sum = 0;
    for (uint32_t rank = 0; rank < word_count; rank++)
        sum += totals[rank];
    for (uint32_t rank = 0; rank < word_count; rank++)
        shares[rank] = (float)(totals[rank] / MAX(sum, 1));
    evidence->totals = buffer_from(task, totals, word_count * sizeof(float));
    evidence->shares = buffer_from(task, shares, word_count * sizeof(float));
}

static Evidence in_window(Task *task, const Counts *counts, const Ranking *ranking)
{
    uint32_t word_count = counts->vocabulary->word_count;
    size_t size = word_count * sizeof(uint64_t);
    g_autofree uint64_t *left = buffer_download(task, counts->pairs->left_totals, size);
    g_autofree uint64_t *right = buffer_download(task, counts->pairs->right_totals, size);
    g_autofree float *totals = g_new(float, word_count);
    for (uint32_t rank = 0; rank < word_count; rank++)
        totals[rank] = (float)(left[ranking->words[rank]] + right[ranking->words[rank]]);
    Evidence evidence = {&counts->pairs->table, NULL, NULL, WINDOW_BLOCK, WINDOW_BLOCK, 1};
    set_margins(task, &evidence, totals, word_count);
    return evidence;
}

static Evidence side_by_side(Task *task, const Counts *counts, const Ranking *ranking,
                             const PairTable *bigrams)
{
    uint32_t word_count = counts->vocabulary->word_count;
    g_autofree float *totals = g_new(float, word_count);
    for (uint32_t rank = 0; rank < word_count; rank++)
        totals[rank] = (float)counts->vocabulary->words[ranking->words[rank]].count;
    Evidence evidence = {bigrams, NULL, NULL, RIGHT_BLOCK, LEFT_BLOCK, NEIGHBOUR_WEIGHT};
    set_margins(task, &evidence, totals, word_count);
    return evidence;
}

typedef struct {
    const Ranking *ranking;
    uint32_t word_count, row_count, context_count;
    Evidence evidence[2];
} Contexts;

/* Returns the number of entries. With `keys` NULL it only counts them. */
static uint32_t find_entries(Task *task, const Contexts *contexts, Buffer *keys, Buffer *values)
{
    uint32_t block = contexts->context_count;
    g_autoptr(Buffer) length = buffer_zeroed(task, sizeof(uint32_t));
    for (size_t i = 0; i < G_N_ELEMENTS(contexts->evidence); i++) {
        const Evidence *evidence = &contexts->evidence[i];
        launch(task, "vectors/contexts.entries", evidence->table->capacity, evidence->table->slots,
               evidence->table->capacity, contexts->ranking->device_ranks, contexts->word_count,
               contexts->row_count, block, evidence->totals, evidence->shares,
               evidence->right_block * block, evidence->left_block * block,
               column_bits(BLOCK_COUNT * block), evidence->weight, length, keys, values);
        task_step(task, "contexts", 0, 1);
    }
    return buffer_uint(task, length, 0);
}

SparseMatrix *context_matrix(Task *task, const Counts *counts, uint32_t row_count,
                             uint32_t context_count)
{
    const Ranking *ranking = counts_ranking(task, counts);
    if (!ranking)
        return NULL;
    uint32_t word_count = counts->vocabulary->word_count;
    PairTable bigrams = counts_bigram_table(task, counts, word_count);
    if (2 * ((uint64_t)counts->pairs->table.distinct + bigrams.distinct) > UINT32_MAX)
        task_fail(task, ERROR_MEMORY, "vectors are made from at most %d pairs", INT32_MAX);
    Contexts contexts = {
        ranking,
        word_count,
        row_count,
        context_count,
        {in_window(task, counts, ranking), side_by_side(task, counts, ranking, &bigrams)}};

    uint32_t entry_count = find_entries(task, &contexts, NULL, NULL);
    g_autoptr(Buffer) keys = buffer_new(task, entry_count * sizeof(uint64_t));
    g_autoptr(Buffer) values = buffer_new(task, entry_count * sizeof(float));
    find_entries(task, &contexts, keys, values);
    pair_table_clear(&bigrams);
    for (size_t i = 0; i < G_N_ELEMENTS(contexts.evidence); i++) {
        buffer_free(contexts.evidence[i].totals);
        buffer_free(contexts.evidence[i].shares);
    }
    return sparse_matrix_new(task, row_count, BLOCK_COUNT * context_count, keys, values,
                             entry_count);
}

static uint32_t words_seen(const Vocabulary *vocabulary, uint64_t minimum_count)
{
    uint32_t count = 0;
    for (uint32_t word = 0; word < vocabulary->word_count; word++)
        count += vocabulary->words[word].count >= minimum_count;
    return count;
}

typedef struct {
    float *cells;
    uint32_t dimensions;
} Vectors;

static void normalise(void *context, uint32_t first, uint32_t end)
{
    const Vectors *vectors = context;
    for (size_t word = first; word < end; word++) {
        float *vector = vectors->cells + word * vectors->dimensions, squares = 0;
        for (uint32_t i = 0; i < vectors->dimensions; i++)
            squares += vector[i] * vector[i];
        float scale = squares > 0 ? 1 / sqrtf(squares) : 0;
        for (uint32_t i = 0; i < vectors->dimensions; i++)
            vector[i] *= scale;
    }
}

GBytes *dense_vectors(Task *task, const Counts *counts, uint64_t minimum_count, uint32_t dimensions)
{
    uint32_t row_count = words_seen(counts->vocabulary, minimum_count);
    if (dimensions > MOST_DENSE_DIMENSIONS)
        task_fail(task, ERROR_USAGE, "a dense vector has at most %d dimensions",
                  MOST_DENSE_DIMENSIONS);
    if (row_count == 0)
        task_fail(task, ERROR_NOT_READY,
                  "no word was seen %" G_GUINT64_FORMAT " times: give a lower --min-count",
                  minimum_count);
    g_autoptr(SparseMatrix) matrix =
        task_ok(task) ? context_matrix(task, counts, row_count, MIN(row_count, MOST_CONTEXTS))
                      : NULL;
    float *cells = matrix ? singular_vectors(task, matrix, dimensions, SINGULAR_POWER) : NULL;
    if (!cells)
        return NULL;
    parallel_ranges(row_count, normalise, &(Vectors){cells, dimensions});
    return g_bytes_new_take(cells, (size_t)row_count * dimensions * sizeof *cells);
}
