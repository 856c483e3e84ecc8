/* Arcs for a terminal. Each cell of a grid gathers the directions that lines leave it in, so
 * joins come out by themselves. An arc passes in front of the legs that it crosses. */
#include "client/output/parses/formats.h"
#include "client/output/terminal.h"

enum { UP = 1, DOWN = 2, LEFT = 4, RIGHT = 8, PASSED = 16 };

static const char *const glyphs[16] = {" ", "│", "│", "│", "─", "╯", "╮", "┤",
                                       "─", "╰", "╭", "├", "─", "┴", "┬", "┼"};

typedef struct {
    const Sentence *sentence;
    size_t *starts; /* each word's first column, and after them the width */
    uint8_t *cells; /* a row a level, lowest first */
} Grid;

static size_t anchor(const Grid *grid, uint32_t place)
{
    return (grid->starts[place] + grid->starts[place + 1] - 2) / 2;
}

static uint8_t *row_at(const Grid *grid, uint32_t level)
{
    return grid->cells + (level - 1) * grid->starts[grid->sentence->length];
}

static void draw_arc(const Grid *grid, const Arc *arc)
{
    size_t left = anchor(grid, arc->left), right = anchor(grid, arc->right);
    uint8_t *top = row_at(grid, arc->level);

    top[left] |= DOWN | RIGHT;
    top[right] |= DOWN | LEFT;
    for (size_t column = left + 1; column < right; column++)
        top[column] |= PASSED;
    for (uint32_t level = 1; level < arc->level; level++) {
        row_at(grid, level)[left] |= UP | DOWN;
        row_at(grid, level)[right] |= UP | DOWN;
    }
}

/* A line with nothing on it is left out. */
static void end_line(GString *text, size_t line_start)
{
    while (text->len > line_start && text->str[text->len - 1] == ' ')
        g_string_truncate(text, text->len - 1);
    if (text->len > line_start)
        g_string_append_c(text, '\n');
}

static void append_labels(GString *text, const Grid *grid, const char **labels, uint32_t first,
                          uint32_t end)
{
    size_t line_start = text->len;
    for (uint32_t place = first; place < end; place++) {
        g_autofree char *label = terminal_safe(labels[place]);
        int spare = (int)(grid->starts[place + 1] - grid->starts[place] - terminal_width(label));
        int before = (spare - 1) / 2;
        g_string_append_printf(text, "%*s%s%*s", before, "", label, spare - before, "");
    }
    end_line(text, line_start);
}

static const char *glyph_of(uint8_t cell)
{
    return glyphs[cell & PASSED ? LEFT | RIGHT : cell];
}

static void append_band(GString *text, const Grid *grid, uint32_t first, uint32_t end)
{
    for (uint32_t level = grid->sentence->levels; level > 0; level--) {
        size_t line_start = text->len;
        for (size_t column = grid->starts[first]; column < grid->starts[end]; column++)
            g_string_append(text, glyph_of(row_at(grid, level)[column]));
        end_line(text, line_start);
    }
    append_labels(text, grid, grid->sentence->words, first, end);
    append_labels(text, grid, sentence_captions(grid->sentence), first, end);
    if (grid->sentence->relations)
        append_labels(text, grid, grid->sentence->relations, first, end);
    g_string_append_c(text, '\n');
}

void diagram_append(GString *text, const Sentence *sentence, size_t columns)
{
    g_autofree size_t *starts = g_new0(size_t, sentence->length + 1);
    for (uint32_t place = 0; place < sentence->length; place++)
        starts[place + 1] = starts[place] + sentence_word_width(sentence, place) + 1;
    g_autofree uint8_t *cells = g_malloc0_n(sentence->levels + 1, starts[sentence->length] + 1);
    const Grid grid = {sentence, starts, cells};

    for (uint32_t i = 0; i < sentence->arc_count; i++)
        draw_arc(&grid, &sentence->arcs[i]);
    for (uint32_t first = 0, end = 0; first < sentence->length; first = end) {
        end = first + 1;
        while (end < sentence->length && starts[end + 1] - starts[first] <= columns)
            end++;
        append_band(text, &grid, first, end);
    }
}
