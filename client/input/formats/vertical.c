/* A word a line, with its tags in further columns: the Corpus Workbench's VRT, TreeTagger's output,
 * and the CoNLL family. A blank line or a structural tag ends a sentence.
 *
 * If some column numbers the words of each sentence, the words are in the next one, and else in the
 * first. A `# global.columns` line or --text-field says otherwise. */
#include <string.h>

#include "client/input/formats/shape.h"
#include "client/input/formats/tags.h"
#include "proto/prose.h"

enum { MOST_COLUMNS = 64, LAST_NUMBERING_COLUMN = 2, TAG_COLUMNS_TRIED = 3 };
/* To be told by its content, a file needs this many rows, and a phrase in at most one of this many.
 */
enum { FEWEST_ROWS = 3, PHRASE_RARITY = 4, LONGEST_UNSPACED_WORD = 12 };

typedef struct {
    unsigned column;
    bool is_numbered, has_tags;
    GString *sentence;
    uint64_t first_line, last_line;
} Vertical;

/* `<unk>` is a word, and `<s> the cat </s>` a sentence. */
static bool is_tag_line(const char *line)
{
    line += strspn(line, " \t");
    return *line == '<' &&
           pattern_matches("^<(?!unk>|s> *[^<\\s])[/?!]?[A-Za-z-][^\t]*>\\s*$", line, strlen(line));
}

/* `#` is also a word, but then a tab follows it, or as many columns as other words have. */
static bool is_comment(const char *line)
{
    return *line == '#' && !strchr(line, '\t') &&
           !pattern_matches("^#\\S* [^a-z=]+$", line, strlen(line));
}

static bool is_row(const char *line)
{
    return !text_is_blank(line, line + strlen(line)) && !is_tag_line(line) && !is_comment(line) &&
           !g_str_has_prefix(line, "-DOCSTART-");
}

/* Columns lie between tabs, or else between runs of spaces. NULL if there are too few. */
static const char *find_cell(const char *line, unsigned column, size_t *size)
{
    bool has_tabs = strchr(line, '\t') != NULL;
    for (;; column--) {
        line += strspn(line, " ");
        *size = strcspn(line, has_tabs ? "\t" : " ");
        if (column == 0)
            return *size > 0 ? line : NULL;
        if (!line[*size])
            return NULL;
        line += *size + 1;
    }
}

static bool cell_matches(const char *pattern, const char *line, unsigned column)
{
    size_t size = 0;
    const char *cell = find_cell(line, column, &size);
    return cell && pattern_matches(pattern, cell, size);
}

/* Whether it counts up from 0 or 1 in each sentence, passing over ranges such as 1-2 and 1.1. */
static bool numbers_words(char **lines, unsigned column)
{
    guint64 last = 0, steps = 0;
    for (char **line = lines; *line; line++) {
        if (!is_row(*line) || cell_matches("^\\d+[-.]\\d+$", *line, column))
            continue;
        if (!cell_matches("^\\d+ *$", *line, column))
            return false;
        guint64 number = g_ascii_strtoull(find_cell(*line, column, &(size_t){0}), NULL, 10);
        if (number > 1 && number != last + 1)
            return false;
        steps += number == last + 1 && line > lines && is_row(line[-1]);
        last = number;
    }
    return steps > 0;
}

/* The place of a name in the `# global.columns` line, or -1. */
static int declared_column(char **lines, const char *name)
{
    const char *equals =
        *lines && g_str_has_prefix(*lines, "# global.columns") ? strchr(*lines, '=') : NULL;
    return equals ? word_list_find(equals + 1 + strspn(equals + 1, " "), name, strlen(name)) : -1;
}

static unsigned word_column(char **lines)
{
    if (declared_column(lines, "FORM") >= 0)
        return declared_column(lines, "FORM");
    for (unsigned column = 0; column <= LAST_NUMBERING_COLUMN; column++)
        if (numbers_words(lines, column))
            return column + 1;
    return 0;
}

