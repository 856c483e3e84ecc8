/* SubRip, WebVTT, SubViewer and SubStation Alpha. In the first three, speech follows a line of
 * times, up to a blank line; in the last it is the tenth field of a `Dialogue:` line.
 *
 * A sentence can run over several cues. A cue starts a new one unless it opens in lower case, and
 * so does a dash, which marks another speaker. */
#include <string.h>

#include "client/input/formats/shape.h"
#include "client/input/formats/tags.h"

enum { FIELDS_BEFORE_SPEECH = 9 };

typedef struct {
    bool is_in_cue, opens_cue, has_speech, has_times;
    uint64_t number_line; /* of a number inside a cue, which may be the next cue's own; or 0 */
    char *number;
} Subtitles;

static void *open_subtitles(Reading *reading, Error *error)
{
    (void)reading, (void)error;
    return g_new0(Subtitles, 1);
}

static void close_subtitles(void *reader)
{
    g_free(((Subtitles *)reader)->number);
    g_free(reader);
}

/* Without <i>, <v Ann>, <00:01.000>, {\an8} and SubStation's line breaks. */
static char *spoken_part(const char *line)
{
    static GRegex *styling;
    if (!styling)
        styling =
            g_regex_new("</?[\\w][^<>]*+>|\\{[^{}]*+\\}|(?<=\\\\)[Nnh]", G_REGEX_RAW, 0, NULL);
    g_autofree char *plain = g_regex_replace_literal(styling, line, -1, 0, "", 0, NULL);
    GString *spoken = g_string_new(NULL);
    if (plain)
        tags_decode(g_strdelimit(plain, "\\", ' '), strlen(plain), spoken);
    return g_strstrip(g_string_free(spoken, FALSE));
}

static void add_speech(Reading *reading, Subtitles *subtitles, const char *line, uint64_t number)
{
    g_autofree char *spoken = spoken_part(line);
    const char *words = spoken;
    bool has_dash = g_unichar_type(g_utf8_get_char(words)) == G_UNICODE_DASH_PUNCTUATION;
    if (has_dash)
        words = g_strchug(g_utf8_next_char(spoken));
    if (!*words || pattern_matches("^\\[[^]]*\\]$", words, strlen(words)))
        return;
    bool goes_on =
        !has_dash && (!subtitles->opens_cue || g_unichar_islower(g_utf8_get_char(words)));
    bool joins = goes_on && !subtitles->opens_cue && reading->lines_are_sentences;
    const char *gap = joins ? " " : goes_on ? "\n" : "\n\n";
    if (subtitles->has_speech)
        reading_add(reading, gap, strlen(gap), 0, 0);
    reading_add(reading, words, strlen(words), number, number);
    subtitles->has_speech = true;
    subtitles->opens_cue = false;
}

static void read_dialogue(Reading *reading, Subtitles *subtitles, const char *line)
{
    for (int field = 0; line && field < FIELDS_BEFORE_SPEECH; field++)
        if ((line = strchr(line, ',')))
            line++;
    subtitles->opens_cue = subtitles->has_times = true;
    if (line)
        add_speech(reading, subtitles, line, text_file_line_number(reading->file));
}

static bool finish(Reading *reading, const Subtitles *subtitles, Error *error)
{
    if (subtitles->has_speech)
        reading_add(reading, "\n", 1, 0, 0);
    if (!subtitles->has_times && text_file_line_number(reading->file) > 1)
        text_file_refuse(reading->file, 1, error,
                         "these are no subtitles, since no line has times such as 00:00:01,000 --> "
                         "00:00:03,000; --input-format text reads the file as it stands");
    return false;
}

static bool read_subtitles(Reading *reading, void *reader, Error *error)
{
    Subtitles *subtitles = reader;
    const char *line = text_file_line(reading->file, error);
    size_t size = line ? strlen(line) : 0;
    bool is_times =
        line && pattern_matches("^\\s*([\\d:,.]+ *--> *\\d|" SUBVIEWER_TIMES ")", line, size);
    g_autofree char *number = g_steal_pointer(&subtitles->number);
    if (number && !is_times)
        add_speech(reading, subtitles, number, subtitles->number_line);
    if (!line)
        return finish(reading, subtitles, error);

    if (is_times) {
        subtitles->is_in_cue = subtitles->opens_cue = subtitles->has_times = true;
    } else if (text_is_blank(line, line + size)) {
        /* Automatic captions open a cue with a line of one space. */
        subtitles->is_in_cue &= subtitles->opens_cue && size > 0;
    } else if (!subtitles->is_in_cue) {
        if (g_str_has_prefix(line, "Dialogue:"))
            read_dialogue(reading, subtitles, line);
    } else if (line[strspn(line, "0123456789 ")] == '\0') {
        subtitles->number = g_strdup(line);
        subtitles->number_line = text_file_line_number(reading->file);
    } else {
        add_speech(reading, subtitles, line, text_file_line_number(reading->file));
    }
    return true;
}

const InputFormat subtitles_format = {.names = "subtitles",
                                      .title = "subtitles",
                                      .extensions = "srt vtt sbv ass ssa",
                                      .open = open_subtitles,
                                      .read = read_subtitles,
                                      .close = close_subtitles};
