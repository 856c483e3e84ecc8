/* The formats that are plain text, or nearly so, and are mended a line at a time. */
#include <string.h>

#include "client/input/formats/shape.h"

static bool read_text(Reading *reading, void *reader, Error *error)
{
    (void)reader;
    return text_file_read(reading->file, reading->text, error);
}

const InputFormat text_format = {.names = "text", .title = "text", .read = read_text};

/* Adds the next line as `mend` leaves it. */
static bool read_mended(Reading *reading, void (*mend)(GString *line), Error *error)
{
    const char *line = text_file_line(reading->file, error);
    if (!line)
        return false;
    g_autoptr(GString) mended = g_string_new(line);
    if (mend)
        mend(mended);
    reading_add_line(reading, mended->str, text_file_line_number(reading->file));
    return true;
}

static bool read_with_tags(Reading *reading, void *reader, Error *error)
{
    (void)reader;
    return read_mended(reading, NULL, error);
}

const InputFormat tags_format = {.title = "text with HTML tags", .read = read_with_tags};

/* WikiText writes `well @-@ known`, and `= = Heading = =`. */
static void undo_wikitext(GString *line)
{
    char *to = line->str;
    const char *from = line->str, *end = from + line->len;
    if (pattern_matches("^ ?= .* = ?$", from, line->len)) {
        from += strspn(from, " =");
        while (end > from && strchr(" =", end[-1]))
            end--;
    }
    for (const size_t mark = strlen(" @-@ "); from < end; to++) {
        bool is_mark = from + mark <= end && from[0] == ' ' && from[1] == '@' &&
                       strchr("-,.", from[2]) && from[3] == '@' && from[4] == ' ';
        *to = from[is_mark ? 2 : 0];
        from += is_mark ? mark : 1;
    }
    g_string_truncate(line, to - line->str);
}

static bool read_wikitext(Reading *reading, void *reader, Error *error)
{
    (void)reader;
    return read_mended(reading, undo_wikitext, error);
}

const InputFormat wikitext_format = {
    .names = "wikitext", .title = "WikiText", .read = read_wikitext};

/* A tag follows its word's last slash, underscore or bar. */
static void remove_word_tags(GString *line)
{
    char *to = line->str;
    for (const char *word = line->str; *(word += strspn(word, " \t"));) {
        size_t size = strcspn(word, " \t"), kept = size;
        for (const char *mark = "/_|"; *mark && kept == size; mark++) {
            const char *last = memrchr(word + 1, *mark, size - 1);
            kept = last ? (size_t)(last - word) : size;
        }
        if (to > line->str)
            *to++ = ' ';
        to = (char *)memmove(to, word, kept) + kept;
        word += size;
    }
    g_string_truncate(line, to - line->str);
}

static bool read_tagged(Reading *reading, void *reader, Error *error)
{
    (void)reader;
    return read_mended(reading, remove_word_tags, error);
}

const InputFormat tagged_format = {.names = "tagged",
                                   .title = "tagged words (word/TAG)",
                                   .is_tokenized = true,
                                   .read = read_tagged};

/* Paths and addresses have slashes too. Tags are in capitals, unless a stop has one as well. */
bool tagged_looks(char **lines)
{
    bool has_phrase = false, has_tagged_stop = false, all_capitals = true;
    for (char **line = lines; *line; line++) {
        size_t size = strlen(*line);
        if (!pattern_matches("^\\s*+(\\S+[/_|][A-Za-z[:punct:]][!-.0-~]{0,15}(\\s++|$))*+$", *line,
                             size))
            return false;
        has_phrase |= pattern_matches("^\\s*(\\S+\\s+){2}\\S", *line, size);
        has_tagged_stop |= pattern_matches("(^|\\s)([.!?]|。|।)[/_|]", *line, size);
        all_capitals &= !pattern_matches("[/_|][^/_|\\s]*[a-z][^/_|\\s]*(\\s|$)", *line, size);
    }
    return has_phrase && (all_capitals || has_tagged_stop);
}

static void *open_gutenberg(Reading *reading, Error *error)
{
    const char *sample = text_file_start(reading->file, SAMPLE_BYTES, error);
    bool *is_in_book = g_new(bool, 1);
    *is_in_book =
        !sample || !pattern_matches(GUTENBERG_START, sample, strnlen(sample, SAMPLE_BYTES));
    if (*is_in_book)
        reading_notice(reading,
                       "no line marks the end of a Project Gutenberg header, so it is read "
                       "from its start");
    return is_in_book;
}

/* Books that were joined into one file each have their header and licence. */
static bool read_gutenberg(Reading *reading, void *reader, Error *error)
{
    bool *is_in_book = reader;
    const char *line = text_file_line(reading->file, error);
    if (!line)
        return false;
    size_t size = strlen(line);
    bool starts = pattern_matches(GUTENBERG_START, line, size);
    if (pattern_matches("(?i)^ *(\\*{3} ?)?END OF (TH(E|IS) )?PROJECT GUTENBERG", line, size))
        *is_in_book = false;
    if (*is_in_book || starts)
        reading_add_line(reading, starts ? "" : line, text_file_line_number(reading->file));
    *is_in_book |= starts;
    return true;
}

const InputFormat gutenberg_format = {.names = "gutenberg",
                                      .title = "a Project Gutenberg book",
                                      .open = open_gutenberg,
                                      .read = read_gutenberg,
                                      .close = g_free};
