/* Arc diagrams in SVG. The font is monospaced, so that widths follow from column counts. */
#include <math.h>

#include "client/output/parses/formats.h"
#include "client/output/terminal.h"

enum { FONT_SIZE = 15, COLUMN = 9, GAP = 14, MARGIN = 10, LEVEL = 15, LINE = 20 };

void markup_append(GString *markup, const char *text)
{
    g_autofree char *safe = terminal_safe(text);

    for (const char *at = safe; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (character == '<' || character == '>' || character == '&' || character == '"' ||
            character == '\'')
            g_string_append_printf(markup, "&#%u;", character);
        else if (character == 0xfffe || character == 0xffff) /* XML cannot hold these */
            g_string_append_printf(markup, "\\u{%x}", character);
        else
            g_string_append_unichar(markup, character);
    }
}

/* Steps of the golden angle keep consecutive names far apart. */
unsigned class_hue(const char *name)
{
    return (unsigned)fmod(g_str_hash(name) * 137.508, 360);
}

static void append_arc(GString *text, const Arc *arc, const double *centres, double baseline)
{
    double left = centres[arc->left] + 2, right = centres[arc->right] - 2;
    double rise = arc->level * LEVEL, radius = MIN(rise, (right - left) / 2);

    g_string_append_printf(
        text, "<path d=\"M%.1f %.1fv%.1fq0 %.1f %.1f %.1fH%.1fq%.1f 0 %.1f %.1fV%.1f\"/>", left,
        baseline, radius - rise, -radius, radius, -radius, right - radius, radius, radius, radius,
        baseline);
}

static void append_label(GString *text, const char *label, double centre, double baseline)
{
    if (!label)
        return;
    g_string_append_printf(text,
                           "<text class=\"tag\" x=\"%.1f\" y=\"%.1f\" font-size=\"12\" "
                           "fill=\"hsl(%u,60%%,45%%)\">",
                           centre, baseline, class_hue(label));
    markup_append(text, label);
    g_string_append(text, "</text>");
}

static void append_word(GString *text, const Sentence *sentence, uint32_t place, double centre,
                        double baseline)
{
    g_string_append_printf(text, "<text class=\"word\" x=\"%.1f\" y=\"%.1f\">", centre, baseline);
    markup_append(text, sentence->words[place]);
    g_string_append(text, "</text>");
    append_label(text, sentence_captions(sentence)[place], centre, baseline + LINE - 2);
    if (sentence->relations)
        append_label(text, sentence->relations[place], centre, baseline + 2 * (LINE - 2));
}

SvgSize svg_append(GString *text, const Sentence *sentence)
{
    g_autofree double *centres = g_new0(double, sentence->length + 1);
    double edge = MARGIN, baseline = MARGIN + sentence->levels * LEVEL;

    g_string_append(text, "<g fill=\"currentColor\">");
    for (uint32_t place = 0; place < sentence->length; place++) {
        double width = (double)sentence_word_width(sentence, place) * COLUMN + GAP;
        centres[place] = edge + width / 2;
        edge += width;
        append_word(text, sentence, place, centres[place], baseline + LINE - 3);
    }
    g_string_append(text, "</g>\n<g class=\"arcs\" fill=\"none\" stroke=\"currentColor\" "
                          "stroke-width=\"1.3\" opacity=\"0.6\">");
    for (uint32_t i = 0; i < sentence->arc_count; i++)
        append_arc(text, &sentence->arcs[i], centres, baseline);
    g_string_append(text, "</g>\n");
    return (SvgSize){edge + MARGIN, baseline + (sentence->relations ? 3 : 2) * LINE + MARGIN};
}

void svg_open(GString *text, SvgSize size)
{
    g_string_append_printf(text,
                           "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%.0f\" "
                           "height=\"%.0f\" viewBox=\"0 0 %.0f %.0f\" font-family=\"monospace\" "
                           "font-size=\"%d\" text-anchor=\"middle\">\n",
                           size.width, size.height, size.width, size.height, FONT_SIZE);
}
