#include <math.h>
#include <string.h>

#include "daemon/learn/similar/cosine_means.h"
#include "daemon/learn/similar/neighbours.h"
#include "tests/reference/cosine.h"
#include "tests/support/random_corpus.h"

DEVICE_SUITE(cosine);

#define TOLERANCE 1e-6

/* Vectors on the device, and their twins as dense rows of `width` connectors. */
typedef struct {
    uint32_t count, width;
    double *rows;
    ConnectorVectors *vectors;
} Twins;

static void twins_clear(Twins *twins)
{
    g_free(twins->rows);
    vectors_free(twins->vectors);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Twins, twins_clear)

static Twins twins_of(ConnectorVectors *vectors, const uint64_t *counts, uint32_t width)
{
    assert_task_ok();
    Twins twins = {vectors->symbol_count, width,
                   g_new(double, (size_t)vectors->symbol_count *width), vectors};
    for (size_t row = 0; row < twins.count; row++)
        reference_weights(counts + row * width, width, twins.rows + row * width);
    return twins;
}

/* Most rows are short and many are equal; some are empty, some full, some have huge counts. */
static Twins random_twins(uint32_t count, uint32_t width)
{
    g_autofree uint64_t *counts = g_new0(uint64_t, (size_t)count * width);
    g_autoptr(GArray) keys = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    for (uint32_t row = 0; row < count; row++) {
        uint64_t *own = counts + (size_t)row * width;
        for (uint32_t left = random_below(8); left > 0; left--)
            own[(uint32_t)pow(width, g_rand_double(test_random))] += 1 + random_below(3) / 2;
        for (uint32_t connector = 0; connector < width; connector++) {
            if (row % 50 == 7)
                own[connector] += (uint64_t)random_below(1000) << (row % 100 == 7 ? 24 : 0);
            uint64_t key = PAIR_KEY(row, connector);
            g_array_append_vals(keys, &key, own[connector] > 0);
            g_array_append_vals(values, &own[connector], own[connector] > 0);
        }
    }
    g_autoptr(Buffer) key_buffer = buffer_from(test_task, keys->data, keys->len * sizeof(uint64_t));
    g_autoptr(Buffer) count_buffer =
        buffer_from(test_task, values->data, values->len * sizeof(uint64_t));
    PairList list = {keys->len, key_buffer, count_buffer};
    return twins_of(vectors_from_counts(test_task, &list, count), counts, width);
}

static double true_cosine(const Twins *twins, size_t symbol, size_t other)
{
    return reference_cosine(twins->rows + symbol * twins->width, twins->rows + other * twins->width,
                            twins->width);
}

static uint32_t *shuffled_symbols(uint32_t count)
{
    uint32_t *symbols = g_new0(uint32_t, count);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t other = random_below(i + 1);
        symbols[i] = symbols[other];
        symbols[other] = i;
    }
    return symbols;
}

Test(cosine, the_matrix_is_right_however_connectors_are_split)
{
    g_auto(Twins) twins = random_twins(test_size(700, 12), test_size(1200, 24));
    g_autofree uint32_t *symbols = shuffled_symbols(twins.count);
    uint32_t count = test_size(300, 10);
    size_t size = (size_t)count * count * sizeof(float);
    g_autoptr(Buffer) buffer = vectors_cosine_matrix(test_task, twins.vectors, symbols, count);
    g_autofree float *matrix = buffer_download(test_task, buffer, size);
    assert_task_ok();
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t j = 0; j < count; j++)
            if (fabs(matrix[i * count + j] - true_cosine(&twins, symbols[i], symbols[j])) >
                    TOLERANCE ||
                matrix[i * count + j] != matrix[j * count + i] || matrix[i * count + j] > 1)
                cr_assert_fail("cosine %u, %u is %.7f", i, j, matrix[i * count + j]);

    for (uint32_t share = 0; share < test_size(3, 0); share += 2) {
        g_autoptr(CosineIndex) index =
            cosine_index_new(test_task, twins.vectors, symbols, count, share);
        g_autoptr(Buffer) other = cosine_index_matrix(test_task, index);
        g_autofree void *again = buffer_download(test_task, other, size);
        assert_task_ok();
        cr_assert_eq(share ? index->column_count : index->list_count, 0);
        cr_assert_eq(memcmp((void *)matrix, again, size), 0);
    }
}

