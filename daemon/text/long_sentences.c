/* Cuts sentences that are too long to parse into pieces that are not. */
#include "daemon/text/marks.h"
#include "daemon/text/split.h"
#include "kernels/base/abi.h"

/* Parsing takes time by the cube of the length, and each cut loses the pairs across it. */
enum { LONGEST_PIECE = 100, SHORTEST_PIECE = 20 };

static uint32_t sentence_length(const Batch *batch, uint32_t sentence)
{
    return batch->sentence_starts[sentence + 1] - batch->sentence_starts[sentence];
}

bool text_has_long_sentence(const Batch *batch)
{
    for (uint32_t sentence = 0; sentence < batch->sentence_count; sentence++)
        if (sentence_length(batch, sentence) > MAX_PARSE_WORDS)
            return true;
    return false;
}

/* At the last pause in reach, or else the last line end, or else at full length. */
static uint32_t piece_end(const Batch *batch, const WordPlace *places, uint32_t start, uint32_t end)
{
    if (end - start <= LONGEST_PIECE)
        return end;
    uint32_t latest = MIN(start + LONGEST_PIECE, end - SHORTEST_PIECE), line_end = 0;
    for (uint32_t cut = latest; cut >= start + SHORTEST_PIECE; cut--) {
        if (mark_is_pause(batch->forms[batch->tokens[cut - 1]].spelling))
            return cut;
        if (!line_end && places[cut].line != places[cut - 1].line)
            line_end = cut;
    }
    return line_end ? line_end : latest;
}

void text_cut_long_sentences(Batch *batch, const WordPlace *places)
{
    g_autoptr(GArray) starts = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autoptr(GArray) documents = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t sentence = 0; sentence < batch->sentence_count; sentence++) {
        bool is_long = sentence_length(batch, sentence) > MAX_PARSE_WORDS;
        uint32_t start = batch->sentence_starts[sentence];
        uint32_t end = batch->sentence_starts[sentence + 1];
        for (; start < end; start = is_long ? piece_end(batch, places, start, end) : end) {
            g_array_append_val(starts, start);
            g_array_append_val(documents, batch->documents[sentence]);
        }
        batch->cut_sentences += is_long;
    }
    g_array_append_val(starts, batch->token_count);
    g_free(batch->sentence_starts);
    g_free(batch->documents);
    batch->sentence_count = documents->len;
    batch->sentence_starts = g_array_steal(starts, NULL);
    batch->documents = g_array_steal(documents, NULL);
    batch_count_forms(batch);
}
