/* The vocabulary's TMFG: on random weights, and on a model's MI and cosines. */
#include <math.h>
#include <string.h>

#include "daemon/learn/graph/graph.h"
#include "daemon/learn/graph/tmfg.h"
#include "daemon/learn/similar/vectors.h"
#include "tests/reference/graph.h"
#include "tests/support/random_corpus.h"

DEVICE_SUITE(graph);

static void check_links(const uint32_t *links, Square square)
{
    g_autoptr(GArray) expected = reference_graph(square);
    cr_assert_eq(expected->len, tmfg_link_count(square.length));
    for (guint i = 0; i < expected->len; i++)
        if (links[i] != g_array_index(expected, uint32_t, i))
            cr_assert_fail("link %u among %u nodes differs", i, square.length);
}

/* Weights take 2 * levels + 1 values over their whole range: few levels make many ties. */
static void check_random_weights(uint32_t count, int32_t levels)
{
    size_t side = GRAPH_SIDE(count);
    g_autofree int32_t *padded = g_new(int32_t, side * side);
    g_autofree int32_t *scores = g_new(int32_t, (size_t)count * count);
    for (size_t row = 0; row < side; row++) {
        for (size_t column = 0; column <= row; column++) {
            int32_t level = (int32_t)random_below(2 * levels + 1) - levels;
            int32_t weight = levels ? level * (MAX_WEIGHT / levels) : -MAX_WEIGHT;
            padded[row * side + column] = padded[column * side + row] = weight;
            if (row < count)
                scores[row * count + column] = scores[column * count + row] = weight;
        }
    }
    g_autoptr(Buffer) weights = buffer_from(test_task, padded, side * side * sizeof *padded);
    g_autoptr(Buffer) built = tmfg_build(test_task, weights, count);
    g_autofree uint32_t *links = buffer_download(test_task, built, buffer_size(built));
    assert_task_ok();
    check_links(links, (Square){count, scores});
}

Test(graph, random_weights_give_the_reference_graph_ties_included)
{
    const uint32_t counts[] = {1, 2, 3, 4, 5, 17, 16, 100, 700};
    for (size_t i = 0; i < test_size(G_N_ELEMENTS(counts), 6); i++) {
        check_random_weights(counts[i], MAX_WEIGHT);
        check_random_weights(counts[i], 1);
        check_random_weights(test_size(counts[i], 6), 0);
    }
}

/* Each node is drawn only to the three before it, so the best graph is known at any size. */
Test(graph, thousands_of_nodes_find_a_planted_chain)
{
    uint32_t count = test_size(4500, 9), side = GRAPH_SIDE(count);
    g_autofree int32_t *square = g_new0(int32_t, (size_t)side * side);
    for (size_t node = 0; node < count; node++)
        for (size_t other = node + 1; other < MIN(node + 4, count); other++)
            square[node * side + other] = square[other * side + node] = 1000;
    g_autoptr(Buffer) weights = buffer_from(test_task, square, sizeof *square * side * side);
    g_autoptr(Buffer) built = tmfg_build(test_task, weights, count);
    g_autofree uint32_t *links = buffer_download(test_task, built, buffer_size(built));
    assert_task_ok();
    g_autoptr(GHashTable) distinct = g_hash_table_new(NULL, NULL);
    for (uint32_t i = 0; i < tmfg_link_count(count); i++) {
        uint32_t distance = LINK_RIGHT(links[i]) - LINK_LEFT(links[i]);
        if (distance < 1 || distance > 3 || !g_hash_table_add(distinct, GUINT_TO_POINTER(links[i])))
            cr_assert_fail("link %u is not one of the chain's", i);
    }
}

/* MI without regard to order, in bits, counted from the text; NAN for a pair never seen. */
static double *count_information(const Batch *batch, const Counts *counts)
{
    size_t size = counts->vocabulary->word_count;
    g_autofree uint32_t *words = batch_word_ids(batch, counts);
    g_autofree double *totals = g_new0(double, size);
    double *table = g_new0(double, size *size), total = 0;
    for (uint32_t sentence = 0; sentence < batch->sentence_count; sentence++) {
        uint32_t end = batch->sentence_starts[sentence + 1];
        for (uint32_t left = batch->sentence_starts[sentence]; left < end; left++) {
            for (uint32_t right = left + 1; right < MIN(end, left + 7); right++, total += 2) {
                table[words[left] * size + words[right]]++;
                table[words[right] * size + words[left]]++;
                totals[words[left]]++;
                totals[words[right]]++;
            }
        }
    }
    for (size_t cell = 0; cell < size * size; cell++) {
        double expected = totals[cell / size] * totals[cell % size] / total;
        table[cell] = table[cell] ? log2(table[cell] / expected) : NAN;
    }
    return table;
}

