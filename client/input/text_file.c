/* Decodes a file's bytes, checks them, and evens out its line ends. */
#include "client/input/text_file.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "client/input/byte_source.h"
#include "proto/prose.h"

enum { BLOCK_BYTES = 1 << 18, BINARY_TEST_BYTES = 8192, LONGEST_LINE_MIB = 256 };
enum { LONGEST_CHARACTER = 4 };
#define NO_CONVERTER ((GIConv)-1)

struct TextFile {
    char *name, *encoding;
    ByteSource *source;
    GIConv converter;
    GString *undecoded;
    bool started, bytes_ended, text_ended, is_binary;
    char last_character; /* as it came in; \n at the start */
    uint64_t decoded_bytes, decoded_lines, line_number;
    GString *text; /* decoded, and from `text_used` on not handed out */
    size_t text_used;
};

static bool set_encoding(TextFile *file, const char *encoding)
{
    if (file->converter != NO_CONVERTER)
        g_iconv_close(file->converter);
    g_free(file->encoding);
    file->encoding = g_strdup(encoding);
    file->converter = encoding ? g_iconv_open("UTF-8", encoding) : NO_CONVERTER;
    return !encoding || file->converter != NO_CONVERTER;
}

TextFile *text_file_open(const char *path, const char *encoding, Error *error)
{
    g_autoptr(TextFile) file = g_new(TextFile, 1);
    *file = (TextFile){.name = g_strdup(strcmp(path, "-") == 0 ? "standard input" : path),
                       .converter = NO_CONVERTER,
                       .undecoded = g_string_new(NULL),
                       .last_character = '\n',
                       .text = g_string_new(NULL)};
    if (!set_encoding(file, encoding)) {
        error_set(error, ERROR_USAGE, "unknown encoding %s; `iconv -l` lists them", encoding);
        return NULL;
    }
    file->source = byte_source_open(path, error);
    if (!file->source) {
        error_prefix(error, "%s", file->name);
        return NULL;
    }
    return g_steal_pointer(&file);
}

void text_file_close(TextFile *file)
{
    if (!file)
        return;
    set_encoding(file, NULL);
    byte_source_close(file->source);
    g_string_free(file->undecoded, TRUE);
    g_string_free(file->text, TRUE);
    g_free(file->name);
    g_free(file);
}

bool text_file_refuse(const TextFile *file, uint64_t line, Error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    error_set_list(error, ERROR_BAD_INPUT, format, arguments);
    va_end(arguments);
    return error_prefix(error, "%s, line %" PRIu64, file->name, line);
}

static bool read_bytes(TextFile *file, Error *error)
{
    size_t before = file->undecoded->len;
    g_string_set_size(file->undecoded, before + BLOCK_BYTES);
    ssize_t count =
        byte_source_read(file->source, file->undecoded->str + before, BLOCK_BYTES, error);
    g_string_set_size(file->undecoded, before + MAX(count, 0));
    file->bytes_ended = count == 0;
    return count >= 0 || error_prefix(error, "%s", file->name);
}

/* A mark outranks --encoding, so that one command can take a mixed folder. */
static bool read_byte_order_mark(TextFile *file, Error *error)
{
    static const struct {
        const char *bytes, *encoding;
        size_t length;
    } marks[] = {{"\xef\xbb\xbf", NULL, 3},
                 {"\xff\xfe\0\0", "UTF-32LE", 4},
                 {"\0\0\xfe\xff", "UTF-32BE", 4},
                 {"\xff\xfe", "UTF-16LE", 2},
                 {"\xfe\xff", "UTF-16BE", 2}};
    const GString *bytes = file->undecoded;
    for (size_t index = 0; index < G_N_ELEMENTS(marks); index++) {
        size_t length = marks[index].length;
        while (bytes->len < length && !file->bytes_ended &&
               memcmp(bytes->str, marks[index].bytes, bytes->len) == 0)
            if (!read_bytes(file, error))
                return false;
        if (bytes->len >= length && memcmp(bytes->str, marks[index].bytes, length) == 0) {
            g_string_erase(file->undecoded, 0, (gssize)length);
            set_encoding(file, marks[index].encoding);
            break;
        }
    }
    return true;
}

