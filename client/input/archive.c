/* Drives libarchive, and keeps the limits. A few kilobytes of archive can stand for terabytes, so
 * the outermost archive has an allowance of unpacked bytes and members, on which all those inside
 * it draw. Sizes that headers declare are checked first, for a quick refusal; the bytes that really
 * come out are counted as well, since headers can lie. */
#include "client/input/archive.h"

#include <archive.h>
#include <archive_entry.h>
#include <locale.h>
#include <sys/stat.h>
#include <unistd.h>

enum { DEEPEST_NESTING = 4, MOST_MEMBERS = 1000000, BLOCK_BYTES = 1 << 16 };
/* Real text shrinks to a tenth at best; deflate can shrink other bytes to a thousandth. */
enum { ALLOWED_BYTES = 1 << 30, ALLOWED_GROWTH = 200 };
#define TOO_LARGE                                                                              \
    "the archive unpacks to more than 1 GiB plus 200 times its own size, which is the limit; " \
    "unpack it yourself if that is right"

struct Archive {
    Archive *outer, *outermost;
    unsigned place_in_outer, depth;
    char *path;       /* NULL inside another archive, and for a stream */
    ByteSource *copy; /* of a stream */

    /* While it is open. */
    ByteSource *bytes;
    char *block;
    struct archive *reader;
    struct archive_entry *entry;
    unsigned entries_read;
    bool entry_is_used;
    Error feed_error;

    /* Of the outermost, since it was last opened. */
    uint64_t own_size, allowance, declared, members;
};

static uint64_t limit_for(uint64_t own_size)
{
    return ALLOWED_BYTES + ALLOWED_GROWTH * own_size;
}

static bool refuse(Archive *archive, Error *error)
{
    const char *cause = archive_error_string(archive->reader);
    if (archive->feed_error.code != ERROR_NONE)
        return error_set(error, archive->feed_error.code, "%s", archive->feed_error.message);
    return error_set(error, ERROR_BAD_INPUT, "the archive is damaged or cannot be read (%s)",
                     cause ? cause : "cut short");
}

static la_ssize_t feed_reader(struct archive *reader, void *context, const void **bytes)
{
    (void)reader;
    Archive *archive = context;
    *bytes = archive->block;
    return byte_source_read(archive->bytes, archive->block, BLOCK_BYTES, &archive->feed_error);
}

/* Zip and 7z keep their true lists at the end, so libarchive gets a descriptor where it can seek.
 */
static bool start_reader(Archive *archive, Error *error)
{
    struct archive *reader = archive->reader = archive_read_new();
    if (!reader)
        g_error("out of memory");
    archive_read_support_format_zip(reader);
    archive_read_support_format_tar(reader);
    archive_read_support_format_7zip(reader);
    archive->entries_read = 0;
    if (!archive->outer) {
        archive->allowance = limit_for(archive->own_size);
        archive->declared = archive->members = 0;
    }
    int descriptor = byte_source_seekable(archive->copy ? archive->copy : archive->bytes);
    if (descriptor < 0)
        archive->block = g_malloc(BLOCK_BYTES);
    int status = descriptor >= 0 && lseek(descriptor, 0, SEEK_SET) == 0
                     ? archive_read_open_fd(reader, descriptor, BLOCK_BYTES)
                     : archive_read_open(reader, archive, NULL, feed_reader, NULL);
    return status == ARCHIVE_OK || refuse(archive, error);
}

static Archive *new_archive(ByteSource *bytes)
{
    Archive *archive = g_rc_box_new0(Archive);
    archive->outermost = archive;
    archive->bytes = bytes;
    archive->depth = 1;
    return archive;
}

/* A stream's size shows only at its end, so the copy is held to the limit as it grows. */
static ssize_t feed_copy(void *context, void *bytes, size_t size, Error *error)
{
    Archive *archive = context;
    ssize_t count = byte_source_read(archive->bytes, bytes, size, error);
    archive->own_size = byte_source_position(archive->bytes);
    archive->declared += MAX(count, 0);
    bool fits = archive->declared <= limit_for(archive->own_size);
    return fits || error_set(error, ERROR_BAD_INPUT, TOO_LARGE) ? count : -1;
}

Archive *archive_in_file(ByteSource *bytes, const char *path, Error *error)
{
    g_autoptr(Archive) archive = new_archive(bytes);
    struct stat status;
    if (path) {
        archive->path = g_strdup(path);
        archive->own_size = stat(path, &status) == 0 ? status.st_size : 0;
    } else {
        g_autoptr(ByteSource) stream = byte_source_new(feed_copy, archive);
        archive->copy = byte_source_copy(stream, error);
    }
    return (path || archive->copy) && start_reader(archive, error) ? g_steal_pointer(&archive)
                                                                   : NULL;
}

Archive *archive_in_member(ByteSource *bytes, Archive *outer, unsigned place, Error *error)
{
    g_autoptr(Archive) archive = new_archive(bytes);
    archive->outer = archive_ref(outer);
    archive->outermost = outer->outermost;
    archive->place_in_outer = place;
    archive->depth = outer->depth + 1;
    if (archive->depth > DEEPEST_NESTING)
        error_set(error, ERROR_BAD_INPUT,
                  "archives are nested more than %d deep, which is the limit", DEEPEST_NESTING);
    return error->code == ERROR_NONE && start_reader(archive, error) ? g_steal_pointer(&archive)
                                                                     : NULL;
}

