/* Chooses a graph's nodes, and weighs their pairs by MI or by cosine. */
#include "daemon/learn/graph/graph.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "daemon/learn/graph/tmfg.h"
#include "daemon/learn/similar/vectors.h"
#include "proto/wire/counted.h"

enum { ONE_BIT = 65536 };

typedef struct {
    uint32_t symbol;
    uint64_t count;
    const char *name;
} Candidate;

static void allocate_nodes(Graph *graph, uint32_t count)
{
    graph->node_count = count;
    graph->symbols = g_new0(uint32_t, count);
    graph->counts = g_new0(uint64_t, count);
}

static void choose_words(Task *task, const Counts *counts, uint32_t size, Graph *graph)
{
    const Ranking *ranking = counts_ranking(task, counts);
    if (!ranking)
        return;
    allocate_nodes(graph, MIN(size, counts->vocabulary->word_count));
    for (uint32_t node = 0; node < graph->node_count; node++) {
        graph->symbols[node] = ranking->words[node];
        graph->counts[node] = counts->vocabulary->words[ranking->words[node]].count;
    }
}

static int commonest_first(const void *a, const void *b)
{
    const Candidate *first = a, *second = b;
    if (first->count != second->count)
        return first->count > second->count ? -1 : 1;
    return strcmp(first->name, second->name);
}

static void choose_classes(Task *task, Model *model, uint32_t size, Graph *graph)
{
    const Classes *classes = model_classes(task, model);
    if (!classes)
        return;
    const Vocabulary *vocabulary = model->counts->vocabulary;
    g_autofree Candidate *candidates = g_new0(Candidate, classes->class_count);
    for (uint32_t id = 0; id < classes->class_count; id++)
        candidates[id] = (Candidate){vocabulary->word_count + id, 0, classes->names[id]};
    for (uint32_t word = 0; word < vocabulary->word_count; word++)
        if (commonest_class(classes, word) != NO_ID)
            candidates[commonest_class(classes, word)].count += vocabulary->words[word].count;
    qsort(candidates, classes->class_count, sizeof *candidates, commonest_first);

    allocate_nodes(graph, MIN(size, classes->class_count));
    for (uint32_t node = 0; node < graph->node_count; node++) {
        graph->symbols[node] = candidates[node].symbol;
        graph->counts[node] = candidates[node].count;
    }
}

static Buffer *weights_by_mi(Task *task, const PairPool *pairs, const Graph *graph)
{
    size_t node_bytes = pairs->symbol_count * sizeof(uint32_t);
    g_autofree uint32_t *nodes = memset(g_malloc(node_bytes + 1), 0xff, node_bytes);
    for (uint32_t node = 0; node < graph->node_count; node++)
        if (graph->symbols[node] < pairs->symbol_count)
            nodes[graph->symbols[node]] = node;
    g_autoptr(Buffer) device_nodes = buffer_from(task, nodes, node_bytes);

    /* No pair that was seen has less than -log2(2 * total). */
    int32_t unseen = -((int32_t)g_bit_storage(pairs->total) + 2) * ONE_BIT;
    uint32_t side = GRAPH_SIDE(graph->node_count);
    Buffer *weights = buffer_new(task, (size_t)side * side * sizeof(int32_t));
    buffer_fill(task, weights, 0, buffer_size(weights), (uint32_t)unseen);
    launch(task, "graph/weights.scatter_information", pairs->table.capacity, pairs->table.slots,
           pairs->table.capacity, device_nodes, pairs->left_totals, pairs->right_totals,
           pairs->total, side, weights);
    return weights;
}

static Buffer *weights_by_cosine(Task *task, const ConnectorVectors *vectors, const Graph *graph)
{
    /* The padding repeats the last node. */
    uint32_t side = GRAPH_SIDE(graph->node_count);
    g_autofree uint32_t *symbols = g_new(uint32_t, side);
    for (uint32_t node = 0; node < side; node++)
        symbols[node] = graph->symbols[MIN(node, graph->node_count - 1)];
    Buffer *weights = vectors_cosine_matrix(task, vectors, symbols, side);
    uint64_t quartets = (uint64_t)side * side / 4;
    launch(task, "graph/weights.scale_cosines", quartets, weights, quartets);
    return weights;
}

