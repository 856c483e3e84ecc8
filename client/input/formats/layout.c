/* Each separator is tried on the sample. The one wins under which most rows have the same width,
 * and more so if that gives several columns, or a heading that names the text. Rows above the table
 * that have another width, or one cell, are its title. So are those above a heading that names the
 * text, if they plainly hold none.
 *
 * Without such a heading, the text is the column of phrases, if only one is like that or one is
 * much the longest. */
#include "client/input/formats/layout.h"

#include <string.h>

#include "client/input/formats/shape.h"
#include "proto/prose.h"

/* The likeliest first. */
#define TEXT_HEADINGS                                                                          \
    "text sentence content body full_text review_text reviewtext comment_text review comment " \
    "tweet message utterance transcript paragraph article abstract texte texto testo tekst"

enum { MOST_TITLE_ROWS = 10, LONGEST_HEADING = 32, MUCH_LONGER = 3, FEWEST_UNNAMED_ROWS = 3 };
enum { WEIGHT_OF_NAME = 4, WEIGHT_OF_COLUMNS = 2 };

static const char *cell_at(const GPtrArray *rows, unsigned row, unsigned column)
{
    const GPtrArray *cells = rows->pdata[row];
    return column < cells->len ? cells->pdata[column] : "";
}

static unsigned width_at(const GPtrArray *rows, unsigned row)
{
    return ((GPtrArray *)rows->pdata[row])->len;
}

/* The rows that have cells. *is_sound is whether none is broken. */
static GPtrArray *split_sample(char **lines, Dialect dialect, bool *is_sound)
{
    GPtrArray *all = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_auto(Rows) rows = {0};
    rows_init(&rows, dialect);
    *is_sound = true;
    for (char **line = lines; *line; line++) {
        RowState state = rows_feed(&rows, *line);
        *is_sound &= state != ROW_BROKEN;
        if (state == ROW_BROKEN || (state == ROW_WHOLE && rows.cells->len > 0)) {
            g_ptr_array_add(all, rows.cells);
            rows.cells = g_ptr_array_new_with_free_func(g_free);
        }
    }
    return all;
}

/* Between tabs, a quote is most often the text's own. It is not if it is doubled, or if it stands
 * around a heading, and the rest fits. */
static bool tabs_have_quotes(char **lines)
{
    bool shows = false, is_sound = false;
    for (char **line = lines; *line && !shows; line++)
        shows = pattern_matches(line == lines ? "(^|\t)\"\\w*\"(\t|$)|(^|\t)\"[^\t]*\"\""
                                              : "(^|\t)\"([^\t]*\"\"|[^\t\"]*$)",
                                *line, strlen(*line));
    if (!shows)
        return false;
    g_autoptr(GPtrArray) quoted = split_sample(lines, (Dialect){'\t', true}, &is_sound);
    bool spans_rows = false;
    for (unsigned row = 0; row < quoted->len; row++)
        for (unsigned column = 0; column < width_at(quoted, row); column++)
            spans_rows |= strchr(cell_at(quoted, row, column), '\t') != NULL;
    return is_sound && !spans_rows && quoted->len > 1;
}

static bool is_number(const char *cell)
{
    return g_ascii_isdigit(cell[*cell == '-']) && !cell[strspn(cell, "0123456789.,-")];
}

static bool is_phrase(const char *cell)
{
    bool has_letter = false;
    for (const char *at = cell; *at && !has_letter; at = g_utf8_next_char(at)) {
        if (prose_is_unspaced(g_utf8_get_char(at)))
            return true;
        has_letter = g_unichar_isalpha(g_utf8_get_char(at));
    }
    return has_letter && strchr(cell, ' ');
}

static bool could_be_heading(const char *cell)
{
    size_t length = strlen(cell);
    return length <= LONGEST_HEADING && !is_number(cell) &&
           (length == 0 || !strchr(".!?", cell[length - 1]));
}