/* The length of the start of the bytes that is UTF-8 without NUL. */
static size_t valid_length(const char *bytes, size_t size)
{
    const uint64_t ones = 0x0101010101010101U;
    size_t at = 0;
    while (at < size) {
        for (uint64_t eight = 0; at + sizeof eight <= size; at += sizeof eight) {
            memcpy(&eight, bytes + at, sizeof eight);
            if ((eight | (eight - ones)) & ones << 7)
                break;
        }
        const char *end = NULL;
        g_utf8_validate_len(bytes + at, MIN(size - at, 64), &end);
        if (end == bytes + at)
            break;
        at = end - bytes;
    }
    return at;
}

/* These move what they can from `undecoded` to the text, and say whether bad bytes stopped them. */
static bool copy_utf8(TextFile *file, GString *text)
{
    size_t length = valid_length(file->undecoded->str, file->undecoded->len);
    g_string_append_len(text, file->undecoded->str, (gssize)length);
    g_string_erase(file->undecoded, 0, (gssize)length);
    return file->undecoded->len < (file->bytes_ended ? 1 : LONGEST_CHARACTER);
}

static bool convert(TextFile *file, GString *text)
{
    char *from = file->undecoded->str, converted[1 << 14];
    size_t left = file->undecoded->len;
    int failure = E2BIG;
    bool valid = true;
    while (failure == E2BIG && valid) {
        char *to = converted;
        size_t room = sizeof converted;
        /* At the end, a converter may still hold a letter that an accent could have followed. */
        char **input = file->bytes_ended && left == 0 ? NULL : &from;
        failure = g_iconv(file->converter, input, &left, &to, &room) == (size_t)-1 ? errno : 0;
        size_t length = valid_length(converted, to - converted);
        valid = converted + length == to;
        g_string_append_len(text, converted, (gssize)length);
    }
    if (valid)
        g_string_erase(file->undecoded, 0, from - file->undecoded->str);
    return valid && (failure == 0 || (failure == EINVAL && !file->bytes_ended));
}

/* Turns CRLF and CR into LF in the text from `start` on. */
static void even_line_ends(TextFile *file, GString *text, size_t start)
{
    if (start == text->len)
        return;
    char *to = text->str + start, *end = text->str + text->len;
    const char *from = to + (file->last_character == '\r' && *to == '\n');
    file->last_character = end[-1];
    while (from < end) {
        const char *stop = memchr(from, '\r', end - from);
        size_t length = (stop ? stop : end) - from;
        if (to != from)
            memmove(to, from, length);
        to += length;
        if (!stop)
            break;
        from = stop + 1 + (stop + 1 < end && stop[1] == '\n');
        *to++ = '\n';
    }
    g_string_truncate(text, to - text->str);
}

/* In such an encoding, text too has NUL bytes. */
static bool has_wide_characters(const char *encoding)
{
    gsize size = 0;
    g_autofree char *letter = g_convert("a", 1, encoding, "UTF-8", NULL, &size, NULL);
    return letter && memchr(letter, 0, size);
}

static bool refuse_bytes(TextFile *file, Error *error)
{
    uint64_t line = file->decoded_lines + 1;
    const GString *rest = file->undecoded;
    bool has_nul = memchr(rest->str, 0, MIN(rest->len, BINARY_TEST_BYTES)) != NULL;
    bool shows_binary = has_nul && !(file->encoding && has_wide_characters(file->encoding));
    file->is_binary = shows_binary && file->decoded_bytes < BINARY_TEST_BYTES;
    if (file->encoding && !shows_binary)
        return text_file_refuse(file, line, error, "this is not %s text; check --encoding",
                                file->encoding);
    if (has_nul)
        return text_file_refuse(file, line, error,
                                "NUL bytes: this is a binary file, not text (UTF-16 without a "
                                "byte-order mark needs --encoding UTF-16LE or UTF-16BE)");
    return text_file_refuse(file, line, error,
                            "byte 0x%02x is not UTF-8; name the file's encoding with --encoding "
                            "(such as windows-1252 or latin1)",
                            (guchar)rest->str[0]);
}

