/* Reads and decompresses. libarchive serves all but gzip, whose checksum it does not check. */
#include "client/input/byte_source.h"

#include <archive.h>
#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

enum { BLOCK_BYTES = 1 << 16, GZIP_WINDOW_BITS = 16 + MAX_WBITS };

typedef enum { PACKING_UNKNOWN, PACKING_NONE, PACKING_GZIP, PACKING_OTHER } Packing;

struct ByteSource {
    int descriptor;
    bool owns_descriptor, file_ended, text_ended;
    uint64_t position;
    Packing packing;
    z_stream gzip;
    bool inside_gzip_member;
    struct archive *archive;
    Error read_error; /* from inside libarchive's callback */
    size_t first, filled;
    uint8_t *block; /* bytes [first, filled) are read but not used */
};

ByteSource *byte_source_open(const char *path, Error *error)
{
    bool is_standard_input = strcmp(path, "-") == 0;
    int descriptor = is_standard_input ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        error_set(error, ERROR_BAD_INPUT, "%s", g_strerror(errno));
        return NULL;
    }
    ByteSource *source = g_new0(ByteSource, 1);
    source->descriptor = descriptor;
    source->owns_descriptor = !is_standard_input;
    source->block = g_malloc(BLOCK_BYTES);
    return source;
}

void byte_source_close(ByteSource *source)
{
    if (!source)
        return;
    if (source->packing == PACKING_GZIP)
        inflateEnd(&source->gzip);
    if (source->archive)
        archive_read_free(source->archive);
    if (source->owns_descriptor)
        close(source->descriptor);
    g_free(source->block);
    g_free(source);
}

static int await_input(const ByteSource *source, int milliseconds)
{
    return poll(&(struct pollfd){.fd = source->descriptor, .events = POLLIN}, 1, milliseconds);
}

static ssize_t read_file(ByteSource *source, void *bytes, size_t size, Error *error)
{
    ssize_t count = source->file_ended ? 0 : read(source->descriptor, bytes, size);
    while (count < 0 && errno == EAGAIN && await_input(source, -1) > 0)
        count = read(source->descriptor, bytes, size);
    if (count < 0) {
        error_set(error, errno == EINTR ? ERROR_CANCELLED : ERROR_BAD_INPUT, "%s",
                  errno == EINTR ? "interrupted" : g_strerror(errno));
        return -1;
    }
    source->file_ended = count == 0;
    source->position += count;
    return count;
}

static bool fill_block(ByteSource *source, Error *error)
{
    if (source->first == source->filled)
        source->first = source->filled = 0;
    ssize_t count =
        read_file(source, source->block + source->filled, BLOCK_BYTES - source->filled, error);
    source->filled += MAX(count, 0);
    return count >= 0;
}

/* PACKING_UNKNOWN while more bytes could still make a magic number. */
static Packing packing_of(const ByteSource *source)
{
    /* clang-format off */
    static const char *const magic[] = {
        "\x1f\x8b", "\xfd\x37\x7a\x58\x5a", "\x28\xb5\x2f\xfd", "\x50\x2a\x4d\x18" /* pzstd */,
        "BZh1", "BZh2", "BZh3", "BZh4", "BZh5", "BZh6", "BZh7", "BZh8", "BZh9"};
    /* clang-format on */
    for (size_t index = 0; index < G_N_ELEMENTS(magic); index++) {
        size_t length = strlen(magic[index]);
        if (memcmp(source->block, magic[index], MIN(length, source->filled)) != 0)
            continue;
        if (source->filled >= length)
            return index == 0 ? PACKING_GZIP : PACKING_OTHER;
        if (!source->file_ended)
            return PACKING_UNKNOWN;
    }
    return PACKING_NONE;
}

static bool refuse_damage(const ByteSource *source, const char *cause, Error *error)
{
    if (source->read_error.code != ERROR_NONE)
        return error_set(error, source->read_error.code, "%s", source->read_error.message);
    return error_set(error, ERROR_BAD_INPUT, "the compressed data is damaged or cut short (%s)",
                     cause ? cause : "no cause given");
}

static la_ssize_t feed_archive(struct archive *archive, void *context, const void **bytes)
{
    (void)archive;
    ByteSource *source = context;
    if (source->first == source->filled && !fill_block(source, &source->read_error))
        return -1;
    *bytes = source->block;
    source->first = source->filled;
    return (la_ssize_t)source->filled;
}