/* Checks one symbol's whole list against the reference, and returns it with places for ids. */
static GArray *checked_list(const Twins *twins, const uint32_t *symbols, uint32_t place,
                            double threshold)
{
    g_autoptr(Buffer) candidates = buffer_from(test_task, symbols, twins->count * sizeof *symbols);
    uint32_t total = 0, surely = 0;
    Probe probe = {symbols[place], twins->vectors, symbols[place]};
    GArray *list = neighbours_of_vector(test_task, twins->vectors, probe, candidates, twins->count,
                                        threshold, 0, UINT32_MAX, &total);
    assert_task_ok();
    g_autofree uint32_t *places = g_new(uint32_t, twins->count);
    for (uint32_t other = 0; other < twins->count; other++)
        places[symbols[other]] = other;

    for (uint32_t i = 0; i < total; i++) {
        Neighbour *item = &g_array_index(list, Neighbour, i);
        double cosine = true_cosine(twins, symbols[place], item->id);
        item->id = places[item->id];
        surely += cosine > threshold + TOLERANCE;
        bool in_order = i == 0 || item[-1].cosine > item->cosine ||
                        (item[-1].cosine == item->cosine && item[-1].id < item->id);
        if (!in_order || item->id == place || fabs(item->cosine / 1e6 - cosine) > TOLERANCE ||
            cosine < threshold - TOLERANCE || cosine == 0)
            cr_assert_fail("neighbour %u of place %u is wrong", i, place);
    }
    for (uint32_t other = 0; other < twins->count; other++)
        surely -= other != symbols[place] &&
                  true_cosine(twins, symbols[place], other) > threshold + TOLERANCE;
    cr_assert_eq(surely, 0);
    return list;
}

static void check_lists(const Twins *twins, const uint32_t *symbols, const CosineIndex *index,
                        uint32_t first, uint32_t count, uint32_t top, double threshold)
{
    g_autoptr(NeighbourLists) lists =
        neighbours_of_places(test_task, index, first, count, top, threshold, UINT32_MAX);
    assert_task_ok();
    cr_assert_eq(lists->starts->len, count + 1);
    const uint32_t *starts = &g_array_index(lists->starts, uint32_t, 0);
    for (uint32_t row = count - 1; row < count; row -= count / 12 + 1) {
        g_autoptr(GArray) expected = checked_list(twins, symbols, first + row, threshold);
        uint32_t length = MIN(expected->len, top);
        cr_assert_eq(starts[row + 1] - starts[row], length);
        cr_assert(length == 0 || memcmp(&g_array_index(lists->neighbours, Neighbour, starts[row]),
                                        expected->data, length * sizeof(Neighbour)) == 0);
    }
}

Test(cosine, neighbours_by_top_and_threshold_agree_with_the_reference)
{
    g_auto(Twins) twins = random_twins(test_size(COSINE_TILE + 900, 20), test_size(300, 10));
    g_autofree uint32_t *symbols = shuffled_symbols(twins.count);
    g_autoptr(CosineIndex) index =
        cosine_index_new(test_task, twins.vectors, symbols, twins.count, test_size(5, 30) / 100.0);
    assert_task_ok();
    cr_assert(index->column_count > 0 && index->list_count > 0);
    check_lists(&twins, symbols, index, twins.count - 2, 2, 3, 0);
    if (test_size(0, 1))
        return;
    check_lists(&twins, symbols, index, 100, 40, 300, 0.1);
    check_lists(&twins, symbols, index, COSINE_TILE - 90, 200, UINT32_MAX, 0.5);
    check_lists(&twins, symbols, index, 0, 40, UINT32_MAX, 1);
    device_set_memory_budget(test_task->device, device_memory_used(test_task->device) + (8 << 20));
    check_lists(&twins, symbols, index, 50, 400, 20, 0);

    g_autoptr(NeighbourLists) few = neighbours_of_places(test_task, index, 0, 100, 20, 0, 50);
    assert_task_ok();
    cr_assert(few->neighbours->len >= 50 && few->neighbours->len < 70);
}

