/* `lgctl graph`: the vocabulary's graph as an edge list, GraphML or DOT. */
#include <inttypes.h>
#include <string.h>

#include "client/cli/command.h"
#include "client/output/output_file.h"
#include "client/output/sheet.h"
#include "client/output/terminal.h"

/* Control characters are spelled out in every format: XML cannot hold them, and any of the three
 * may be printed to a terminal. */
static GString *plain_text(const Value *node, const char *key)
{
    const char *value = field_string(node, key);
    g_autofree char *safe = terminal_safe(value ? value : "");
    return g_string_new(safe);
}

static char *xml_text(const Value *node, const char *key)
{
    g_autoptr(GString) text = plain_text(node, key);
    g_string_replace(text, "\xef\xbf\xbe", "\\u{fffe}", 0);
    g_string_replace(text, "\xef\xbf\xbf", "\\u{ffff}", 0);
    return g_markup_escape_text(text->str, -1);
}

/* Graphviz reads backslash escapes and entities even between quotes. */
static char *dot_text(const Value *node, const char *key)
{
    GString *text = plain_text(node, key);
    g_string_replace(text, "\\", "\\\\", 0);
    g_string_replace(text, "\"", "\\\"", 0);
    g_string_replace(text, "&", "&amp;", 0);
    return g_string_free(text, FALSE);
}

static void write_edge_list(FILE *stream, const Value *graph)
{
    const Value *nodes = value_field(graph, "nodes"), *edges = value_field(graph, "edges");
    for (size_t i = 0; i < value_length(edges); i++) {
        const Value *edge = value_item(edges, i), *weight = value_field(edge, "weight");
        g_autoptr(GString) source =
            plain_text(value_item(nodes, field_uint(edge, "source")), "name");
        g_autoptr(GString) target =
            plain_text(value_item(nodes, field_uint(edge, "target")), "name");
        if (weight)
            fprintf(stream, "%s\t%s\t%.6f\n", source->str, target->str, value_double(weight));
        else
            fprintf(stream, "%s\t%s\tnan\n", source->str, target->str);
    }
}

static void write_edge_sheet(FILE *stream, const Value *graph)
{
    const Value *nodes = value_field(graph, "nodes"), *edges = value_field(graph, "edges");
    sheet_heading(stream, "source target weight");
    for (size_t i = 0; i < value_length(edges); i++) {
        const Value *edge = value_item(edges, i);
        sheet_text(stream, field_string(value_item(nodes, field_uint(edge, "source")), "name"));
        sheet_text(stream, field_string(value_item(nodes, field_uint(edge, "target")), "name"));
        sheet_value(stream, value_field(edge, "weight"));
        sheet_end_row(stream);
    }
}

static void write_graphml(FILE *stream, const Value *graph)
{
    const Value *nodes = value_field(graph, "nodes"), *edges = value_field(graph, "edges");
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
          "<graphml xmlns=\"http://graphml.graphdrawing.org/xmlns\">\n"
          "  <key id=\"label\" for=\"node\" attr.name=\"label\" attr.type=\"string\"/>\n"
          "  <key id=\"count\" for=\"node\" attr.name=\"count\" attr.type=\"long\"/>\n"
          "  <key id=\"class\" for=\"node\" attr.name=\"class\" attr.type=\"string\"/>\n"
          "  <key id=\"weight\" for=\"edge\" attr.name=\"weight\" attr.type=\"double\"/>\n"
          "  <graph edgedefault=\"undirected\">\n",
          stream);
    for (size_t i = 0; i < value_length(nodes); i++) {
        const Value *node = value_item(nodes, i);
        g_autofree char *label = xml_text(node, "name");
        g_autofree char *class_name = xml_text(node, "class");
        fprintf(stream, "    <node id=\"n%zu\"><data key=\"label\">%s</data>", i, label);
        fprintf(stream, "<data key=\"count\">%" PRIu64 "</data>", field_uint(node, "count"));
        if (*class_name)
            fprintf(stream, "<data key=\"class\">%s</data>", class_name);
        fputs("</node>\n", stream);
    }
    for (size_t i = 0; i < value_length(edges); i++) {
        const Value *edge = value_item(edges, i), *weight = value_field(edge, "weight");
        fprintf(stream, "    <edge source=\"n%" PRIu64 "\" target=\"n%" PRIu64 "\">",
                field_uint(edge, "source"), field_uint(edge, "target"));
        if (weight)
            fprintf(stream, "<data key=\"weight\">%.6f</data>", value_double(weight));
        fputs("</edge>\n", stream);
    }
    fputs("  </graph>\n</graphml>\n", stream);
}