/* libarchive takes a later bzip2 stream whose header is bad for the end of the file. */
static bool check_archive_end(ByteSource *source, Error *error)
{
    bool is_used_up = archive_filter_bytes(source->archive, -1) == (la_int64_t)source->position;
    if (is_used_up && !fill_block(source, error))
        return false;
    source->text_ended = true;
    return (is_used_up && source->file_ended) ||
           refuse_damage(source, "bytes after the last whole stream", error);
}

static bool open_archive(ByteSource *source, Error *error)
{
    struct archive *archive = source->archive = archive_read_new();
    if (!archive)
        g_error("out of memory");
    archive_read_support_filter_xz(archive);
    archive_read_support_filter_zstd(archive);
    archive_read_support_filter_bzip2(archive);
    archive_read_support_format_raw(archive);
    archive_read_support_format_empty(archive);
    struct archive_entry *entry = NULL;
    int status = archive_read_open(archive, source, NULL, feed_archive, NULL);
    if (status == ARCHIVE_OK)
        status = archive_read_next_header(archive, &entry);
    /* Too short for any filter to know it, the file would pass as text. */
    if (status == ARCHIVE_OK && archive_filter_code(archive, 0) == ARCHIVE_FILTER_NONE)
        return refuse_damage(source, "no whole header", error);
    /* A read that fails while the format is being told looks like an empty file. */
    if (status == ARCHIVE_EOF && !archive_error_string(archive))
        return check_archive_end(source, error);
    return status == ARCHIVE_OK || refuse_damage(source, archive_error_string(archive), error);
}

static ssize_t read_archive(ByteSource *source, void *bytes, size_t size, Error *error)
{
    la_ssize_t count = archive_read_data(source->archive, bytes, size);
    if (count == 0)
        return check_archive_end(source, error) ? 0 : -1;
    if (count < 0)
        refuse_damage(source, archive_error_string(source->archive), error);
    return MAX(count, -1);
}

static bool start_reading(ByteSource *source, Error *error)
{
    while (source->packing == PACKING_UNKNOWN) {
        if (!fill_block(source, error))
            return false;
        source->packing = packing_of(source);
    }
    if (source->packing == PACKING_GZIP && inflateInit2(&source->gzip, GZIP_WINDOW_BITS) != Z_OK)
        g_error("out of memory");
    return source->packing != PACKING_OTHER || open_archive(source, error);
}

static bool inflate_some(ByteSource *source, Error *error)
{
    z_stream *gzip = &source->gzip;
    if (source->first == source->filled && !fill_block(source, error))
        return false;
    /* Zeros may pad the members. */
    while (!source->inside_gzip_member && source->first < source->filled &&
           source->block[source->first] == 0)
        source->first++;
    if (source->first == source->filled) {
        source->text_ended = source->file_ended;
        return !source->inside_gzip_member || refuse_damage(source, "gzip: no end", error);
    }
    gzip->next_in = source->block + source->first;
    gzip->avail_in = source->filled - source->first;
    int status = inflate(gzip, Z_NO_FLUSH);
    source->first = source->filled - gzip->avail_in;
    source->inside_gzip_member = status != Z_STREAM_END;
    if (status == Z_STREAM_END)
        status = inflateReset(gzip);
    return status == Z_OK || refuse_damage(source, gzip->msg, error);
}

static ssize_t read_gzip(ByteSource *source, void *bytes, size_t size, Error *error)
{
    source->gzip.next_out = bytes;
    source->gzip.avail_out = size;
    while (source->gzip.avail_out == size && !source->text_ended)
        if (!inflate_some(source, error))
            return -1;
    return (ssize_t)(size - source->gzip.avail_out);
}

ssize_t byte_source_read(ByteSource *source, void *bytes, size_t size, Error *error)
{
    if (source->packing == PACKING_UNKNOWN && !start_reading(source, error))
        return -1;
    if (source->text_ended)
        return 0;
    if (source->packing == PACKING_GZIP)
        return read_gzip(source, bytes, size, error);
    if (source->packing == PACKING_OTHER)
        return read_archive(source, bytes, size, error);
    if (source->first == source->filled)
        return read_file(source, bytes, size, error);
    size = MIN(size, source->filled - source->first);
    memcpy(bytes, source->block + source->first, size);
    source->first += size;
    return (ssize_t)size;
}

bool byte_source_is_ready(const ByteSource *source, int milliseconds)
{
    return source->file_ended || source->first < source->filled ||
           await_input(source, milliseconds) != 0;
}

uint64_t byte_source_position(const ByteSource *source)
{
    return source->position;
}