/* The device rounds its logarithms, so near ties may fall either way: each step is held to be the
 * best within that error. */
static void check_steps_are_best(const Graph *graph, const double *gains)
{
    size_t count = graph->node_count;
    g_autofree bool *inside = g_new0(bool, count);
    for (uint32_t link = 0; link < 6; link++)
        inside[LINK_LEFT(graph->links[link])] = inside[LINK_RIGHT(graph->links[link])] = true;
    for (uint32_t first = 6; first < graph->link_count; first += 3) {
        size_t corners[3], node = 0;
        for (int i = 0; i < 3; i++) {
            uint32_t left = LINK_LEFT(graph->links[first + i]);
            uint32_t right = LINK_RIGHT(graph->links[first + i]);
            corners[i] = inside[left] ? left : right;
            node = inside[left] ? right : left;
        }
        const double *a = gains + corners[0] * count, *b = gains + corners[1] * count;
        const double *c = gains + corners[2] * count;
        for (size_t other = 0; other < count; other++)
            if (!inside[other] &&
                a[other] + b[other] + c[other] > a[node] + b[node] + c[node] + 1e-3)
                cr_assert_fail("node %zu suits the face of link %u better", other, first);
        inside[node] = true;
    }
}

Test(graph, the_graph_by_mi_follows_an_independent_count)
{
    g_autoptr(Batch) batch = random_batch(test_size(300, 8), 1, 12, test_size(300, 14));
    g_autoptr(Model) model = model_of_batch(batch);
    g_autoptr(Graph) graph =
        graph_new(test_task, model, GRAPH_OF_WORDS, GRAPH_BY_MI, test_size(150, 9));
    assert_task_ok();
    g_autofree double *information = count_information(batch, model->counts);
    size_t count = graph->node_count, size = model->counts->vocabulary->word_count;
    g_autofree double *gains = g_new(double, count *count);
    double unseen = -floor(log2((double)model->counts->pairs->total)) - 3;
    for (size_t cell = 0; cell < count * count; cell++) {
        double bits =
            information[graph->symbols[cell / count] * size + graph->symbols[cell % count]];
        gains[cell] = isnan(bits) ? unseen : bits;
    }
    check_steps_are_best(graph, gains);
    for (uint32_t i = 0; i < graph->link_count; i++) {
        double expected = gains[LINK_LEFT(graph->links[i]) * count + LINK_RIGHT(graph->links[i])];
        cr_assert_float_eq(isnan(graph->weights[i]) ? unseen : graph->weights[i], expected, 1e-9);
    }
}

Test(graph, the_graph_by_cosine_is_the_reference_graph_of_the_cosines)
{
    g_autoptr(Batch) batch = random_batch(test_size(300, 6), 1, 8, test_size(300, 12));
    g_autoptr(Model) model = model_of_batch(batch);
    g_autoptr(Graph) graph =
        graph_new(test_task, model, GRAPH_OF_WORDS, GRAPH_BY_COSINE, test_size(150, 7));
    assert_task_ok();
    size_t count = graph->node_count;
    g_autoptr(Buffer) matrix = vectors_cosine_matrix(
        test_task, model_word_vectors(test_task, model), graph->symbols, count);
    g_autofree float *cosines = buffer_download(test_task, matrix, count * count * sizeof *cosines);
    g_autofree int32_t *scores = g_new(int32_t, count * count);
    for (size_t cell = 0; cell < count * count; cell++)
        scores[cell] = (int32_t)(cosines[cell] * MAX_WEIGHT);
    check_links(graph->links, (Square){count, scores});
    for (uint32_t i = 0; i < graph->link_count; i++) {
        float expected = cosines[LINK_LEFT(graph->links[i]) * count + LINK_RIGHT(graph->links[i])];
        cr_assert_float_eq(graph->weights[i], expected, 1e-6);
    }
}
