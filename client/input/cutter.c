/* Buffers a corpus file's text, and finds the places where it may be cut. */
#include "client/input/cutter.h"

#include <string.h>
#include <unistd.h>

#include "proto/prose.h"

enum { PAUSE_MILLISECONDS = 20 };

bool cutter_open(Cutter *cutter, const char *path, const Value *options, bool prompt, Error *error)
{
    *cutter = (Cutter){.buffer = g_string_new(NULL),
                       .prompt = prompt,
                       .is_terminal = strcmp(path, "-") == 0 && isatty(STDIN_FILENO)};
    return corpus_text_open(&cutter->text, path, options, prompt, error);
}

void cutter_close(Cutter *cutter)
{
    corpus_text_close(&cutter->text);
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

static bool is_cut(const Cutter *cutter, size_t position)
{
    const char *text = waiting_text(cutter);
    bool tokenized = cutter->text.tokenized;
    if (text[position - 1] == '\n' && (tokenized || strcmp(cutter->text.document, "line") == 0 ||
                                       ends_blank_line(text, text + position - 1, tokenized)))
        return true;
    return !tokenized && prose_sentence_starts(NULL, text, waiting_size(cutter), position);
}

static size_t last_cut(const Cutter *cutter, size_t position)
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

static size_t cut_at_pause(const Cutter *cutter)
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
                     cutter->text.tokenized
                         ? "the line is longer than a request may be (64 MiB); with --tokenized, "
                           "each sentence needs a line of its own"
                         : "no sentence ends within the length of a request (64 MiB); if each line "
                           "is a sentence, give --tokenized or --document line");
    return 0;
}

/* The first cut after `position`. A cut is judged by the character after it, too. */
static size_t next_cut(Cutter *cutter, size_t position, Error *error)
{
    while (++position <= LARGEST_PIECE) {
        if (position == waiting_size(cutter) && !read_more(cutter, error))
            return error->code == ERROR_NONE ? position : 0;
        if (is_cut(cutter, position))
            return position;
    }
    return refuse_length(cutter, error);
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

/* Forgets the records that end by the cutter's offset. Returns the last line before it. */
static uint64_t use_places(Cutter *cutter)
{
    GArray *places = cutter->text.places;
    unsigned last = 0;
    while (g_array_index(places, RecordPlace, last).end < cutter->offset)
        last++;
    RecordPlace place = g_array_index(places, RecordPlace, last);
    g_array_remove_range(places, 0, last + (place.end == cutter->offset));
    return place.last_line;
}

Piece cutter_take(Cutter *cutter, size_t size)
{
    Piece piece = {waiting_text(cutter), size, cutter->offset, next_line(cutter), 0};
    cutter->used += size;
    cutter->offset += size;
    cutter->lines_used += text_count_lines(piece.text, size);
    piece.last_line = cutter->text.places ? use_places(cutter)
                                          : cutter->lines_used + (piece.text[size - 1] != '\n');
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
