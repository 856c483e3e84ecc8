/* Buffers a corpus file's text, and finds the places where it may be cut. */
#include "client/input/cutter.h"

#include <string.h>

#include "proto/prose.h"

enum { PAUSE_MILLISECONDS = 20, LONGEST_UNCUT_PROSE = 32 << 20 };

bool cutter_open(Cutter *cutter, TextFile *file, const Value *options, bool prompt, Error *error)
{
    *cutter = (Cutter){.buffer = g_string_new(NULL),
                       .lines = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                       .prompt = prompt};
    return corpus_text_open(&cutter->text, file, options, prompt, error);
}

void cutter_close(Cutter *cutter)
{
    corpus_text_close(&cutter->text);
    model_rules_clear(&cutter->rules);
    g_clear_pointer(&cutter->lines, g_array_unref);
    if (cutter->buffer)
        g_string_free(g_steal_pointer(&cutter->buffer), TRUE);
}

static const char *waiting_text(const Cutter *cutter)
{
    return cutter->buffer->str + cutter->used;
}

static size_t waiting_size(const Cutter *cutter)
{
    return cutter->buffer->len - cutter->used;
}

static bool read_more(Cutter *cutter, Error *error)
{
    if (cutter->used > 0)
        g_string_erase(cutter->buffer, 0, (gssize)cutter->used);
    cutter->used = 0;
    return corpus_text_read(&cutter->text, cutter->buffer, error);
}

static bool ends_blank_line(const char *text, const char *line_end, bool tokenized)
{
    const char *before = memrchr(text, '\n', line_end - text);
    return text_has_no_words(before ? before + 1 : text, line_end, tokenized);
}

static bool is_cut(Cutter *cutter, size_t position)
{
    const char *text = waiting_text(cutter);
    bool tokenized = cutter->text.tokenized;
    if (text[position - 1] == '\n' && (tokenized || strcmp(cutter->text.document, "line") == 0 ||
                                       ends_blank_line(text, text + position - 1, tokenized)))
        return true;
    return !tokenized &&
           model_rules_sentence_starts(&cutter->rules, text, waiting_size(cutter), position);
}

static size_t last_cut(Cutter *cutter, size_t position)
{
    while (position > 0 && !is_cut(cutter, position))
        position--;
    return position;
}

/* Someone who has written whole lines and waits has finished their sentence if they typed it, or
 * if it has a stop, perhaps inside quotes. */
static bool looks_finished(const Cutter *cutter)
{
    const char *text = waiting_text(cutter), *end = text + waiting_size(cutter);
    if (end == text || end[-1] != '\n')
        return false;
    while (end > text &&
           g_utf8_strchr("\n \t\"')]”’»」", -1, g_utf8_get_char(g_utf8_prev_char(end))))
        end = g_utf8_prev_char(end);
    g_autoptr(GString) continued = g_string_append(g_string_new_len(text, end - text), " A");
    return cutter->is_terminal ||
           prose_sentence_starts(NULL, continued->str, continued->len, continued->len - 1);
}

static size_t cut_at_pause(Cutter *cutter)
{
    size_t size = waiting_size(cutter);
    if (!cutter->prompt || size == 0 || text_file_is_ready(cutter->text.file, 0))
        return 0;
    if (is_cut(cutter, size))
        return size;
    if (text_file_is_ready(cutter->text.file, PAUSE_MILLISECONDS))
        return 0;
    return looks_finished(cutter) ? size : last_cut(cutter, size);
}

static uint64_t next_line(const Cutter *cutter)
{
    const GArray *places = cutter->text.places;
    return places ? g_array_index(places, RecordPlace, 0).first_line : cutter->lines_used + 1;
}

static size_t refuse_length(const Cutter *cutter, Error *error)
{
    text_file_refuse(cutter->text.file, next_line(cutter), error,
                     "the line is longer than a request may be (64 MiB); with --tokenized, each "
                     "sentence needs a line of its own, and without it long lines are cut");
    return 0;
}

/* After the last line of the second half, or else its last space, or else its last character. */
static size_t forced_cut(const Cutter *cutter)
{
    const char *text = waiting_text(cutter), *end = text + LONGEST_UNCUT_PROSE;
    for (const char *gap = "\n \t"; *gap; gap++) {
        const char *last = memrchr(end - LONGEST_UNCUT_PROSE / 2, *gap, LONGEST_UNCUT_PROSE / 2);
        if (last)
            return last + 1 - text;
    }
    return g_utf8_prev_char(end) - text;
}

/* The first cut after `position`. A cut is judged by the character after it, too. */
static size_t next_cut(Cutter *cutter, size_t position, Error *error)
{
    bool tokenized = cutter->text.tokenized;
    while (++position <= (tokenized ? LARGEST_PIECE : LONGEST_UNCUT_PROSE)) {
        if (position == waiting_size(cutter) && !read_more(cutter, error))
            return error->code == ERROR_NONE ? position : 0;
        if (is_cut(cutter, position))
            return position;
    }
    return tokenized ? refuse_length(cutter, error) : forced_cut(cutter);
}

size_t cutter_measure(Cutter *cutter, size_t wanted, Error *error)
{
    wanted = MIN(wanted, LARGEST_PIECE);
    while (waiting_size(cutter) <= wanted) {
        size_t early = cut_at_pause(cutter);
        if (early > 0)
            return early;
        if (!read_more(cutter, error))
            return error->code == ERROR_NONE ? waiting_size(cutter) : 0;
    }
    size_t size = last_cut(cutter, wanted);
    return size > 0 ? size : next_cut(cutter, wanted, error);
}

const char *cutter_peek(Cutter *cutter, size_t size, Error *error)
{
    while (waiting_size(cutter) < size)
        if (!read_more(cutter, error))
            return NULL;
    return waiting_text(cutter);
}

/* Gives the piece its lines, and forgets the places that end with it. */
static void use_places(Cutter *cutter, Piece *piece)
{
    GArray *places = cutter->text.places;
    const RecordPlace *first = &g_array_index(places, RecordPlace, 0), *place = first;
    g_array_set_size(cutter->lines, 0);
    for (bool opens_line = true;; place++) {
        uint32_t line = MIN(place->first_line, UINT32_MAX);
        if (opens_line)
            g_array_append_val(cutter->lines, line);
        if (place->end >= cutter->offset)
            break;
        opens_line = piece->text[place->end - piece->offset - 1] == '\n';
    }
    piece->last_line = place->last_line;
    piece->lines = &g_array_index(cutter->lines, uint32_t, 0);
    piece->line_count = cutter->lines->len;
    g_array_remove_range(places, 0, place - first + (place->end == cutter->offset));
}

Piece cutter_take(Cutter *cutter, size_t size)
{
    Piece piece = {.text = waiting_text(cutter),
                   .size = size,
                   .offset = cutter->offset,
                   .first_line = next_line(cutter)};
    cutter->used += size;
    cutter->offset += size;
    cutter->lines_used += text_count_lines(piece.text, size);
    piece.last_line = cutter->lines_used + (piece.text[size - 1] != '\n');
    if (cutter->text.places)
        use_places(cutter, &piece);
    return piece;
}

bool cutter_ends_document(const Cutter *cutter, const Piece *piece)
{
    if (strcmp(cutter->text.document, "file") == 0)
        return false;
    bool by_line = strcmp(cutter->text.document, "line") == 0;
    const char *line = piece->text, *end = piece->text + piece->size;
    for (const char *at = NULL; (at = memchr(line, '\n', end - line)); line = at + 1)
        if (by_line || text_has_no_words(line, at, cutter->text.tokenized))
            return true;
    return false;
}
