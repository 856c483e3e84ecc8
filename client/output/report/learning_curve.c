/* The entropy after each round, as a chart. */
#include <math.h>

#include "client/output/report/report.h"

enum { WIDTH = 520, HEIGHT = 230, LEFT = 56, RIGHT = 16, TOP = 16, BOTTOM = 44, MOST_LABELS = 12 };

typedef struct {
    double low, high, step;
    size_t rounds;
} Axes;

static double entropy_of(const Value *rounds, size_t index)
{
    return field_double(value_item(rounds, index), "entropy");
}

/* About four grid lines, at round numbers. */
static Axes choose_axes(const Value *rounds)
{
    double low = entropy_of(rounds, 0), high = low;
    for (size_t i = 1; i < value_length(rounds); i++) {
        low = MIN(low, entropy_of(rounds, i));
        high = MAX(high, entropy_of(rounds, i));
    }
    if (high == low)
        low = 0;
    double rough = MAX(high - low, 0.04) / 4, power = pow(10, floor(log10(rough)));
    double step = power * (rough > 5 * power ? 10 : rough > 2 * power ? 5 : 2);
    return (Axes){floor(low / step) * step, (floor(high / step) + 1) * step, step,
                  value_length(rounds)};
}

static double x_of(const Axes *axes, size_t index)
{
    return LEFT + (WIDTH - LEFT - RIGHT) * ((double)index + 0.5) / (double)axes->rounds;
}

static double y_of(const Axes *axes, double entropy)
{
    return TOP + (HEIGHT - TOP - BOTTOM) * (axes->high - entropy) / (axes->high - axes->low);
}

static void append_axes(GString *page, const Axes *axes)
{
    for (long line = 0; line <= lround((axes->high - axes->low) / axes->step); line++) {
        double entropy = axes->low + (double)line * axes->step, y = y_of(axes, entropy);
        g_string_append_printf(page,
                               "<path class=\"grid\" d=\"M%d %.1fH%d\"/>"
                               "<text x=\"%d\" y=\"%.1f\" text-anchor=\"end\">%g</text>",
                               LEFT, y, WIDTH - RIGHT, LEFT - 8, y + 4, entropy);
    }
    for (size_t i = 0; i < axes->rounds; i += 1 + (axes->rounds - 1) / MOST_LABELS)
        g_string_append_printf(page, "<text x=\"%.1f\" y=\"%d\">%zu</text>", x_of(axes, i),
                               HEIGHT - BOTTOM + 18, i + 1);
    g_string_append_printf(page,
                           "<text x=\"%d\" y=\"%d\">round</text>"
                           "<text transform=\"translate(12 %d) rotate(-90)\">bits a token</text>",
                           (LEFT + WIDTH - RIGHT) / 2, HEIGHT - 6, (TOP + HEIGHT - BOTTOM) / 2);
}

void learning_curve_append(GString *page, const Value *rounds)
{
    Axes axes = choose_axes(rounds);

    g_string_append_printf(page,
                           "<svg id=\"curve\" viewBox=\"0 0 %d %d\" text-anchor=\"middle\" "
                           "role=\"img\" aria-label=\"Entropy after each round\">",
                           WIDTH, HEIGHT);
    append_axes(page, &axes);
    g_string_append(page, "<polyline points=\"");
    for (size_t i = 0; i < axes.rounds; i++)
        g_string_append_printf(page, "%.1f,%.1f ", x_of(&axes, i),
                               y_of(&axes, entropy_of(rounds, i)));
    g_string_append(page, "\"/>");
    for (size_t i = 0; i < axes.rounds; i++)
        g_string_append_printf(page,
                               "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"4.5\">"
                               "<title>round %zu: %.3f bits</title></circle>",
                               x_of(&axes, i), y_of(&axes, entropy_of(rounds, i)), i + 1,
                               entropy_of(rounds, i));
    g_string_append(page, "</svg>\n");
}
