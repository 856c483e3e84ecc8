/* The report's HTML. Everything that comes from the model passes through markup_append, and none
 * of it enters the script or the style sheet. */

#include "client/output/parses/formats.h"
#include "client/output/report/report.h"

enum { LONGEST_TEXT = 200 };

/* Makes a file's text a string. client.mk lists the files, so that a change rebuilds this. */
#define EMBED(name, path)                                                                   \
    __asm__(".pushsection .rodata\n" #name ": .incbin \"" path "\"\n.byte 0\n.popsection"); \
    extern const char(name)[] __attribute__((visibility("hidden")))

EMBED(report_style, "client/output/report/report.css");
EMBED(report_script, "client/output/report/report.js");

char *report_shortened(const char *text)
{
    if (!text || g_utf8_strlen(text, -1) <= LONGEST_TEXT)
        return g_strdup(text ? text : "");
    g_autofree char *start = g_utf8_substring(text, 0, LONGEST_TEXT);
    return g_strconcat(start, "…", NULL);
}

void report_append_text(GString *page, const char *text)
{
    g_autofree char *shortened = report_shortened(text);
    markup_append(page, shortened);
}

void report_append_count(GString *page, uint64_t count)
{
    if (count >= 1000)
        report_append_count(page, count / 1000);
    g_string_append_printf(page, count >= 1000 ? ",%03u" : "%u", (unsigned)(count % 1000));
}

static char *script_hash(void)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    guint8 digest[32];
    gsize size = sizeof digest;

    g_checksum_update(checksum, (const guchar *)report_script, -1);
    g_checksum_get_digest(checksum, digest, &size);
    return g_base64_encode(digest, size);
}

static void append_head(GString *page, const Value *status)
{
    g_autofree char *hash = script_hash();

    g_string_append_printf(
        page,
        "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
        "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
        "style-src 'unsafe-inline'; script-src 'sha256-%s'\">\n"
        "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
        "<style>\n%s</style>\n<title>Grammar of ",
        hash, report_style);
    markup_append(page, field_string(status, "model"));
    g_string_append(page, "</title>\n</head>\n<body>\n");
}

static void append_header(GString *page, const Value *status)
{
    static const char *const figures[] = {"sentences", "tokens",   "words",
                                          "pairs",     "sections", "classes"};

    g_string_append(page, "<header><h1>Grammar of <b>");
    markup_append(page, field_string(status, "model"));
    g_string_append(page, "</b></h1>\n<nav><a href=\"#learning\">Learning</a> "
                          "<a href=\"#graph\">Class graph</a> <a href=\"#parses\">Parses</a> "
                          "<a href=\"#senses\">Senses</a> "
                          "<a href=\"#classes\">Classes and rules</a></nav>\n<dl>");
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++) {
        g_string_append_printf(page, "<div><dt>%s</dt><dd>", figures[i]);
        report_append_count(page, field_uint(status, figures[i]));
        g_string_append(page, "</dd></div>");
    }
    g_string_append(page, "</dl></header>\n");
}

static void open_section(GString *page, const char *id, const char *title, const char *lead)
{
    g_string_append_printf(page, "<section id=\"%s\"><h2>%s</h2>\n<p class=\"lead\">%s</p>\n", id,
                           title, lead);
}

static void append_learning(GString *page, const Value *rounds)
{
    static const char *const counts[] = {"round", "classes", "words_moved", "class_sections"};

    open_section(page, "learning", "Learning",
                 value_length(rounds) ? "The entropy after each round: the bits that the grammar "
                                        "needs for a token and its links. Lower is better."
                                      : "No rounds have run: the classes were substituted.");
    if (value_length(rounds) > 0) {
        g_string_append(page, "<div class=\"panel split\">");
        learning_curve_append(page, rounds);
        g_string_append(page, "<table><tr><th>round<th>classes<th>words moved<th>class sections"
                              "<th>entropy<th>seconds\n");
        for (size_t i = 0; i < value_length(rounds); i++) {
            const Value *round = value_item(rounds, i);
            g_string_append(page, "<tr>");
            for (size_t column = 0; column < G_N_ELEMENTS(counts); column++)
                report_append_count(g_string_append(page, "<td>"),
                                    field_uint(round, counts[column]));
            g_string_append_printf(page, "<td>%.3f<td>%.2f\n", field_double(round, "entropy"),
                                   field_double(round, "seconds"));
        }
        g_string_append(page, "</table></div>");
    }
    g_string_append(page, "</section>\n");
}