/* Sets the graph's links, and returns them as they stand on the device. */
static Buffer *link_nodes(Task *task, const Buffer *weights, Graph *graph)
{
    Buffer *links = tmfg_build(task, weights, graph->node_count);
    graph->link_count = tmfg_link_count(graph->node_count);
    graph->links = buffer_download(task, links, graph->link_count * sizeof *graph->links);
    graph->weights = g_new0(double, graph->link_count);
    return links;
}

/* From the counts of a pair in both orders. */
static double unordered_information(const PairPool *pairs, PairFigures forward,
                                    PairFigures backward)
{
    double count = (double)(forward.count + backward.count);
    double first = (double)(forward.left_total + backward.right_total);
    double second = (double)(forward.right_total + backward.left_total);
    return count > 0 ? log2(count * 2 * (double)pairs->total / (first * second)) : NAN;
}

static void link_by_mi(Task *task, const PairPool *pairs, Graph *graph)
{
    if (!task_ok(task))
        return;
    g_autoptr(Buffer) weights = weights_by_mi(task, pairs, graph);
    buffer_free(link_nodes(task, weights, graph));

    size_t count = graph->link_count;
    g_autofree uint64_t *keys = g_new(uint64_t, 2 * count);
    g_autofree PairFigures *figures = g_new0(PairFigures, 2 * count);
    for (size_t link = 0; link < count; link++) {
        uint32_t first = graph->symbols[LINK_LEFT(graph->links[link])];
        uint32_t second = graph->symbols[LINK_RIGHT(graph->links[link])];
        keys[link] = PAIR_KEY(first, second);
        keys[count + link] = PAIR_KEY(second, first);
    }
    pair_pool_look_up(task, pairs, keys, 2 * count, figures);
    for (size_t link = 0; link < count; link++)
        graph->weights[link] = unordered_information(pairs, figures[link], figures[count + link]);
}

static void link_by_cosine(Task *task, const ConnectorVectors *vectors, Graph *graph)
{
    if (!task_ok(task))
        return;
    g_autoptr(Buffer) weights = weights_by_cosine(task, vectors, graph);
    g_autoptr(Buffer) links = link_nodes(task, weights, graph);

    uint32_t count = graph->link_count;
    g_autoptr(Buffer) link_weights = buffer_new(task, count * sizeof(int32_t));
    launch(task, "graph/weights.weigh_links", count, weights, GRAPH_SIDE(graph->node_count), links,
           count, link_weights);
    g_autofree int32_t *scaled = buffer_download(task, link_weights, count * sizeof *scaled);
    for (uint32_t link = 0; link < count; link++)
        graph->weights[link] = (double)scaled[link] / MAX_WEIGHT;
}

Graph *graph_new(Task *task, Model *model, GraphNodes nodes, GraphWeight weight, uint32_t size)
{
    g_assert(size <= MAX_GRAPH_NODES);
    g_autoptr(Graph) graph = g_new0(Graph, 1);
    bool of_words = nodes == GRAPH_OF_WORDS;
    if (model->counts->vocabulary->word_count == 0)
        task_fail(task, ERROR_NOT_READY, "the model has no text yet: submit some first");
    else if (of_words)
        choose_words(task, model->counts, size, graph);
    else
        choose_classes(task, model, size, graph);
    if (!task_ok(task))
        return NULL;

    if (weight == GRAPH_BY_MI)
        link_by_mi(task, of_words ? model->counts->pairs : model_class_pairs(task, model), graph);
    else
        link_by_cosine(
            task, of_words ? model_word_vectors(task, model) : model_class_vectors(task, model),
            graph);
    if (task->error.code == ERROR_MEMORY)
        error_prefix(&task->error, "a graph of %s", counted(graph->node_count, "node"));
    return task_ok(task) ? g_steal_pointer(&graph) : NULL;
}

void graph_free(Graph *graph)
{
    if (!graph)
        return;
    g_free(graph->symbols);
    g_free(graph->counts);
    g_free(graph->links);
    g_free(graph->weights);
    g_free(graph);
}
