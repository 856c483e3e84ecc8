/* Cuts a corpus file's text into pieces, each a request's worth, and only where a sentence is
 * certain to end: the daemon then finds the same sentences wherever the cuts fall. Prose in which
 * none ends for 32 MiB is cut between words. No request is meant to be longer than that, so those
 * cuts too fall in the same places for any size of request. */
#pragma once

#include "client/input/corpus_text.h"
#include "client/input/model_rules.h"

/* The largest request, less room for its other fields. */
enum { LARGEST_PIECE = (64 << 20) - (64 << 10) };

typedef struct {
    const char *text; /* valid until the cutter's next call */
    size_t size;
    uint64_t offset;                /* in the file's text */
    uint64_t first_line, last_line; /* in the file */
    /* The file's line for each line of the text, or NULL if they count up from `first_line`. Valid
     * as the text is. */
    const uint32_t *lines;
    size_t line_count;
} Piece;

typedef struct {
    CorpusText text;
    uint64_t offset;  /* of the next piece */
    ModelRules rules; /* give it the invocation once the cutter is open */
    /* Private. */
    GString *buffer;
    GArray *lines;
    size_t used;
    uint64_t lines_used;
    bool prompt, is_terminal;
} Cutter;

/* With `prompt`, a pause in the input ends a piece early, so that it can be answered. It takes the
 * file over. Close the cutter after a failure too. */
bool cutter_open(Cutter *cutter, TextFile *file, const Value *options, bool prompt, Error *error);
void cutter_close(Cutter *cutter);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Cutter, cutter_close)

/* The size of the next piece: the largest up to `wanted`, or else the smallest there is. 0 at the
 * end, or on an error. */
size_t cutter_measure(Cutter *cutter, size_t wanted, Error *error);

/* The next `size` bytes, which stay to be taken. NULL if there are fewer, or on an error. */
const char *cutter_peek(Cutter *cutter, size_t size, Error *error);

/* Takes bytes that have been measured or peeked at. */
Piece cutter_take(Cutter *cutter, size_t size);

/* Whether a document ends in the piece. */
bool cutter_ends_document(const Cutter *cutter, const Piece *piece);