/* `weight` and `class` mean something else to Graphviz, so those attributes have other names. */
static void write_dot(FILE *stream, const Value *graph)
{
    const Value *nodes = value_field(graph, "nodes"), *edges = value_field(graph, "edges");
    const char *measure = g_strcmp0(field_string(graph, "weight"), "cosine") == 0 ? "cosine" : "mi";
    fputs("graph lgd {\n  node [shape=plaintext];\n  edge [color=gray];\n", stream);
    for (size_t i = 0; i < value_length(nodes); i++) {
        const Value *node = value_item(nodes, i);
        g_autofree char *label = dot_text(node, "name");
        g_autofree char *class_name = dot_text(node, "class");
        fprintf(stream, "  n%zu [label=\"%s\", count=%" PRIu64, i, label,
                field_uint(node, "count"));
        if (*class_name)
            fprintf(stream, ", word_class=\"%s\"", class_name);
        fputs("];\n", stream);
    }
    for (size_t i = 0; i < value_length(edges); i++) {
        const Value *edge = value_item(edges, i), *weight = value_field(edge, "weight");
        fprintf(stream, "  n%" PRIu64 " -- n%" PRIu64, field_uint(edge, "source"),
                field_uint(edge, "target"));
        if (weight)
            fprintf(stream, " [%s=%.6f]", measure, value_double(weight));
        fputs(";\n", stream);
    }
    fputs("}\n", stream);
}

static void write_graph(FILE *stream, const Value *graph, const char *format, const char *path)
{
    if (!format && path && g_str_has_suffix(path, ".graphml"))
        format = "graphml";
    else if (!format && path && (g_str_has_suffix(path, ".dot") || g_str_has_suffix(path, ".gv")))
        format = "dot";

    if (g_strcmp0(format, "graphml") == 0)
        write_graphml(stream, graph);
    else if (g_strcmp0(format, "dot") == 0)
        write_dot(stream, graph);
    else if (sheet_is_wanted())
        write_edge_sheet(stream, graph);
    else
        write_edge_list(stream, graph);
}

static bool run_graph(Invocation *invocation)
{
    g_autoptr(Packer) params = invocation_params(invocation, "graph");
    g_autoptr(Message) reply = invocation_call(invocation, "graph", params);
    if (!reply)
        return false;
    const char *path = field_string(invocation->options, "output");
    if (!invocation->json || (path && strcmp(path, "-") != 0)) {
        g_autoptr(OutputFile) file = output_file_open(path, &invocation->error);
        if (!file)
            return false;
        write_graph(output_file_stream(file), message_root(reply),
                    field_string(invocation->options, "format"), path);
        if (!output_file_commit(file, &invocation->error))
            return false;
    }
    if (invocation->json)
        invocation_print(invocation, message_root(reply), NULL);
    return true;
}

static const Field graph_flags[] = {
    {.name = "format",
     .type = FIELD_STRING,
     .choices = "edges|graphml|dot",
     .summary = "by default that of the output's name (.graphml, .dot, .gv), or else edges"},
    {.name = "output", .type = FIELD_STRING, .summary = "a file to write, not standard output"},
    {0},
};

const Command graph_commands[] = {
    {.name = "graph", .usage = "", .method = "graph", .flags = graph_flags, .run = run_graph},
    {0},
};
