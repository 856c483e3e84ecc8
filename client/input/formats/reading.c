/* Collects the readers' text, and notes the line of the file from which each part came. */
#include "client/input/formats/reading.h"

#include <string.h>

#include "client/input/formats/tags.h"
#include "client/output/terminal.h"

enum { MOST_NOTICES = 3 };

void reading_add(Reading *reading, const char *text, size_t size, uint64_t first_line,
                 uint64_t last_line)
{
    RecordPlace *place = &reading->last_place;
    place->first_line = MAX(place->first_line, MAX(first_line, 1));
    place->last_line = MAX(place->first_line, last_line);
    g_string_append_len(reading->text, text, (gssize)size);
    for (const char *end = text + size; text < end;) {
        const char *line_end = memchr(text, '\n', end - text);
        size_t length = (line_end ? line_end + 1 : end) - text;
        place->end += length;
        g_array_append_val(reading->places, *place);
        text += length;
    }
}

static void append_line(Reading *reading, GString *out, const char *text, size_t size)
{
    if (!reading->strips_tags) {
        g_string_append_len(out, text, (gssize)size);
        return;
    }
    g_autofree char *line = g_strndup(text, size);
    tags_blank_code(line);
    if (!reading->has_counted_code && tags_close_code(line)) {
        reading->has_counted_code = true;
        reading_notice(reading, "a script or style of several lines is counted as text; "
                                "--input-format html leaves it out");
    }
    tags_strip(line, size, reading->tokenized, out);
}

void reading_add_line(Reading *reading, const char *text, uint64_t line)
{
    g_autoptr(GString) out = g_string_new(NULL);
    append_line(reading, out, text, strlen(text));
    g_string_append_c(out, '\n');
    reading_add(reading, out->str, out->len, line, line);
}

/* A record that is a document becomes one paragraph. Its own blank lines must then end sentences
 * but no document, which is what the daemon makes of a paragraph separator. The daemon knows a file
 * again by this text, so it must stay the same from one release to the next. */
void reading_add_record(Reading *reading, const char *text, uint64_t line, bool spans_lines)
{
    g_autoptr(GString) out = g_string_new(NULL);
    if (!*text && reading->empty_records++ == 0)
        reading->first_empty_line = line;
    g_autofree char *without_code = reading->strips_tags ? g_strdup(text) : NULL;
    if (without_code) {
        tags_blank_code(without_code);
        text = without_code;
    }
    bool is_first = true, after_blank = false;
    for (bool has_more = true; has_more; line += spans_lines && has_more) {
        const char *end = strchrnul(text, '\n');
        append_line(reading, g_string_truncate(out, 0), text, end - text);
        bool drops = reading->record_is_document &&
                     text_has_no_words(out->str, out->str + out->len, reading->tokenized);
        const char *gap = after_blank && !reading->tokenized ? PARAGRAPH_SEPARATOR_UTF8 "\n" : "\n";
        if (!drops && !is_first)
            reading_add(reading, gap, strlen(gap), 0, line);
        if (!drops)
            reading_add(reading, out->str, out->len, line, line);
        is_first &= drops;
        after_blank = drops;
        has_more = *end != '\0';
        text = end + 1;
    }
    reading_add(reading, "\n\n", 2, line, line);
}

bool reading_refuse_record(Reading *reading, uint64_t line, Error *error, const char *format, ...)
{
    if (reading->skips_bad_records) {
        if (reading->skipped_records++ == 0)
            reading->first_skipped_line = line;
        return true;
    }
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return text_file_refuse(reading->file, line, error,
                            "%s. --skip-bad-records leaves such records out, and counts them",
                            cause);
}

void reading_notice(const Reading *reading, const char *format, ...)
{
    static GHashTable *counts;
    if (!counts)
        counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    va_list arguments;
    va_start(arguments, format);
    char *notice = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, notice)) + 1;
    if (count <= MOST_NOTICES + 1)
        terminal_warn("%s%s: %s", text_file_name(reading->file),
                      count > MOST_NOTICES ? ", and any further file like it" : "", notice);
    g_hash_table_insert(counts, notice, GUINT_TO_POINTER(count));
}

int word_list_find(const char *list, const char *word, size_t length)
{
    for (int place = 0; list && *list; place++) {
        const char *end = strchrnul(list, ' ');
        if ((size_t)(end - list) == length && g_ascii_strncasecmp(list, word, length) == 0)
            return place;
        list = end + (*end == ' ');
    }
    return -1;
}

bool word_list_has(const char *list, const char *word)
{
    return word_list_find(list, word, strlen(word)) >= 0;
}

bool pattern_matches(const char *pattern, const char *text, size_t size)
{
    static GHashTable *compiled;
    if (!compiled)
        compiled = g_hash_table_new(g_str_hash, g_str_equal);
    GRegex *regex = g_hash_table_lookup(compiled, pattern);
    if (!regex) {
        regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_NEWLINE_LF, 0, NULL);
        g_hash_table_insert(compiled, (char *)pattern, regex);
    }
    return g_regex_match_full(regex, text, (gssize)size, 0, 0, NULL, NULL);
}