/* A column of tags: NN, B-PER, O, and marks that stand for themselves. */
static bool holds_tags(char **lines, unsigned column)
{
    size_t rows = 0, lettered = 0;
    for (char **line = lines; *line; line++) {
        if (!is_row(*line))
            continue;
        rows++;
        if (cell_matches("^(O|[BIESLU]-\\S+|[A-Z][A-Z0-9$]+([-:+_.|]\\S*)?) *$", *line, column))
            lettered++;
        else if (!cell_matches("^(\\$?[[:punct:]]+|-[A-Z]+-|[A-Z]) *$", *line, column))
            return false;
    }
    return lettered * 2 > rows;
}

static unsigned count_columns(const char *line)
{
    unsigned count = 0;
    while (count < MOST_COLUMNS && find_cell(line, count, &(size_t){0}))
        count++;
    return count;
}

typedef struct {
    size_t rows, tag_lines, tabbed_rows, rows_with_phrases, gaps;
    bool has_lower_case;
} Survey;

/* Chinese and its like have no spaces, so there a phrase shows by its length or its stop. */
static bool has_phrase(const char *line)
{
    size_t unspaced = 0;
    for (const char *at = line; *at && *at != '\t'; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        unspaced += prose_is_unspaced(character);
        if (unspaced > LONGEST_UNSPACED_WORD ||
            (unspaced > 0 && g_utf8_strchr("。，、！？", -1, character)))
            return true;
    }
    return pattern_matches("\\S +\\S|<(?!unk>|unknown>)\\w[^<>]*+>", line, strlen(line));
}

/* False as soon as two lines without tabs differ in their number of words, as those of prose do. */
static bool survey_lines(char **lines, Survey *survey)
{
    unsigned width = 0;
    for (char **line = lines; *line; line++) {
        survey->tag_lines += is_tag_line(*line);
        survey->gaps += survey->rows > 0 && **line == '\0';
        if (!is_row(*line))
            continue;
        bool has_tabs = strchr(*line, '\t') != NULL;
        if (!has_tabs && survey->tag_lines == 0) {
            if (width > 0 && count_columns(*line) != width)
                return false;
            width = count_columns(*line);
        }
        survey->rows++;
        survey->tabbed_rows += has_tabs;
        survey->rows_with_phrases += has_phrase(*line);
        survey->has_lower_case |= pattern_matches("[a-z\\x80-\\xff]", *line, strlen(*line));
    }
    return survey->rows > 0;
}

bool vertical_looks(char **lines)
{
    Survey survey = {0};
    if (declared_column(lines, "FORM") >= 0)
        return true;
    if (!survey_lines(lines, &survey))
        return false;
    bool has_single_words = survey.rows_with_phrases * PHRASE_RARITY <= survey.rows;
    bool all_tabbed = survey.tabbed_rows == survey.rows;
    if (survey.tag_lines > 0 && has_single_words && (all_tabbed || survey.rows > survey.tag_lines))
        return true;
    if (survey.rows < FEWEST_ROWS || !survey.has_lower_case ||
        (survey.tabbed_rows > 0 && !has_single_words))
        return false;
    unsigned words = word_column(lines);
    if (words > 0 && all_tabbed && survey.gaps > 0)
        return true;
    for (unsigned column = words + 1; column <= words + TAG_COLUMNS_TRIED; column++)
        if (holds_tags(lines, column))
            return true;
    return false;
}

static void *open_vertical(Reading *reading, Error *error)
{
    const char *sample = text_file_start(reading->file, 1, error);
    g_auto(GStrv) lines = shape_first_lines(sample ? sample : "");
    Vertical *vertical = g_new(Vertical, 1);
    *vertical = (Vertical){.column = word_column(lines), .sentence = g_string_new(NULL)};
    vertical->is_numbered = numbers_words(lines, 0);
    guint64 number = 0;
    if (reading->field && declared_column(lines, reading->field) >= 0)
        vertical->column = declared_column(lines, reading->field);
    else if (reading->field &&
             g_ascii_string_to_unsigned(reading->field, 10, 1, MOST_COLUMNS, &number, NULL))
        vertical->column = number - 1;
    else if (reading->field)
        text_file_refuse(reading->file, 1, error,
                         "these columns have no names; give --text-field a number, from 1");
    return vertical;
}

