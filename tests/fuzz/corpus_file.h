/* What the targets for corpus files share. Whatever a file holds, it is refused as bad input, or
 * its pieces are clean UTF-8, follow one another, and have a line of the file for each of their
 * own. */
#pragma once

#include <string.h>

#include "client/cli/command.h"
#include "client/input/cutter.h"
#include "tests/support/memory_file.h"

static inline void check_pieces(Cutter *cutter, size_t wanted, Error *error)
{
    /* A few compressed bytes can stand for gigabytes. */
    for (uint64_t offset = 0, size = 0;
         offset < 1 << 20 && (size = cutter_measure(cutter, wanted, error)) > 0; offset += size) {
        Piece piece = cutter_take(cutter, size);
        g_assert(piece.offset == offset && piece.first_line <= piece.last_line);
        g_assert(g_utf8_validate_len(piece.text, size, NULL) && !memchr(piece.text, '\r', size));
        g_assert(!piece.lines || piece.line_count == text_count_lines(piece.text, size - 1) + 1);
        for (size_t index = 0; piece.lines && index < piece.line_count; index++)
            g_assert(piece.lines[index] >= (index > 0 ? piece.lines[index - 1] : 1));
    }
}

static inline void check_file(const uint8_t *data, size_t size, const Value *flags, size_t wanted)
{
    g_auto(Cutter) cutter = {0};
    Error error = {0};
    TextFile *file =
        text_file_open(memory_file(data, size), field_string(flags, "encoding"), &error);
    if (cutter_open(&cutter, file, flags, false, &error))
        check_pieces(&cutter, wanted, &error);
    g_assert(error.code == ERROR_NONE || error.code == ERROR_BAD_INPUT);
}

/* The first byte picks the format, and the second the flags. */
static inline void check_formats(const uint8_t *data, size_t size, const char *const *formats,
                                 size_t count)
{
    static const char *const fields[] = {NULL, "text", "2", "a.b[]"};
    if (size < 2)
        return;
    g_autoptr(Packer) packer = packer_new();
    pack_string(packer, "input_format", formats[data[0] % count]);
    pack_bool(packer, "tokenized", data[1] & 1);
    pack_bool(packer, "strip_tags", data[1] & 2);
    pack_bool(packer, "skip_bad_records", data[1] & 4);
    pack_bool(packer, "replace_bad_bytes", data[1] & 8);
    if (fields[data[1] >> 4 & 3])
        pack_string(packer, "text_field", fields[data[1] >> 4 & 3]);
    if (data[1] & 64)
        pack_string(packer, "document", "line");
    g_autoptr(Message) flags = message_from_packer(packer);
    check_file(data + 2, size - 2, message_root(flags), data[1] & 128 ? 64 : 1);
}
