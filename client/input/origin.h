/* Where a piece stood in its file. The daemon gives lines and offsets within one request, and this
 * turns them into the file's. In plain text, offsets count characters from the file's start. In any
 * other format they count from the start of the text that was read from the sentence's line, which
 * in JSON Lines is the record's text. */
#pragma once

#include "client/input/cutter.h"

/* How far a file has been read. Starts as {0}. */
typedef struct {
    uint64_t line;      /* of the file: the last that gave text */
    int64_t characters; /* from where offsets count */
} OriginCursor;

typedef struct {
    bool opens_file;
    uint64_t last_line, whole_lines; /* of the file: the piece's last, and how many have ended */
    /* Private. */
    char *name;
    GArray *lines;
} Origin;

/* For each of a file's pieces in turn. `name` is NULL unless there are several files. */
Origin *origin_new(const Piece *piece, const char *name, OriginCursor *cursor);
void origin_free(Origin *origin);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Origin, origin_free)

/* The file's line for a line of the piece. Both count from 1. */
uint64_t origin_line(const Origin *origin, uint64_t line);

/* A result whose `sentences` are these, each with its `line` and `offsets` in the file, and its
 * `file` if named. */
Message *origin_apply(const Origin *origin, const Value *sentences);
