/* The pieces of one source that the daemon holds already, and how they fit the text now read. */
#pragma once

#include "client/input/cutter.h"

enum { PIECE_HASH_DIGITS = 32 };

typedef struct {
    char digits[PIECE_HASH_DIGITS + 1];
} PieceHash;

/* Text that the daemon would split in another way has another hash. */
PieceHash piece_hash(const CorpusText *source, const char *text, size_t size);

typedef struct {
    GArray *pieces;
    unsigned next;
} HeldPieces;

/* `pieces` is the array that the method of that name returns, or NULL. */
void held_pieces_init(HeldPieces *held, const Value *pieces);
/* From now on, every piece fits as a new one. */
void held_pieces_ignore(HeldPieces *held);
void held_pieces_clear(HeldPieces *held);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(HeldPieces, held_pieces_clear)

/* If the daemon holds the file as plain text, has it read so again, whatever its format: its text
 * would otherwise count twice. Release 1.0.0 read tables and markup that way. Call it before the
 * cutter's first piece. */
void held_pieces_keep_reading(const HeldPieces *held, Cutter *cutter, Error *error);

typedef enum { PIECE_NEW, PIECE_HELD, PIECE_HELD_UNFINISHED, PIECE_CHANGED } PieceStanding;

/* Fits a measured piece of *size bytes to those held: it may become one of them, or end where one
 * starts. PIECE_CHANGED is new text where the daemon holds another, and
 * PIECE_HELD_UNFINISHED a held one whose last line has grown since. */
PieceStanding held_pieces_fit(HeldPieces *held, Cutter *cutter, size_t *size, Error *error);
