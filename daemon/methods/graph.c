/* The handler of `graph`. */
#include "daemon/learn/graph/graph.h"

#include <string.h>

#include "daemon/engine/call.h"

static void pack_nodes(Call *call, const Graph *graph)
{
    Model *model = call->model;
    const Classes *classes = model->grammar->classes ? model_classes(call->task, model) : NULL;
    pack_array(call->result, "nodes");
    for (uint32_t node = 0; node < graph->node_count; node++) {
        uint32_t symbol = graph->symbols[node];
        pack_map(call->result, NULL);
        pack_string(call->result, "name", model_symbol_name(model, symbol));
        pack_uint(call->result, "count", graph->counts[node]);
        if (classes && commonest_class(classes, symbol) != NO_ID)
            pack_string(call->result, "class", classes->names[commonest_class(classes, symbol)]);
        pack_end(call->result);
    }
    pack_end(call->result);
}

static void pack_edges(Packer *result, const Graph *graph)
{
    pack_array(result, "edges");
    for (uint32_t link = 0; link < graph->link_count; link++) {
        pack_map(result, NULL);
        pack_uint(result, "source", LINK_LEFT(graph->links[link]));
        pack_uint(result, "target", LINK_RIGHT(graph->links[link]));
        pack_double(result, "weight", graph->weights[link]);
        pack_end(result);
    }
    pack_end(result);
}

static void handle_graph(Call *call)
{
    const char *nodes = field_string(call->params, "nodes");
    const char *weight = field_string(call->params, "weight");
    g_autoptr(Graph) graph = graph_new(
        call->task, call->model, strcmp(nodes, "words") == 0 ? GRAPH_OF_WORDS : GRAPH_OF_CLASSES,
        strcmp(weight, "mi") == 0 ? GRAPH_BY_MI : GRAPH_BY_COSINE,
        field_uint(call->params, "size"));
    if (!graph)
        return;
    pack_string(call->result, "weight", weight);
    pack_nodes(call, graph);
    pack_edges(call->result, graph);
    if (strcmp(weight, "cosine") == 0)
        call_note_coverage(call, HANDLER_READS_SECTIONS);
}

const Handler graph_handlers[] = {
    {"graph", handle_graph, LANE_HEAVY, HANDLER_ON_SNAPSHOT | HANDLER_READS_PAIRS},
    {0},
};