static int named_column(const GPtrArray *cells, const char *field)
{
    g_autofree char *wanted = field ? g_utf8_casefold(field, -1) : NULL;
    int best = -1, best_rank = G_MAXINT;
    for (unsigned column = 0; column < cells->len; column++) {
        g_autofree char *name = g_utf8_casefold(cells->pdata[column], -1);
        if (field && strcmp(name, wanted) == 0)
            return (int)column;
        if (!field && !could_be_heading(name))
            return -1;
        g_strdelimit(name, " ", '_');
        int rank = field ? -1 : word_list_find(TEXT_HEADINGS, name, strlen(name));
        if (rank >= 0 && rank < best_rank) {
            best = (int)column;
            best_rank = rank;
        }
    }
    return best;
}

static unsigned filled_cells(const GPtrArray *rows, unsigned row)
{
    unsigned count = 0;
    for (unsigned column = 0; column < width_at(rows, row); column++)
        count += *cell_at(rows, row, column) != '\0';
    return count;
}

/* The layout if the table starts at this row, as far as that row tells it. */
static Layout layout_from(const GPtrArray *rows, unsigned top, const char *field)
{
    Layout layout = {.width = width_at(rows, top),
                     .first_row = top,
                     .column = named_column(rows->pdata[top], field),
                     .top = rows->pdata[top],
                     .rows = rows->len - top};
    layout.is_named = layout.has_heading = layout.column >= 0;
    for (unsigned row = top; row < rows->len; row++)
        layout.even_rows += width_at(rows, row) == layout.width;
    return layout;
}

static unsigned score_of(const Layout *layout)
{
    return layout->even_rows * (layout->is_named ? WEIGHT_OF_NAME : 1) *
           (layout->width > 1 ? WEIGHT_OF_COLUMNS : 1);
}

/* Whether a row above a named heading is no record: it has nothing in the text's column, or no
 * phrase there and no number where the first record has one. A record can hold a word such as
 * `comment` too, so the heading must stand over a phrase. */
static bool is_no_record(const GPtrArray *rows, unsigned row, const Layout *layout)
{
    const char *text = cell_at(rows, row, layout->column);
    unsigned record = MIN(layout->first_row + 1, rows->len - 1);
    if (!is_phrase(cell_at(rows, record, layout->column)))
        return false;
    bool lacks_number = false;
    for (unsigned column = 0; column < layout->width; column++)
        lacks_number |=
            is_number(cell_at(rows, record, column)) && !is_number(cell_at(rows, row, column));
    return !*text || (lacks_number && could_be_heading(text) && !is_phrase(text));
}

/* A row is passed over as a title only for a heading's sake, lest it be text. */
static Layout find_top(const GPtrArray *rows, const char *field)
{
    Layout best = layout_from(rows, 0, field);
    for (unsigned top = 1; top < MIN(rows->len, MOST_TITLE_ROWS); top++) {
        Layout layout = layout_from(rows, top, field);
        bool follows_title = filled_cells(rows, top) > 1 || layout.is_named;
        for (unsigned row = 0; row < top; row++)
            follows_title &= width_at(rows, row) != layout.width ||
                             (filled_cells(rows, row) == 1 && layout.width > 1) ||
                             (layout.is_named && is_no_record(rows, row, &layout));
        bool is_heading = true;
        for (unsigned column = 0; column < layout.width; column++)
            is_heading &= could_be_heading(cell_at(rows, top, column));
        if (follows_title && (layout.is_named || is_heading) &&
            score_of(&layout) + WEIGHT_OF_COLUMNS * top >= score_of(&best))
            best = layout;
    }
    return best;
}

/* Notes what the columns hold, and returns the one that is clearly the text, or -1. */
static int survey_columns(Layout *layout, const GPtrArray *rows)
{
    unsigned first = MIN(layout->first_row + 1, rows->len - 1), count = rows->len - first;
    size_t longest = 0, second = 0;
    int best = -1;
    for (unsigned column = 0; column < layout->width; column++) {
        size_t phrases = 0, keys = 0, size = 0;
        for (unsigned row = first; row < rows->len; row++) {
            const char *cell = cell_at(rows, row, column);
            phrases += is_phrase(cell);
            keys += *cell && !is_phrase(cell);
            size += strlen(cell);
        }
        layout->has_key |= keys == count;
        if (phrases == 0 || phrases < keys)
            continue;
        layout->has_prose = true;
        second = MAX(second, MIN(size, longest));
        best = size > longest ? (int)column : best;
        longest = MAX(longest, size);
    }
    return layout->width == 1 ? 0 : longest >= MUCH_LONGER * second ? best : -1;
}