Archive *archive_ref(Archive *archive)
{
    return g_rc_box_acquire(archive);
}

static void close_reader(Archive *archive)
{
    g_clear_pointer(&archive->reader, archive_read_free);
    g_clear_pointer(&archive->bytes, byte_source_close);
    g_clear_pointer(&archive->block, g_free);
}

static bool is_within(const Archive *inner, const Archive *outer)
{
    while (inner && inner != outer)
        inner = inner->outer;
    return inner != NULL;
}

void archive_leave(Archive *archive, const Archive *next)
{
    for (; archive && !is_within(next, archive); archive = archive->outer)
        close_reader(archive);
}

static void clear_archive(void *pointer)
{
    Archive *archive = pointer;
    close_reader(archive);
    byte_source_close(archive->copy);
    g_clear_pointer(&archive->outer, archive_unref);
    g_free(archive->path);
}

void archive_unref(Archive *archive)
{
    g_rc_box_release_full(archive, clear_archive);
}

static bool start_again(Archive *archive, Error *error)
{
    size_t size = 0;
    close_reader(archive);
    if (archive->outer)
        archive->bytes = archive_open_member(archive->outer, archive->place_in_outer, error);
    else if (archive->path)
        archive->bytes = byte_source_open(archive->path, error);
    if (archive->bytes)
        byte_source_head(archive->bytes, &size);
    return (archive->copy || archive->bytes) && start_reader(archive, error);
}

/* libarchive converts names to the locale's encoding, and drops those that it cannot. */
static int read_header_in_utf8(Archive *archive)
{
    static locale_t utf8;
    if (!utf8)
        utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    locale_t before = uselocale(utf8);
    int status = archive_read_next_header(archive->reader, &archive->entry);
    if (status == ARCHIVE_OK || status == ARCHIVE_WARN)
        archive_entry_pathname(archive->entry);
    uselocale(before);
    return status;
}

/* A compressed stream's checksum comes after the archive's end. */
static void read_past_end(Archive *archive, Error *error)
{
    if (!archive->block)
        return;
    byte_source_limit(archive->bytes, &archive->outermost->allowance, TOO_LARGE);
    while (byte_source_read(archive->bytes, archive->block, BLOCK_BYTES, error) > 0)
        continue;
}

static bool next_entry(Archive *archive, Error *error)
{
    Archive *outermost = archive->outermost;
    int status = read_header_in_utf8(archive);
    if (status == ARCHIVE_EOF) {
        read_past_end(archive, error);
        return false;
    }
    if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
        return refuse(archive, error);
    archive->entries_read++;
    archive->entry_is_used = false;
    uint64_t size = MAX(archive_entry_size(archive->entry), 0);
    if (size > limit_for(outermost->own_size) - outermost->declared)
        return error_set(error, ERROR_BAD_INPUT, TOO_LARGE);
    outermost->declared += size;
    return ++outermost->members <= MOST_MEMBERS ||
           error_set(error, ERROR_BAD_INPUT,
                     "the archive has more than %d members, which is the limit", MOST_MEMBERS);
}

static bool move_to(Archive *archive, unsigned place, Error *error)
{
    bool is_past = archive->entries_read > place + !archive->entry_is_used;
    if ((!archive->reader || is_past) && !start_again(archive, error))
        return false;
    while (archive->entries_read <= place)
        if (!next_entry(archive, error))
            return false;
    return true;
}

bool archive_find(Archive *archive, unsigned place, Member *member, Error *error)
{
    if (!move_to(archive, place, error))
        return false;
    struct archive_entry *entry = archive->entry;
    const char *name = archive_entry_pathname(entry);
    bool is_file = archive_entry_filetype(entry) == AE_IFREG && !archive_entry_hardlink(entry);
    *member = (Member){.name = name ? name : "unnamed",
                       .kind = archive_entry_filetype(entry) == AE_IFDIR ? MEMBER_DIRECTORY
                               : is_file                                 ? MEMBER_FILE
                                                                         : MEMBER_SPECIAL};
    return !archive_entry_is_encrypted(entry) ||
           error_set(error, ERROR_BAD_INPUT, "the archive is encrypted; unpack it first");
}

static ssize_t feed_member(void *context, void *bytes, size_t size, Error *error)
{
    Archive *archive = context;
    la_ssize_t count = archive_read_data(archive->reader, bytes, size);
    return count >= 0 || refuse(archive, error) ? count : -1;
}

ByteSource *archive_open_member(Archive *archive, unsigned place, Error *error)
{
    if (!move_to(archive, place, error)) {
        error_set(error, ERROR_BAD_INPUT, "the archive has changed while it was being read");
        return NULL;
    }
    archive->entry_is_used = true;
    ByteSource *bytes = byte_source_new(feed_member, archive);
    byte_source_limit(bytes, &archive->outermost->allowance, TOO_LARGE);
    return bytes;
}
