/* The context model from text to prediction, all but its products. */
#include "kernels/context/network.h"

/* Fills the inputs: for each row, the vectors of `reach` cells on each side, in the text's order.
 * What lies beyond a boundary is 0, as are the rows from `count` on. A capital adds 1 to a vector's
 * first number. A work-item takes `stretch` numbers of a vector, in whole chunks. */
KERNEL(GROUP)
read_windows(__global const uint *cells, __global const Symbol *symbols,
             __global const float *table, uint width, uint reach, __global const uint *places,
             uint first, uint count, uint rows, uint stretch, __global float *inputs)
{
    uint at = get_global_id(0) * stretch, slot = at / width % (2 * reach);
    uint row = at / width / (2 * reach);
    if (row >= rows)
        return;
    uint place = row < count ? places[first + row] : NO_ID;
    bool is_right = slot >= reach;
    bool is_seen = place != NO_ID && !(is_right && (place & PLACE_HIDES_RIGHT));
    uint cell = NO_ID;
    place = PLACE_OF(place);
    for (uint steps = is_right ? slot - reach + 1 : reach - slot; steps && is_seen; steps--) {
        place = is_right ? place + 1 : place - 1;
        is_seen = cell != BOUNDARY_CELL;
        cell = is_seen ? cells[place] : cell;
    }
    for (uint number = at % width, end = at + stretch; at < end; at += CHUNK, number += CHUNK) {
        float8 chunk = 0.0f;
        if (is_seen) {
            chunk = vector_chunk(table, width, symbols + CELL_SYMBOL(cell), number);
            chunk.s0 += number == 0 && CELL_CASE(cell) == CELL_CAPITALISED ? 1.0f : 0.0f;
        }
        CHUNK_AT(inputs, at) = chunk;
    }
}

/* Draws the words that a row's own word is weighed against. `bounds` are the prefix sums of the
 * words' chances: those that hold `offset`, and each CANDIDATE_UNIT after it, are drawn. So a word
 * is drawn once at most, and its bias makes it stand for those that were not. Without bounds, every
 * word is drawn. Spare candidates are NO_ID. A work-item a chunk. */
KERNEL(GROUP)
draw_candidates(__global const Symbol *symbols, uint symbol_count, __global const uint *bounds,
                uint offset, __global const float *table, uint width, uint count,
                __global uint *candidates, __global float *biases, __global float *vectors,
                __global float *transposed)
{
    uint at = get_global_id(0) * CHUNK, number = at / width, first = at % width;
    if (number >= count)
        return;
    uint symbol = number < symbol_count ? number : NO_ID, chance = CANDIDATE_UNIT;
    if (bounds) {
        uint point = number * CANDIDATE_UNIT + offset;
        symbol = point < bounds[symbol_count] ? range_holding(bounds, symbol_count, point) : NO_ID;
        chance = symbol == NO_ID ? chance : bounds[symbol + 1] - bounds[symbol];
    }
    float numbers[CHUNK];
    float8 chunk = symbol == NO_ID ? 0.0f : vector_chunk(table, width, symbols + symbol, first);
    CHUNK_AT(vectors, at) = chunk;
    vstore8(chunk, 0, numbers);
    for (uint i = 0; i < CHUNK; i++)
        transposed[(first + i) * count + number] = numbers[i];
    if (first > 0)
        return;
    candidates[number] = symbol;
    biases[number] =
        symbol == NO_ID ? 0 : symbols[symbol].log_count - log2((float)chance / CANDIDATE_UNIT);
}

/* All work-items call it, each time with fresh scratch. */
static inline float team_sum(float value, __local float *scratch)
{
    scratch[get_local_id(0)] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    return chunk_sum(vload8(get_local_id(0) / TEAM, scratch));
}

/* Weighs each row's word against the candidates, whose products with the row's query are in
 * `scores`. They become the candidates' shares of the row, which are also their errors. `bits` gets
 * the word's surprise. An idle row gets zeros. A team a row, and `rows` fill the groups. */
KERNEL(64)
weigh_words(__global const uint *cells, __global const Symbol *symbols, __global const float *table,
            uint width, __global const uint *places, uint count, __global const float *outputs,
            __global const uint *candidates, __global const float *biases, uint candidate_count,
            __global float *scores, __global float *bits)
{
    __local float own_parts[64], total_parts[64];
    uint row = get_global_id(0) / TEAM, first = get_global_id(0) % TEAM * CHUNK;
    bool is_idle = row >= count || places[row] == NO_ID;
    uint symbol = is_idle ? BOUNDARY_SYMBOL : CELL_SYMBOL(cells[PLACE_OF(places[row])]);
    scores += row * candidate_count;

    float8 sums = 0.0f;
    for (uint at = first; at < width; at += TEAM * CHUNK)
        sums += vector_chunk(table, width, symbols + symbol, at) *
                CHUNK_AT(outputs, row * (width + CONTEXT_GROUPS) + at);
    float own = team_sum(chunk_sum(sums), own_parts) + symbols[symbol].log_count;

    sums = 0.0f;
    for (uint at = first; at < candidate_count; at += TEAM * CHUNK) {
        uint8 others = *(__global const uint8 *)(candidates + at);
        float8 odds = exp2_chunk(CHUNK_AT(scores, at) + CHUNK_AT(biases, at) - own);
        sums += CHUNK_AT(scores, at) = others == symbol | others == NO_ID ? 0.0f : odds;
    }
    float total = 1 + team_sum(chunk_sum(sums), total_parts);

    float scale = is_idle ? 0 : 1 / total;
    for (uint at = first; at < candidate_count; at += TEAM * CHUNK)
        CHUNK_AT(scores, at) *= scale;
    if (first == 0)
        bits[row] = is_idle ? 0 : log2(total);
}

/* Draws each row's next word from DRAW_SLICE of all words: with Gumbel noise, the highest score is
 * a draw by the scores. `bests` gets the score's ordered bits and the symbol. The noise is by the
 * sentence's number, which is `first_sentence` plus the row. */
KERNEL(64)
draw_words(__global const float *scores, __global const float *biases, uint symbol_count,
           uint stride, uint count, float coldness, ulong seed, uint first_sentence,
           __global ulong *bests)
{
    uint slices = (symbol_count + DRAW_SLICE - 1) / DRAW_SLICE, row = get_global_id(0) / slices;
    if (row >= count)
        return;
    uint first = get_global_id(0) % slices * DRAW_SLICE;
    ulong best = 0;
    for (uint symbol = first; symbol < min(first + DRAW_SLICE, symbol_count); symbol++) {
        ulong random = mix64(seed + PAIR_KEY(first_sentence + row, symbol));
        float uniform = ((float)(random >> 41) + 0.5f) * 0x1p-23f;
        float score = (scores[row * stride + symbol] + biases[symbol]) * coldness;
        best = max(best, PAIR_KEY(ordered_bits(score - log2(-log2(uniform))), symbol));
    }
    bests[get_global_id(0)] = best;
}
