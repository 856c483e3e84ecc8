/* Decodes a file's bytes, checks them, and evens out its line ends. */
#include "client/input/text_file.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "client/input/file_type.h"
#include "proto/prose.h"

enum { BLOCK_BYTES = 1 << 18, BINARY_TEST_BYTES = 8192, LONGEST_LINE_MIB = 256 };
enum { LONGEST_CHARACTER = 4 };
/* Beside a NUL, one byte in this many that is no text makes a file binary and not just damaged. */
enum { BINARY_RARITY = 8 };
#define REPLACEMENT_CHARACTER "\xef\xbf\xbd"
#define REPAIR_ADVICE "--replace-bad-bytes replaces such bytes, and counts them"
#define NO_CONVERTER ((GIConv)-1)

struct TextFile {
    char *name, *encoding;
    ByteSource *source;
    GIConv converter;
    size_t unit_bytes; /* 2 in UTF-16 and 4 in UTF-32, where text too has NUL bytes; else 1 */
    GString *undecoded;
    bool started, bytes_ended, text_ended, is_binary;
    bool offers_repair, replaces, keeps_lines;
    bool is_not_text; /* by its first bytes, so that replacing some would not help */
    uint64_t replaced_bytes;
    char last_character; /* as it came in; \n at the start */
    uint64_t decoded_bytes, decoded_lines, line_number;
    GString *text; /* decoded, and from `text_used` on not handed out */
    size_t text_used;
};

/* The difference leaves out any byte-order mark. */
static size_t unit_bytes_of(const char *encoding)
{
    gsize one = 0, two = 0;
    g_free(g_convert("a", 1, encoding, "UTF-8", NULL, &one, NULL));
    g_free(g_convert("aa", 2, encoding, "UTF-8", NULL, &two, NULL));
    return two > one ? two - one : 1;
}

static bool set_encoding(TextFile *file, const char *encoding)
{
    if (file->converter != NO_CONVERTER)
        g_iconv_close(file->converter);
    g_free(file->encoding);
    file->encoding = g_strdup(encoding);
    file->converter = encoding ? g_iconv_open("UTF-8", encoding) : NO_CONVERTER;
    file->unit_bytes = encoding ? unit_bytes_of(encoding) : 1;
    return !encoding || file->converter != NO_CONVERTER;
}

TextFile *text_file_new(ByteSource *source, const char *name, const char *encoding, Error *error)
{
    g_autoptr(TextFile) file = g_new(TextFile, 1);
    *file = (TextFile){.name = g_strdup(name),
                       .source = source,
                       .converter = NO_CONVERTER,
                       .undecoded = g_string_new(NULL),
                       .last_character = '\n',
                       .text = g_string_new(NULL)};
    if (!set_encoding(file, encoding)) {
        error_set(error, ERROR_USAGE, "unknown encoding %s; `iconv -l` lists them", encoding);
        return NULL;
    }
    return g_steal_pointer(&file);
}

TextFile *text_file_open(const char *path, const char *encoding, Error *error)
{
    const char *name = strcmp(path, "-") == 0 ? "standard input" : path;
    ByteSource *source = byte_source_open(path, error);
    if (!source)
        error_prefix(error, "%s", name);
    return source ? text_file_new(source, name, encoding, error) : NULL;
}

void text_file_offer_repair(TextFile *file, bool replace)
{
    file->offers_repair = true;
    file->replaces = replace;
}

void text_file_keep_lines(TextFile *file)
{
    file->keeps_lines = true;
}

