/* Zip, tar and 7z archives, read without unpacking them to disk.
 *
 * An archive is read twice: once to list its members, and once for their bytes. It can only move
 * forward, so members are best opened in their order; going back starts it again. Errors are
 * ERROR_BAD_INPUT, and do not name the file. Archives are counted by reference. */
#pragma once

#include "client/input/byte_source.h"

typedef struct Archive Archive;

typedef struct {
    const char *name; /* valid until the archive's next call */
    enum { MEMBER_FILE, MEMBER_DIRECTORY, MEMBER_SPECIAL } kind;
} Member;

/* Each takes over `bytes`, whose head has been read and shows an archive. A stream, which has no
 * `path` to open again, is copied to a temporary file. */
Archive *archive_in_file(ByteSource *bytes, const char *path, Error *error);
Archive *archive_in_member(ByteSource *bytes, Archive *outer, unsigned place, Error *error);

Archive *archive_ref(Archive *archive);
void archive_unref(Archive *archive);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Archive, archive_unref)

/* Moves to the member at this place, counted from 0. False past the last one, or on an error. */
bool archive_find(Archive *archive, unsigned place, Member *member, Error *error);

/* That member's bytes. Close them before the archive's next call. */
ByteSource *archive_open_member(Archive *archive, unsigned place, Error *error);

/* Frees the buffers and descriptors of this archive and those around it, but for those that `next`
 * needs, which may be NULL. Each gets them again when it is next used. */
void archive_leave(Archive *archive, const Archive *next);