static void append_graph(GString *page, const Value *graph, const Value *classes)
{
    size_t shown = value_length(value_field(graph, "nodes"));
    g_autofree char *part =
        g_strdup_printf(" These are the %zu commonest of %zu.", shown, value_length(classes));
    g_autofree char *lead = g_strconcat(
        "Classes that take similar connectors are joined, more heavily the more alike they are. "
        "Click one to see its words.",
        shown < value_length(classes) ? part : "", NULL);

    open_section(page, "graph", "Class graph", lead);
    g_string_append(page, "<div class=\"panel\">");
    class_graph_append(page, graph, classes);
    g_string_append(page, "</div></section>\n");
}

static void append_parses(GString *page, const Value *sentences)
{
    open_section(page, "parses", "Parses",
                 "Sentences from all over the corpus, with each word's class beneath it, or "
                 "the labels that were taught.");
    g_string_append(page, "<div class=\"panel\">");
    for (size_t i = 0; i < value_length(sentences); i++) {
        g_autoptr(Sentence) sentence = sentence_new(value_item(sentences, i));
        g_autoptr(GString) drawing = g_string_new(NULL);
        SvgSize size = svg_append(drawing, sentence);
        svg_open(g_string_append(page, "<figure>"), size);
        g_string_append_printf(page, "%s</svg>%s</figure>\n", drawing->str,
                               sentence->heads ? ""
                                               : "<figcaption>Too long to parse.</figcaption>");
    }
    g_string_append(page, "</div></section>\n");
}

static void append_senses(GString *page, const Report *report)
{
    g_autofree char *lead = g_strdup_printf(
        "A word can have several classes, and its context then chooses. These are the %u commonest "
        "of %" G_GUINT64_FORMAT " such words.",
        report->senses->len, report->words_with_senses);
    open_section(page, "senses", "Senses",
                 report->senses->len ? lead : "Every word has one class in this grammar.");
    if (report->senses->len > 0)
        senses_append(page, report);
    g_string_append(page, "</section>\n");
}

static void append_classes(GString *page, const Report *report)
{
    open_section(page, "classes", "Classes and their rules",
                 "Each class with its commonest words. Its rules tell what it takes, what it "
                 "attaches to, and its frames, in which _ is the word itself: each with its share "
                 "of the class's tokens, and an example. Last come its sections, which list all "
                 "that a word links to: <code>-</code> on its left, <code>+</code> on its right.");
    g_string_append(page, "<p class=\"search\"><input id=\"search\" type=\"search\" "
                          "aria-label=\"Search the classes\" "
                          "placeholder=\"Search for a word, a class or a connector\"> "
                          "<output id=\"found\"></output></p>\n<div class=\"cards\">\n");
    class_cards_append(page, report);
    g_string_append(page, "</div></section>\n");
}

void report_append(GString *page, const Report *report)
{
    const Value *status = message_root(report->status);
    const Value *classes = value_field(message_root(report->classes), "classes");

    append_head(page, status);
    append_header(page, status);
    g_string_append(page, "<main>\n");
    append_learning(page, value_field(message_root(report->rounds), "rounds"));
    append_graph(page, message_root(report->graph), classes);
    if (report->parse)
        append_parses(page, value_field(message_root(report->parse), "sentences"));
    append_senses(page, report);
    append_classes(page, report);
    g_string_append(page, "</main>\n<footer>lgd ");
    markup_append(page, field_string(status, "release"));
    markup_append(g_string_append(page, " on "), field_string(status, "device"));
    markup_append(g_string_append(page, "; digest "), field_string(status, "digest"));
    g_string_append_printf(page, "</footer>\n<script>%s</script>\n</body>\n</html>\n",
                           report_script);
}