uint64_t text_file_replaced_bytes(const TextFile *file)
{
    return file->replaced_bytes;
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

static bool replace_byte(TextFile *file, GString *text, char byte)
{
    if (!file->replaces || file->is_not_text)
        return false;
    g_string_append(text, byte ? REPLACEMENT_CHARACTER : " ");
    file->replaced_bytes++;
    return true;
}

/* Returns how many bytes it took. It leaves a last few that more bytes could make a character. */
static size_t append_utf8(TextFile *file, GString *text, const char *bytes, size_t size, bool ended)
{
    for (size_t at = 0;; at++) {
        size_t length = valid_length(bytes + at, size - at);
        g_string_append_len(text, bytes + at, (gssize)length);
        at += length;
        if (size - at < (ended ? 1 : LONGEST_CHARACTER) || !replace_byte(file, text, bytes[at]))
            return at;
    }
}

/* These move what they can from `undecoded` to the text, and say whether bad bytes stopped them. */
static bool copy_utf8(TextFile *file, GString *text)
{
    GString *bytes = file->undecoded;
    size_t length = append_utf8(file, text, bytes->str, bytes->len, file->bytes_ended);
    g_string_erase(bytes, 0, (gssize)length);
    return bytes->len < (file->bytes_ended ? 1 : LONGEST_CHARACTER);
}

static bool convert(TextFile *file, GString *text)
{
    char *from = file->undecoded->str, converted[1 << 14];
    size_t left = file->undecoded->len;
    for (bool goes_on = true; goes_on;) {
        char *to = converted;
        size_t room = sizeof converted;
        /* At the end, a converter may still hold a letter that an accent could have followed. */
        char **input = file->bytes_ended && left == 0 ? NULL : &from;
        int failure = g_iconv(file->converter, input, &left, &to, &room) == (size_t)-1 ? errno : 0;
        if (converted + append_utf8(file, text, converted, to - converted, true) != to)
            return false;
        bool is_bad = failure == EILSEQ || (failure == EINVAL && file->bytes_ended);
        for (size_t byte = 0; is_bad && byte < file->unit_bytes && left > 0; byte++, from++, left--)
            if (!replace_byte(file, text, '?'))
                return false;
        goes_on = failure == E2BIG || is_bad;
    }
    g_string_erase(file->undecoded, 0, from - file->undecoded->str);
    return true;
}

/* Turns CRLF and CR into LF in the text from `start` on. */
static void even_line_ends(TextFile *file, GString *text, size_t start)
{
    if (start == text->len)
        return;
    char *to = text->str + start, *end = text->str + text->len;
    if (file->keeps_lines && (file->decoded_lines > 0 || strchr(to, '\n')))
        g_strdelimit(to, "\r", ' ');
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

/* What the first bytes hold, taken as UTF-8. */
typedef struct {
    size_t size, nuls, controls, bad_bytes, beyond_ascii;
} Census;

static Census census_of(const char *bytes, size_t size)
{
    Census census = {.size = MIN(size, BINARY_TEST_BYTES)};
    for (const char *at = bytes, *end = bytes + census.size; at < end;) {
        gunichar character = *at ? g_utf8_get_char_validated(at, end - at) : 0;
        bool is_valid = g_unichar_validate(character);
        census.nuls += character == 0;
        census.controls += character < ' ' && !prose_is_space(character);
        census.bad_bytes += !is_valid;
        census.beyond_ascii += is_valid && character > 0x7f;
        at = is_valid ? g_utf8_next_char(at) : at + 1;
    }
    return census;
}

/* `decoded` is the good text just before the bad bytes. */
static bool refuse_bytes(TextFile *file, const char *decoded, Error *error)
{
    uint64_t line = file->decoded_lines + 1;
    const GString *bytes = file->undecoded;
    Census before = census_of(decoded, strlen(decoded)), rest = census_of(bytes->str, bytes->len);
    bool has_nul = rest.nuls > 0 && file->unit_bytes == 1;
    const char *repair = file->offers_repair ? "; " REPAIR_ADVICE : "";
    file->is_binary = has_nul && file->decoded_bytes < BINARY_TEST_BYTES;
    if (file->is_not_text)
        return text_file_refuse(file, line, error,
                                "NUL bytes: this is a binary file, not text (UTF-16 without a "
                                "byte-order mark needs --encoding UTF-16LE or UTF-16BE)");
    if (has_nul)
        return text_file_refuse(file, line, error, "NUL bytes, which are no text%s", repair);
    if (file->encoding)
        return text_file_refuse(file, line, error, "this is not %s text; check --encoding%s",
                                file->encoding, repair);
    /* Other encodings seldom make valid UTF-8 by chance, and naming one would spoil the rest. */
    if (before.beyond_ascii + rest.beyond_ascii >= rest.bad_bytes)
        return text_file_refuse(file, line, error,
                                "byte 0x%02x is not UTF-8, though the text around it is%s",
                                (guchar)bytes->str[0], repair);
    return text_file_refuse(file, line, error,
                            "byte 0x%02x is not UTF-8; name the file's encoding with --encoding "
                            "(such as windows-1252 or latin1)%s",
                            (guchar)bytes->str[0],
                            file->offers_repair ? ". If it is damaged UTF-8, " REPAIR_ADVICE : "");
}

static bool check_first_bytes(TextFile *file, Error *error)
{
    const GString *bytes = file->undecoded;
    const char *type = file_type_by_head(bytes->str, bytes->len);
    file->started = true;
    file->is_binary = type != NULL;
    if (type)
        return error_set(error, ERROR_BAD_INPUT, "%s: " FILE_TYPE_REFUSAL, file->name, type);
    if (!read_byte_order_mark(file, error))
        return false;
    if (file->unit_bytes == 1 && memchr(bytes->str, 0, MIN(bytes->len, BINARY_TEST_BYTES))) {
        Census census = census_of(bytes->str, bytes->len);
        size_t faults = census.controls + (file->encoding ? 0 : census.bad_bytes);
        file->is_not_text = faults * BINARY_RARITY > census.size;
    }
    return true;
}

static bool decode_block(TextFile *file, GString *text, Error *error)
{
    if (!read_bytes(file, error) || (!file->started && !check_first_bytes(file, error)))
        return false;
    size_t start = text->len;
    bool valid = file->encoding ? convert(file, text) : copy_utf8(file, text);
    even_line_ends(file, text, start);
    file->decoded_bytes += text->len - start;
    file->decoded_lines += text_count_lines(text->str + start, text->len - start);
    if (!valid)
        return refuse_bytes(file, text->str + start, error);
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
    const char *start = file->text->str + file->text_used;
    const char *end = start + MIN(file->text->len - file->text_used, (size_t)2 * BLOCK_BYTES);
    while ((*end & 0xc0) == 0x80)
        end++;
    g_string_append_len(text, start, end - start);
    file->text_used += end - start;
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

bool text_file_has_more(const TextFile *file)
{
    return !file->text_ended && byte_source_is_ready(file->source, 0);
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

char *text_path_extension(const char *path)
{
    static const char *const packings[] = {".gz", ".xz", ".zst", ".zstd", ".bz2", NULL};
    g_autofree char *lower = g_ascii_strdown(path, -1);
    char *dot = strrchr(lower, '.');
    if (dot && g_strv_contains(packings, dot)) {
        *dot = '\0';
        dot = strrchr(lower, '.');
    }
    return g_strdup(dot && !strchr(dot, '/') ? dot + 1 : "");
}

bool text_path_has_extension(const char *path, const char *extension)
{
    g_autofree char *own = text_path_extension(path);
    return strcmp(own, extension + 1) == 0;
}

size_t text_count_lines(const char *text, size_t size)
{
    /* Lanes of bytes beat a memchr for each short line. A comparison gives -1 where it holds. */
    enum { LANES = 16, BLOCK = 64 * LANES };
    typedef int8_t Lanes __attribute__((vector_size(LANES)));
    size_t count = 0, at = 0;
    while (at + BLOCK <= size) {
        Lanes bytes, found = {0};
        for (size_t end = at + BLOCK; at < end; at += LANES) {
            memcpy(&bytes, text + at, LANES);
            found -= bytes == '\n';
        }
        for (int lane = 0; lane < LANES; lane++)
            count += (uint8_t)found[lane];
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
