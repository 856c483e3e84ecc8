/* Reads and decompresses. libarchive serves xz and bzip2. It would not check gzip's checksum, nor
 * take zstd's long windows, so those two go to their own libraries. */
#include "client/input/byte_source.h"

#include <archive.h>
#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <isa-l.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

#include "client/input/read_ahead.h"

enum { BLOCK_BYTES = 1 << 16 };
/* Past so many of its bytes, a compressed file is worth a thread of its own. */
enum { READ_AHEAD_FROM = 1 << 20 };
enum { HEAD_BYTES = 512 }; /* a header of tar */

typedef enum { PACKING_UNKNOWN, PACKING_NONE, PACKING_GZIP, PACKING_ZSTD, PACKING_OTHER } Packing;

struct ByteSource {
    int descriptor; /* -1 with a feed */
    ByteFeed feed;
    void *context;
    uint64_t *allowance;
    const char *refusal;
    bool owns_descriptor, file_ended, text_ended;
    _Atomic uint64_t position;
    ReadAhead *ahead; /* once it is there, it alone unpacks */
    Packing packing;
    struct inflate_state *gzip;
    struct isal_gzip_header gzip_header;
    ZSTD_DStream *zstd;
    bool inside_frame; /* of zstd, or a member of gzip */
    struct archive *archive;
    Error read_error; /* from inside libarchive's callback */
    size_t first, filled;
    uint8_t *block; /* bytes [first, filled) are read but not used */
    char head[HEAD_BYTES];
    Error head_error;
    size_t head_size, head_used;
};

ByteSource *byte_source_new(ByteFeed feed, void *context)
{
    ByteSource *source = g_new(ByteSource, 1);
    *source = (ByteSource){
        .descriptor = -1, .feed = feed, .context = context, .block = g_malloc(BLOCK_BYTES)};
    return source;
}

ByteSource *byte_source_open(const char *path, Error *error)
{
    bool is_standard_input = strcmp(path, "-") == 0;
    int descriptor = is_standard_input ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        error_set(error, ERROR_BAD_INPUT, "%s", g_strerror(errno));
        return NULL;
    }
    ByteSource *source = byte_source_new(NULL, NULL);
    source->descriptor = descriptor;
    source->owns_descriptor = !is_standard_input;
    return source;
}