static void close_vertical(void *reader)
{
    g_string_free(((Vertical *)reader)->sentence, TRUE);
    g_free(reader);
}

static void end_sentence(Reading *reading, Vertical *vertical)
{
    GString *sentence = vertical->sentence;
    if (sentence->len == 0)
        return;
    sentence->str[sentence->len - 1] = '\n';
    reading_add(reading, sentence->str, sentence->len, vertical->first_line, vertical->last_line);
    g_string_truncate(sentence, 0);
}

/* Tags such as <g/> and <name> stand inside a sentence. */
static void read_tag(Reading *reading, Vertical *vertical, const char *line)
{
    const char *name = line + strspn(line, " \t</");
    size_t length = strcspn(name, " />");
    vertical->has_tags = true;
    if (tag_is_block(name, length) || word_list_find("u seg", name, length) >= 0)
        end_sentence(reading, vertical);
    if (name[-1] == '/' && word_list_find("p text doc", name, length) >= 0)
        reading_add(reading, "\n", 1, 0, 0);
}

/* As in a treebank, white space inside a word becomes _. */
static void append_word(Vertical *vertical, const char *cell, size_t size)
{
    g_autoptr(GString) word = g_string_new(NULL);
    while (size > 1 && cell[size - 1] == ' ')
        size--;
    if (vertical->has_tags)
        tags_decode(cell, size, word);
    else
        g_string_append_len(word, cell, (gssize)size);
    for (const char *at = word->str; *at; at = g_utf8_next_char(at))
        g_string_append_unichar(vertical->sentence,
                                prose_is_space(g_utf8_get_char(at)) ? '_' : g_utf8_get_char(at));
    g_string_append_c(vertical->sentence, ' ');
}

static bool read_row(Reading *reading, Vertical *vertical, const char *line, Error *error)
{
    uint64_t number = text_file_line_number(reading->file);
    size_t size = 0, digits = strspn(line, "0123456789");
    if (vertical->is_numbered && digits > 0 && (line[digits] == '-' || line[digits] == '.'))
        return true;
    const char *cell = find_cell(line, vertical->column, &size);
    if (!cell)
        return reading_refuse_record(reading, number, error, "this line has no word in column %u",
                                     vertical->column + 1);
    if (vertical->sentence->len > (size_t)LARGEST_RECORD_MIB << 20)
        return text_file_refuse(reading->file, vertical->first_line, error,
                                "no blank line or tag ends this sentence within %d MiB",
                                LARGEST_RECORD_MIB);
    if (vertical->sentence->len == 0)
        vertical->first_line = number;
    vertical->last_line = number;
    append_word(vertical, cell, size);
    /* TreeTagger marks a sentence's end only by this tag. */
    if (!vertical->has_tags && strstr(line, "\tSENT\t"))
        end_sentence(reading, vertical);
    return true;
}

static bool read_vertical(Reading *reading, void *reader, Error *error)
{
    const char *line = text_file_line(reading->file, error);
    if (line && is_row(line))
        return read_row(reading, reader, line, error);
    if (line && is_tag_line(line))
        read_tag(reading, reader, line);
    else if (!line || *line != '#')
        end_sentence(reading, reader);
    return line != NULL;
}

const InputFormat vertical_format = {.names = "vertical",
                                     .title = "a word a line, with tags",
                                     .extensions = "vrt vert conll conllx conllup cupt iob iob2",
                                     .is_tokenized = true,
                                     .open = open_vertical,
                                     .read = read_vertical,
                                     .close = close_vertical};