/* Counts the connectors of a pool on the host, with `modulus` folding their symbols together. */
static Twins twins_of_pool(const SectionPool *pool, uint32_t count, uint32_t modulus)
{
    g_autofree uint32_t *heads = buffer_download(test_task, pool->heads, pool->count * 4ul);
    g_autofree uint64_t *times = buffer_download(test_task, pool->counts, pool->count * 8ul);
    g_autofree uint32_t *starts = buffer_download(test_task, pool->starts, pool->count * 4ul + 4);
    g_autofree uint32_t *connectors =
        buffer_download(test_task, pool->connectors, pool->connector_count * 4ul);
    g_autofree uint64_t *counts = g_new0(uint64_t, 2ul * count * count);
    g_autofree uint32_t *folded = g_new(uint32_t, count);
    for (uint32_t symbol = 0; symbol < count; symbol++)
        folded[symbol] = symbol % modulus;
    for (uint32_t section = 0; section < pool->count; section++)
        for (uint32_t i = starts[section]; i < starts[section + 1]; i++)
            counts[2 * count * heads[section] + connectors[i] % (2 * modulus)] += times[section];
    g_autoptr(Buffer) substitutes =
        modulus < count ? buffer_from(test_task, folded, count * sizeof *folded) : NULL;
    return twins_of(vectors_new(test_task, pool, count, substitutes), counts, 2 * count);
}

static void check_dense_rows(const Twins *twins, const Counts *counts)
{
    g_autoptr(GArray) connectors =
        vectors_commonest_connectors(test_task, twins->vectors, counts, UINT32_MAX);
    g_autofree uint32_t *symbols = shuffled_symbols(twins->count);
    g_autofree float *rows =
        vectors_dense_rows(test_task, twins->vectors, symbols, twins->count, connectors);
    assert_task_ok();
    g_autofree double *axis = g_new0(double, twins->width);
    double squares = 0;
    for (uint32_t column = 0, before = UINT32_MAX; column < connectors->len; column++) {
        uint32_t connector = g_array_index(connectors, uint32_t, column), holders = 0;
        axis[connector] = 1;
        for (uint32_t row = 0; row < twins->count; row++) {
            double value = rows[row * connectors->len + column];
            const double *twin = twins->rows + symbols[row] * twins->width;
            if (fabs(value - reference_cosine(twin, axis, twins->width)) > TOLERANCE)
                cr_assert_fail("row %u, column %u is %f", row, column, value);
            holders += value > 0;
            squares += value * value;
        }
        axis[connector] = 0;
        cr_assert(holders > 0 && holders <= before);
        before = holders;
    }
    cr_assert_float_eq(squares, twins->count, 1e-3);
}

static void check_shared_connectors(const Twins *twins, const Counts *counts)
{
    const Ranking *ranking = counts_ranking(test_task, counts);
    const double *row = twins->rows, *other = twins->rows + twins->width;
    uint32_t total = 0, cosine = 0, shared = 0;
    g_autoptr(GArray) list =
        shared_connectors(test_task, twins->vectors, ranking, 0, 1, 0, UINT32_MAX, &total, &cosine);
    assert_task_ok();
    double dot = 0, before = 1;
    for (uint32_t connector = 0; connector < twins->width; connector++) {
        dot += row[connector] * other[connector];
        shared += row[connector] * other[connector] > 0;
    }
    cr_assert(total == shared && list->len == shared && shared > 0);
    cr_assert_float_eq(cosine / 1e6, true_cosine(twins, 0, 1), TOLERANCE);
    for (uint32_t i = 0; i < total; i++) {
        SharedConnector item = g_array_index(list, SharedConnector, i);
        cr_assert_float_eq(item.share, row[item.connector] * other[item.connector] / dot, 1e-12);
        cr_assert_leq(item.share, before);
        before = item.share;
    }
}