void byte_source_close(ByteSource *source)
{
    if (!source)
        return;
    read_ahead_free(source->ahead);
    g_free(source->gzip);
    ZSTD_freeDStream(source->zstd);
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

static ssize_t read_descriptor(ByteSource *source, void *bytes, size_t size, Error *error)
{
    ssize_t count = read(source->descriptor, bytes, size);
    while (count < 0 && errno == EAGAIN && await_input(source, -1) > 0)
        count = read(source->descriptor, bytes, size);
    if (count < 0)
        error_set(error, errno == EINTR ? ERROR_CANCELLED : ERROR_BAD_INPUT, "%s",
                  errno == EINTR ? "interrupted" : g_strerror(errno));
    return count;
}

static ssize_t read_file(ByteSource *source, void *bytes, size_t size, Error *error)
{
    if (source->file_ended)
        return 0;
    ssize_t count = source->feed ? source->feed(source->context, bytes, size, error)
                                 : read_descriptor(source, bytes, size, error);
    source->file_ended = count == 0;
    source->position += MAX(count, 0);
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
        "\x1f\x8b", "\x28\xb5\x2f\xfd", "\x50\x2a\x4d\x18" /* pzstd */, "\xfd\x37\x7a\x58\x5a",
        "BZh1", "BZh2", "BZh3", "BZh4", "BZh5", "BZh6", "BZh7", "BZh8", "BZh9"};
    /* clang-format on */
    for (size_t index = 0; index < G_N_ELEMENTS(magic); index++) {
        size_t length = strlen(magic[index]);
        if (memcmp(source->block, magic[index], MIN(length, source->filled)) != 0)
            continue;
        if (source->filled >= length)
            return index == 0 ? PACKING_GZIP : index <= 2 ? PACKING_ZSTD : PACKING_OTHER;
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

/* zstd --long writes windows of up to 2 GiB, which a reader takes only when told to. */
static ZSTD_DStream *new_zstd(void)
{
    ZSTD_DStream *zstd = ZSTD_createDStream();
    if (!zstd)
        g_error("out of memory");
    ZSTD_DCtx_setParameter(zstd, ZSTD_d_windowLogMax,
                           ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
    return zstd;
}

static bool start_reading(ByteSource *source, Error *error)
{
    while (source->packing == PACKING_UNKNOWN) {
        if (!fill_block(source, error))
            return false;
        source->packing = packing_of(source);
    }
    if (source->packing == PACKING_GZIP)
        source->gzip = g_new0(struct inflate_state, 1);
    if (source->packing == PACKING_ZSTD)
        source->zstd = new_zstd();
    return source->packing != PACKING_OTHER || open_archive(source, error);
}

/* Zeros may pad the members. */
static void find_gzip_member(ByteSource *source)
{
    while (source->first < source->filled && source->block[source->first] == 0)
        source->first++;
    source->inside_frame = source->first < source->filled;
    isal_inflate_init(source->gzip);
    isal_gzip_header_init(&source->gzip_header);
    source->gzip->crc_flag = ISAL_GZIP_NO_HDR_VER;
}

/* isal_inflate would forget a header that comes in several pieces, so that is read apart. */
static ssize_t inflate_some(ByteSource *source, void *bytes, size_t size, Error *error)
{
    struct inflate_state *gzip = source->gzip;
    gzip->next_in = source->block + source->first;
    gzip->avail_in = source->filled - source->first;
    gzip->next_out = bytes;
    gzip->avail_out = MIN(size, UINT32_MAX);
    int status = gzip->wrapper_flag ? 0 : isal_read_gzip_header(gzip, &source->gzip_header);
    if (gzip->wrapper_flag)
        status = isal_inflate(gzip);
    source->first = source->filled - gzip->avail_in;
    source->inside_frame = gzip->block_state != ISAL_BLOCK_FINISH;
    if (status >= 0)
        return gzip->next_out - (uint8_t *)bytes;
    refuse_damage(source,
                  status == ISAL_INCORRECT_CHECKSUM ? "gzip: wrong checksum"
                  : gzip->wrapper_flag              ? "gzip: bad block"
                                                    : "gzip: bad header",
                  error);
    return -1;
}

static ssize_t read_gzip(ByteSource *source, void *bytes, size_t size, Error *error)
{
    for (;;) {
        if (!source->inside_frame)
            find_gzip_member(source);
        /* Even with no input, a member may have output that had no room before. */
        ssize_t count = source->inside_frame ? inflate_some(source, bytes, size, error) : 0;
        if (count != 0)
            return count;
        if (source->first < source->filled)
            continue;
        if (source->file_ended)
            return !source->inside_frame || refuse_damage(source, "gzip: no end", error) ? 0 : -1;
        if (!fill_block(source, error))
            return -1;
    }
}

static ssize_t read_zstd(ByteSource *source, void *bytes, size_t size, Error *error)
{
    ZSTD_outBuffer out = {bytes, size, 0};
    while (out.pos == 0) {
        /* Even with no input, a frame may have output that had no room before. */
        if (source->first < source->filled || source->inside_frame) {
            ZSTD_inBuffer in = {source->block, source->filled, source->first};
            size_t status = ZSTD_decompressStream(source->zstd, &out, &in);
            if (ZSTD_isError(status)) {
                refuse_damage(source, ZSTD_getErrorName(status), error);
                return -1;
            }
            source->first = in.pos;
            source->inside_frame = status != 0;
        }
        if (out.pos > 0 || source->first < source->filled)
            continue;
        if (source->file_ended)
            return !source->inside_frame || refuse_damage(source, "zstd: no end", error) ? 0 : -1;
        if (!fill_block(source, error))
            return -1;
    }
    return (ssize_t)out.pos;
}

static ssize_t unpack(void *context, void *bytes, size_t size, Error *error)
{
    ByteSource *source = context;
    if (source->packing == PACKING_UNKNOWN && !start_reading(source, error))
        return -1;
    if (source->text_ended)
        return 0;
    if (source->packing == PACKING_GZIP)
        return read_gzip(source, bytes, size, error);
    if (source->packing == PACKING_ZSTD)
        return read_zstd(source, bytes, size, error);
    if (source->packing == PACKING_OTHER)
        return read_archive(source, bytes, size, error);
    if (source->first == source->filled)
        return read_file(source, bytes, size, error);
    size = MIN(size, source->filled - source->first);
    memcpy(bytes, source->block + source->first, size);
    source->first += size;
    return (ssize_t)size;
}

void byte_source_limit(ByteSource *source, uint64_t *allowance, const char *refusal)
{
    source->allowance = allowance;
    source->refusal = refusal;
}

static bool is_regular_file(const ByteSource *source)
{
    struct stat status;
    return !source->feed && fstat(source->descriptor, &status) == 0 && S_ISREG(status.st_mode);
}

static ssize_t unpack_within_limit(ByteSource *source, void *bytes, size_t size, Error *error)
{
    if (!source->ahead && source->packing != PACKING_NONE && source->position > READ_AHEAD_FROM &&
        is_regular_file(source))
        source->ahead = read_ahead_new(unpack, source);
    ssize_t count = source->ahead ? read_ahead_read(source->ahead, bytes, size, error)
                                  : unpack(source, bytes, size, error);
    if (count <= 0 || !source->allowance)
        return count;
    if ((uint64_t)count > *source->allowance) {
        error_set(error, ERROR_BAD_INPUT, "%s", source->refusal);
        return -1;
    }
    *source->allowance -= count;
    return count;
}

const char *byte_source_head(ByteSource *source, size_t *size)
{
    for (ssize_t count = 1; count > 0 && source->head_size < HEAD_BYTES &&
                            !memchr(source->head, '\n', source->head_size);) {
        count = unpack_within_limit(source, source->head + source->head_size,
                                    HEAD_BYTES - source->head_size, &source->head_error);
        source->head_size += MAX(count, 0);
    }
    *size = source->head_size;
    return source->head;
}

ssize_t byte_source_read(ByteSource *source, void *bytes, size_t size, Error *error)
{
    if (source->head_error.code != ERROR_NONE) {
        error_set(error, source->head_error.code, "%s", source->head_error.message);
        return -1;
    }
    if (source->head_used == source->head_size)
        return unpack_within_limit(source, bytes, size, error);
    size = MIN(size, source->head_size - source->head_used);
    memcpy(bytes, source->head + source->head_used, size);
    source->head_used += size;
    return (ssize_t)size;
}

static bool fail_to_copy(Error *error)
{
    return error_set(error, ERROR_STORE, "cannot keep a copy in %s: %s", g_get_tmp_dir(),
                     g_strerror(errno));
}

static bool write_all(int descriptor, const uint8_t *bytes, ssize_t size, Error *error)
{
    for (ssize_t done = 0, count = 0; done < size; done += count)
        if ((count = write(descriptor, bytes + done, size - done)) < 0)
            return fail_to_copy(error);
    return true;
}

ByteSource *byte_source_copy(ByteSource *source, Error *error)
{
    g_autofree char *path = g_build_filename(g_get_tmp_dir(), "lgctl-XXXXXX", NULL);
    g_autoptr(ByteSource) copy = byte_source_new(NULL, NULL);
    copy->descriptor = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600);
    copy->owns_descriptor = copy->descriptor >= 0;
    if (copy->descriptor < 0 || unlink(path) != 0) {
        fail_to_copy(error);
        return NULL;
    }
    ssize_t count = 0;
    while ((count = byte_source_read(source, copy->block, BLOCK_BYTES, error)) > 0)
        if (!write_all(copy->descriptor, copy->block, count, error))
            return NULL;
    copy->packing = PACKING_NONE;
    return count == 0 ? g_steal_pointer(&copy) : NULL;
}

int byte_source_seekable(const ByteSource *source)
{
    return is_regular_file(source) && source->packing == PACKING_NONE ? source->descriptor : -1;
}

bool byte_source_is_ready(const ByteSource *source, int milliseconds)
{
    return source->feed || source->ahead || source->head_used < source->head_size ||
           source->file_ended || source->first < source->filled ||
           await_input(source, milliseconds) != 0;
}

uint64_t byte_source_position(const ByteSource *source)
{
    return source->position;
}
