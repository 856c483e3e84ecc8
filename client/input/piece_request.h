/* Turns a source's pieces, in order, into the parameters of `submit`. */
#pragma once

#include "client/input/cutter.h"
#include "proto/wire/pack.h"

typedef struct {
    char *source, *name; /* as `submit` takes them */
    char *document_key;  /* of the document that the last piece left open */
} PieceChain;

void piece_chain_clear(PieceChain *chain);

/* The piece must be the one that the cutter has just given. */
Packer *piece_chain_request(PieceChain *chain, const Cutter *cutter, const Piece *piece);
/* Passes over a piece that need not be sent. */
void piece_chain_skip(PieceChain *chain, const Cutter *cutter, const Piece *piece);