/* A heading has no numbers, and stands over a number or is a single word over phrases. */
static bool opens_with_heading(const Layout *layout, const GPtrArray *rows)
{
    unsigned top = layout->first_row;
    bool stands_out = false;
    for (unsigned column = 0; column < layout->width && top + 1 < rows->len; column++) {
        const char *cell = cell_at(rows, top, column), *below = cell_at(rows, top + 1, column);
        if (!could_be_heading(cell))
            return false;
        stands_out |= is_number(below) || (!strchr(cell, ' ') && strchr(below, ' '));
    }
    return stands_out && layout->width > 1;
}

static Layout layout_in(char **lines, const char *field, Dialect dialect)
{
    g_autoptr(GPtrArray) rows = split_sample(lines, dialect, &(bool){false});
    if (rows->len == 0)
        return (Layout){.dialect = dialect, .column = -1};
    guint64 number = 0;
    bool is_numbered = field && g_ascii_string_to_unsigned(field, 10, 1, G_MAXINT, &number, NULL);
    Layout layout = find_top(rows, is_numbered ? NULL : field);
    int phrases = survey_columns(&layout, rows);
    layout.dialect = dialect;
    layout.has_heading = layout.is_named || opens_with_heading(&layout, rows);
    layout.first_row += layout.has_heading;
    if (is_numbered)
        layout.column = number <= layout.width ? (int)number - 1 : -1;
    else if (!layout.is_named && !field)
        layout.column = phrases;
    g_ptr_array_ref(layout.top);
    return layout;
}

Layout layout_of(char **lines, const char *field, Quoting quoting)
{
    bool has_quotes =
        quoting == QUOTES_USED || (quoting == QUOTES_UNKNOWN && tabs_have_quotes(lines));
    Layout best = layout_in(lines, field, (Dialect){'\t', has_quotes});
    for (const char *separator = ",;|"; *separator && quoting != QUOTES_UNUSED; separator++) {
        Layout layout = layout_in(lines, field, (Dialect){*separator, true});
        /* With one column, any separator fits, and the last one lets it have quotes and commas. */
        bool is_better =
            score_of(&layout) + (layout.width == 1 && best.width == 1) > score_of(&best);
        layout_clear(is_better ? &best : &layout);
        if (is_better)
            best = layout;
    }
    return best;
}

void layout_clear(Layout *layout)
{
    g_clear_pointer(&layout->top, g_ptr_array_unref);
}

/* In prose, a space or a closing quote follows a comma or a semicolon, and tabs indent. */
static bool parts_cells(const char *line, const char *at)
{
    if (*at == '\t')
        return at > line + strspn(line, " \t") && at[strspn(at, " \t")];
    return !strchr(" '", at[1 + (at[1] == '"')]);
}

/* This spares most files the trial of each separator. */
static bool opens_with_cells(char **lines)
{
    for (unsigned index = 0; lines[index] && index < MOST_TITLE_ROWS; index++)
        for (const char *at = lines[index]; (at = strpbrk(at, "\t,;|"));
             at += MAX(strspn(at, " \t"), 1))
            if (parts_cells(lines[index], at))
                return true;
    return false;
}

/* In tokenized text a tab may just part two words, so there only a heading makes it sure. */
Looks table_looks(char **lines, bool tokenized)
{
    if (!opens_with_cells(lines))
        return LOOKS_NOT;
    g_auto(Layout) layout = layout_of(lines, NULL, QUOTES_UNKNOWN);
    bool is_even = layout.even_rows == layout.rows;
    bool has_tabs = layout.dialect.separator == '\t';
    if (layout.width < 2 || layout.even_rows < 2 || layout.even_rows * 2 <= layout.rows)
        return LOOKS_NOT;
    if ((layout.is_named && (layout.has_prose || !has_tabs)) ||
        (!tokenized && has_tabs && is_even && layout.has_key && layout.column >= 0))
        return LOOKS_SURELY;
    bool is_likely = is_even && layout.has_prose && (layout.has_key || has_tabs);
    return is_likely && (layout.rows >= FEWEST_UNNAMED_ROWS || layout.has_heading) ? LOOKS_PERHAPS
                                                                                   : LOOKS_NOT;
}
