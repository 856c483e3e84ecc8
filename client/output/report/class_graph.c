/* The graph of the classes, as SVG. A node shows its class's name and commonest word, and links to
 * the class's card. */
#include <math.h>

#include "client/output/parses/formats.h"
#include "client/output/report/layout.h"
#include "client/output/report/report.h"

enum { MARGIN = 50, SPACING = 78, SMALLEST_RADIUS = 15, LARGEST_RADIUS = 27, LABEL_LENGTH = 12 };

static GArray *read_edges(const Value *listed, size_t node_count)
{
    GArray *edges = g_array_new(FALSE, FALSE, sizeof(Edge));

    for (size_t i = 0; i < value_length(listed); i++) {
        const Value *item = value_item(listed, i);
        double cosine = field_double(item, "weight");
        Edge edge = {field_uint(item, "source"), field_uint(item, "target"), CLAMP(cosine, 0, 1)};
        if (edge.source < node_count && edge.target < node_count)
            g_array_append_val(edges, edge);
    }
    return edges;
}

static void append_edge(GString *page, const Edge *edge, const Point *points)
{
    Point from = points[edge->source], to = points[edge->target];
    g_string_append_printf(page,
                           "<path class=\"edge\" data-ends=\"%zu %zu\" d=\"M%.1f %.1fL%.1f %.1f\" "
                           "stroke-width=\"%.1f\" stroke-opacity=\"%.2f\"/>\n",
                           edge->source, edge->target, from.x, from.y, to.x, to.y,
                           0.8 + 3 * edge->strength, 0.15 + 0.55 * edge->strength);
}

static void append_label(GString *page, const char *text)
{
    bool is_long = text && g_utf8_strlen(text, -1) > LABEL_LENGTH;
    g_autofree char *start = is_long ? g_utf8_substring(text, 0, LABEL_LENGTH - 1) : g_strdup(text);
    markup_append(page, start);
    g_string_append(page, is_long ? "…</text>" : "</text>");
}

static void append_node(GString *page, const char *name, const Value *classes, Point point,
                        double radius)
{
    size_t card = 0;
    while (card < value_length(classes) &&
           g_strcmp0(field_string(value_item(classes, card), "class"), name) != 0)
        card++;
    const Value *words = value_field(value_item(classes, card), "words");

    g_string_append_printf(page,
                           "<a class=\"node\" href=\"#class-%zu\" style=\"--hue:%u\">"
                           "<g transform=\"translate(%.1f %.1f)\"><title>",
                           card, class_hue(name ? name : ""), point.x, point.y);
    for (size_t i = 0; i < MIN(value_length(words), 8); i++)
        report_append_text(g_string_append(page, i ? " " : ""), value_string(value_item(words, i)));
    g_string_append_printf(page, "</title><circle r=\"%.1f\"/><text class=\"name\" y=\"4\">",
                           radius);
    append_label(page, name);
    g_string_append_printf(page, "<text class=\"label\" y=\"%.1f\">", radius + 14);
    append_label(page, value_string(value_item(words, 0)));
    g_string_append(page, "</g></a>\n");
}

void class_graph_append(GString *page, const Value *graph, const Value *classes)
{
    const Value *nodes = value_field(graph, "nodes");
    size_t count = value_length(nodes);
    g_autoptr(GArray) edges = read_edges(value_field(graph, "edges"), count);
    double side = SPACING * sqrt((double)count);
    Point corner = {MAX(1.85 * side, 900), 1.1 * side};
    g_autofree Point *points =
        layout_graph(count, (Edge *)edges->data, edges->len, corner, SPACING);
    double commonest = MAX(1, field_double(value_item(nodes, 0), "count"));

    g_string_append_printf(page,
                           "<svg id=\"class-graph\" viewBox=\"%d %d %.0f %.0f\" "
                           "text-anchor=\"middle\" aria-label=\"The graph of the classes\">\n",
                           -MARGIN, -MARGIN, corner.x + 2 * MARGIN, corner.y + 2 * MARGIN);
    for (guint i = 0; i < edges->len; i++)
        append_edge(page, &g_array_index(edges, Edge, i), points);
    for (size_t i = 0; i < count; i++) {
        const Value *node = value_item(nodes, i);
        double share = sqrt(field_double(node, "count") / commonest);
        append_node(page, field_string(node, "name"), classes, points[i],
                    SMALLEST_RADIUS + (LARGEST_RADIUS - SMALLEST_RADIUS) * MIN(share, 1));
    }
    g_string_append(page, "</svg>\n");
}