Test(cosine, vectors_count_the_connectors_of_sections)
{
    g_autoptr(Batch) batch =
        random_batch(test_size(1500, 8), 2, test_size(12, 4), test_size(90, 4));
    g_autoptr(Model) model = model_of_batch(batch);
    const SectionPool *pool = model_sections(test_task, model);
    assert_task_ok();
    uint32_t count = model->counts->vocabulary->word_count;
    g_auto(Twins) plain = twins_of_pool(pool, count, count);
    g_auto(Twins) substituted = twins_of_pool(pool, count, 3);
    check_dense_rows(&plain, model->counts);
    check_dense_rows(&substituted, model->counts);
    check_shared_connectors(&plain, model->counts);
}

/* No member would have gained more than each seed did, in its turn. */
static void check_seeds(const Twins *twins, const Members *members)
{
    g_autofree double *nearest = g_new0(double, members->count);
    for (uint32_t cluster = 0; cluster < members->cluster_count; cluster++) {
        double best = 0, chosen = -1;
        uint32_t seed = 0;
        for (uint32_t member = 0; member < members->count; member++) {
            double gain = 0;
            for (uint32_t other = 0; other < members->count; other++)
                gain += members->importances[other] *
                        fmax(true_cosine(twins, members->symbols[member], members->symbols[other]) -
                                 nearest[other],
                             0);
            best = fmax(best, gain);
            if (members->clusters[member] == cluster)
                chosen = gain, seed = member;
        }
        cr_assert_float_eq(chosen, best, 0.01);
        for (uint32_t other = 0; other < members->count; other++)
            nearest[other] = fmax(nearest[other], true_cosine(twins, members->symbols[seed],
                                                              members->symbols[other]));
    }
}

/* Each member went to the nearest mean of the clusters before, as far as 8 bits can tell. */
static void check_sweep(const Twins *twins, const Members *members, const uint32_t *before)
{
    size_t width = twins->width;
    g_autofree double *means = g_new0(double, members->cluster_count *width);
    for (uint32_t member = 0; member < members->count; member++) {
        const double *row = twins->rows + members->symbols[member] * width;
        double squares = 0;
        for (size_t i = 0; i < width; i++)
            squares += row[i] * row[i];
        for (size_t i = 0; i < width && before[member] != NO_ID; i++)
            means[before[member] * width + i] +=
                members->importances[member] * row[i] / sqrt(squares);
    }
    for (uint32_t member = 0; member < members->count; member++) {
        const double *row = twins->rows + members->symbols[member] * width;
        uint32_t own = members->clusters[member];
        double cosine = own == NO_ID ? 0 : reference_cosine(row, means + own * width, width);
        for (uint32_t cluster = 0; cluster < members->cluster_count; cluster++)
            cr_assert_leq(reference_cosine(row, means + cluster * width, width), cosine + 0.02);
    }
}

Test(cosine, k_means_agrees_with_the_reference)
{
    g_auto(Twins) twins = random_twins(test_size(400, 12), test_size(300, 10));
    g_autofree uint32_t *symbols = shuffled_symbols(twins.count);
    uint32_t count = test_size(270, 8);
    g_autofree uint32_t *importances = g_new(uint32_t, count), *clusters = g_new(uint32_t, count);
    for (uint32_t member = 0; member < count; member++)
        importances[member] = 1 + random_below(20);
    Members members = {count, test_size(27, 2), symbols, importances, clusters};
    means_seed(test_task, twins.vectors, &members);
    assert_task_ok();
    check_seeds(&twins, &members);

    g_autoptr(GArray) connectors = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t connector = 0; connector < twins.width; connector++)
        g_array_append_val(connectors, connector);
    for (uint32_t sweep = 0; sweep < test_size(3, 1); sweep++) {
        g_autofree uint32_t *before = g_memdup2(clusters, count * sizeof *clusters);
        means_refine(test_task, twins.vectors, connectors, 1, &members);
        assert_task_ok();
        check_sweep(&twins, &members, before);
    }
}