static bool decode_block(TextFile *file, GString *text, Error *error)
{
    if (!read_bytes(file, error) || (!file->started && !read_byte_order_mark(file, error)))
        return false;
    file->started = true;
    size_t start = text->len;
    bool valid = file->encoding ? convert(file, text) : copy_utf8(file, text);
    even_line_ends(file, text, start);
    file->decoded_bytes += text->len - start;
    file->decoded_lines += text_count_lines(text->str + start, text->len - start);
    if (!valid)
        return refuse_bytes(file, error);
    file->text_ended = file->bytes_ended;
    if (file->text_ended && file->last_character != '\n' && file->last_character != '\r')
        g_string_append_c(text, '\n');
    return true;
}

static bool decode_more(TextFile *file, GString *text, Error *error)
{
    size_t before = text->len;
    while (text->len == before && !file->text_ended && error->code == ERROR_NONE)
        decode_block(file, text, error);
    return text->len > before && error->code == ERROR_NONE;
}

bool text_file_read(TextFile *file, GString *text, Error *error)
{
    if (file->text_used == file->text->len)
        return decode_more(file, text, error);
    g_string_append(text, file->text->str + file->text_used);
    file->text_used = file->text->len;
    return true;
}

const char *text_file_start(TextFile *file, size_t size, Error *error)
{
    while (file->text->len < size && decode_more(file, file->text, error))
        continue;
    return error->code == ERROR_NONE ? file->text->str : NULL;
}

const char *text_file_line(TextFile *file, Error *error)
{
    GString *text = file->text;
    char *end = memchr(text->str + file->text_used, '\n', text->len - file->text_used);
    while (!end) {
        g_string_erase(text, 0, (gssize)file->text_used);
        file->text_used = 0;
        size_t searched = text->len;
        if (searched > (size_t)LONGEST_LINE_MIB << 20)
            text_file_refuse(file, file->line_number + 1, error, "the line is longer than %d MiB",
                             LONGEST_LINE_MIB);
        if (!decode_more(file, text, error))
            return NULL;
        end = memchr(text->str + searched, '\n', text->len - searched);
    }
    const char *line = text->str + file->text_used;
    *end = '\0';
    file->text_used = end + 1 - text->str;
    file->line_number++;
    /* Files joined with cat keep their marks. */
    return g_utf8_get_char(line) == BYTE_ORDER_MARK ? g_utf8_next_char(line) : line;
}

uint64_t text_file_line_number(const TextFile *file)
{
    return file->line_number;
}

const char *text_file_name(const TextFile *file)
{
    return file->name;
}

bool text_file_is_binary(const TextFile *file)
{
    return file->is_binary;
}

bool text_file_is_ready(const TextFile *file, int milliseconds)
{
    return file->text_used < file->text->len || byte_source_is_ready(file->source, milliseconds);
}

uint64_t text_file_position(const TextFile *file)
{
    return byte_source_position(file->source);
}

bool text_path_has_extension(const char *path, const char *extension)
{
    static const char *const packings[] = {"", ".gz", ".xz", ".zst", ".zstd", ".bz2"};
    g_autofree char *lower = g_ascii_strdown(path, -1);
    for (size_t index = 0; index < G_N_ELEMENTS(packings); index++) {
        g_autofree char *ending = g_strconcat(extension, packings[index], NULL);
        if (g_str_has_suffix(lower, ending))
            return true;
    }
    return false;
}

size_t text_count_lines(const char *text, size_t size)
{
    /* Compilers vectorise a block of fixed size, which beats a memchr for each short line. */
    enum { BLOCK = 128 };
    size_t count = 0, at = 0;
    for (; at + BLOCK <= size; at += BLOCK) {
        uint8_t in_block = 0;
        for (size_t i = 0; i < BLOCK; i++)
            in_block += text[at + i] == '\n';
        count += in_block;
    }
    for (; at < size; at++)
        count += text[at] == '\n';
    return count;
}

bool text_has_no_words(const char *start, const char *end, bool tokenized)
{
    for (const char *at = start; at < end; at = g_utf8_next_char(at))
        if (!prose_parts_words(g_utf8_get_char(at), tokenized) &&
            !prose_is_ignored(g_utf8_get_char(at), tokenized))
            return false;
    return true;
}

bool text_is_blank(const char *start, const char *end)
{
    return text_has_no_words(start, end, true);
}
