/* Finds, by their hashes, the parts of a text that an earlier run has sent. */
#include "client/input/held_pieces.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>

typedef struct {
    uint64_t offset, length;
    PieceHash hash;
    enum { FIT_UNTRIED, FIT_MATCHES, FIT_GOES_ON, FIT_DIFFERS } fit;
} HeldPiece;

PieceHash piece_hash(const CorpusText *source, const char *text, size_t size)
{
    XXH128_hash_t value = XXH3_128bits_withSeed(text, size, source->tokenized);
    PieceHash hash;
    snprintf(hash.digits, sizeof hash.digits, "%016" PRIx64 "%016" PRIx64, value.high64,
             value.low64);
    return hash;
}

static int earliest_then_longest(gconstpointer first, gconstpointer second)
{
    const HeldPiece *one = first, *other = second;
    if (one->offset != other->offset)
        return one->offset < other->offset ? -1 : 1;
    return (one->length < other->length) - (one->length > other->length);
}

void held_pieces_init(HeldPieces *held, const Value *pieces)
{
    *held = (HeldPieces){.pieces = g_array_new(FALSE, FALSE, sizeof(HeldPiece))};
    for (size_t index = 0; index < value_length(pieces); index++) {
        const Value *item = value_item(pieces, index);
        HeldPiece piece = {.offset = field_uint(item, "offset"),
                           .length = field_uint(item, "length")};
        const char *hash = field_string(item, "hash");
        if (!hash || piece.length == 0 || piece.length > LARGEST_PIECE)
            continue;
        g_strlcpy(piece.hash.digits, hash, sizeof piece.hash.digits);
        g_array_append_val(held->pieces, piece);
    }
    g_array_sort(held->pieces, earliest_then_longest);
}

void held_pieces_ignore(HeldPieces *held)
{
    g_array_set_size(held->pieces, 0);
}

void held_pieces_clear(HeldPieces *held)
{
    g_clear_pointer(&held->pieces, g_array_unref);
}

static bool has_hash(const HeldPiece *piece, const CorpusText *source, const char *text)
{
    return strcmp(piece_hash(source, text, piece->length).digits, piece->hash.digits) == 0;
}

/* A file that was read while a line was being written had a line end added there. */
static bool was_cut_short(const HeldPiece *piece, const CorpusText *source, const char *text)
{
    if (source->places || piece->length < 2)
        return false;
    g_autofree char *ended = g_memdup2(text, piece->length);
    ended[piece->length - 1] = '\n';
    return has_hash(piece, source, ended);
}

/* One piece is not enough to go by, since taking out tags leaves a piece that has none as it is. */
static bool holds_as_plain_text(const HeldPieces *held, const CorpusText *source, Error *error)
{
    const CorpusText plain = {.tokenized = field_bool(source->options, "tokenized")};
    uint64_t matched = 0;
    bool differs = false;
    for (unsigned index = 0; index < held->pieces->len; index++) {
        const HeldPiece *piece = &g_array_index(held->pieces, HeldPiece, index);
        uint64_t end = piece->offset + piece->length;
        if (piece->offset != matched || end > LARGEST_PIECE)
            continue;
        const char *text = text_file_start(source->file, end, error);
        if (!text)
            return false;
        text += matched;
        differs = strnlen(text, piece->length) < piece->length ||
                  !(has_hash(piece, &plain, text) || was_cut_short(piece, &plain, text));
        matched = differs ? matched : end;
    }
    return matched > 0 && !differs;
}

void held_pieces_keep_reading(const HeldPieces *held, Cutter *cutter, Error *error)
{
    CorpusText *text = &cutter->text;
    if (!held->pieces || !text->places || text->has_links ||
        !holds_as_plain_text(held, text, error))
        return;
    reading_notice(&text->reading,
                   "the model counted it as plain text, so it is read that way again; --replace "
                   "counts it anew as %s",
                   text->shape.format->title);
    corpus_text_read_as_it_stands(text);
}

static void try_fit(HeldPiece *piece, Cutter *cutter, Error *error)
{
    size_t ahead = piece->offset - cutter->offset;
    const char *text = cutter_peek(cutter, ahead + piece->length, error);
    piece->fit = FIT_DIFFERS;
    if (text && has_hash(piece, &cutter->text, text + ahead))
        piece->fit = FIT_MATCHES;
    else if (text && was_cut_short(piece, &cutter->text, text + ahead))
        piece->fit = FIT_GOES_ON;
}

PieceStanding held_pieces_fit(HeldPieces *held, Cutter *cutter, size_t *size, Error *error)
{
    PieceStanding standing = PIECE_NEW;
    for (; held->next < held->pieces->len && error->code == ERROR_NONE; held->next++) {
        HeldPiece *piece = &g_array_index(held->pieces, HeldPiece, held->next);
        if (piece->offset < cutter->offset)
            continue;
        if (piece->offset - cutter->offset >= *size)
            break;
        if (piece->fit == FIT_UNTRIED)
            try_fit(piece, cutter, error);
        if (piece->fit == FIT_DIFFERS) {
            standing = PIECE_CHANGED;
            continue;
        }
        if (piece->offset > cutter->offset) {
            *size = piece->offset - cutter->offset;
            return standing;
        }
        *size = piece->length - (piece->fit == FIT_GOES_ON);
        return piece->fit == FIT_GOES_ON ? PIECE_HELD_UNFINISHED : PIECE_HELD;
    }
    return standing;
}
