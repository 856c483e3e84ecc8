/* Keeps the context and feature tables in step with the words' classes. */
#include "kernels/classes/math.h"

#define CELL(table, row, column) (table + (size_t)(row)*stride + (column))

KERNEL(GROUP)
count_edges(__global const ClassEdge *edges, uint count, __global const uint *classes, uint stride,
            __global uint *contexts)
{
    size_t at = get_global_id(0);
    if (at >= count)
        return;
    ClassEdge edge = edges[at];
    uint neighbour = classes[CONNECTOR_SYMBOL(edge.connector)];
    uint row = CONTEXT_ROW(stride, CONNECTOR_IS_RIGHT(edge.connector), neighbour);
    atomic_add(CELL(contexts, row, classes[edge.word]), edge.weight);
}

KERNEL(GROUP)
count_totals(__global const uint *totals, uint word_count, __global const uint *classes,
             uint stride, __global uint *contexts)
{
    size_t at = get_global_id(0);
    if (at < 2 * word_count)
        atomic_add(CELL(contexts, TOTAL_ROW(stride, at % 2), classes[at / 2]), totals[at]);
}

KERNEL(GROUP)
count_features(__global const uint *rows, uint word_count, __global const uint *classes,
               uint class_count, __global uint *features)
{
    size_t word = get_global_id(0);
    uint stride = CLASS_STRIDE(class_count);
    for (uint feature = 0; word < word_count && feature < FEATURE_RELATIVE; feature++) {
        uint row = rows[word * FEATURE_COUNT + feature];
        if (row == NO_ID)
            continue;
        atomic_inc(CELL(features, row, classes[word]));
        atomic_inc(CELL(features, row, class_count));
    }
}

/* Points each word's relative features at the rows for its relatives' present classes. */
KERNEL(GROUP)
relate(__global const uint *relatives, uint word_count, __global const uint *classes,
       uint class_count, uint first_row, __global uint *rows, __global uint *features)
{
    size_t word = get_global_id(0);
    uint stride = CLASS_STRIDE(class_count);
    for (uint kind = 0; word < word_count && kind < RELATIVE_COUNT; kind++) {
        uint relative = relatives[word * RELATIVE_COUNT + kind];
        if (relative == NO_ID)
            continue;
        __global uint *row = rows + word * FEATURE_COUNT + FEATURE_RELATIVE + kind;
        uint before = *row, after = first_row + kind * stride + classes[relative];
        if (before == after)
            continue;
        if (before != NO_ID) {
            atomic_dec(CELL(features, before, classes[word]));
            atomic_dec(CELL(features, before, class_count));
        }
        atomic_inc(CELL(features, after, classes[word]));
        atomic_inc(CELL(features, after, class_count));
        *row = after;
    }
}

/* Gives each word its class in a coarser clustering as a feature. */
KERNEL(GROUP)
guide(__global const uint *guides, uint word_count, __global const uint *classes, uint class_count,
      uint first_row, __global uint *rows, __global uint *features)
{
    size_t word = get_global_id(0);
    if (word >= word_count)
        return;
    uint stride = CLASS_STRIDE(class_count), row = first_row + guides[word];
    rows[word * FEATURE_COUNT + FEATURE_GUIDE] = row;
    atomic_inc(CELL(features, row, classes[word]));
    atomic_inc(CELL(features, row, class_count));
}

/* `targets` differs from `classes` only in the band, from first_word to before end_word. A
 * neighbour in the band moves its own end of an edge; for any other, this work-item does. */
KERNEL(GROUP)
move_edges(__global const ClassEdge *edges, uint first_edge, uint end_edge, uint first_word,
           uint end_word, __global const uint *classes, __global const uint *targets, uint stride,
           __global uint *contexts)
{
    size_t at = first_edge + get_global_id(0);
    if (at >= end_edge)
        return;
    ClassEdge edge = edges[at];
    uint other = CONNECTOR_SYMBOL(edge.connector), is_right = CONNECTOR_IS_RIGHT(edge.connector);
    uint from = classes[edge.word], to = targets[edge.word];
    bool is_in_band = other >= first_word && other < end_word;
    if (from == to && !(is_in_band && classes[other] != targets[other]))
        return;
    uint other_from = classes[other], other_to = targets[other];
    atomic_sub(CELL(contexts, CONTEXT_ROW(stride, is_right, other_from), from), edge.weight);
    atomic_add(CELL(contexts, CONTEXT_ROW(stride, is_right, other_to), to), edge.weight);
    if (is_in_band)
        return;
    /* Nothing reads the boundary's column, so it may hold anything. */
    atomic_sub(CELL(contexts, CONTEXT_ROW(stride, !is_right, from), other_to), edge.weight);
    atomic_add(CELL(contexts, CONTEXT_ROW(stride, !is_right, to), other_to), edge.weight);
}

KERNEL(64)
move_words(uint first_word, uint end_word, __global const uint *totals, __global const uint *rows,
           __global uint *classes, __global const uint *targets, uint stride,
           __global uint *contexts, __global uint *features)
{
    size_t word = first_word + get_global_id(0);
    if (word >= end_word || classes[word] == targets[word])
        return;
    uint from = classes[word], to = targets[word];
    for (uint is_right = 0; is_right < 2; is_right++) {
        atomic_sub(CELL(contexts, TOTAL_ROW(stride, is_right), from), totals[2 * word + is_right]);
        atomic_add(CELL(contexts, TOTAL_ROW(stride, is_right), to), totals[2 * word + is_right]);
    }
    for (uint feature = 0; feature < FEATURE_COUNT; feature++) {
        uint row = rows[word * FEATURE_COUNT + feature];
        if (row == NO_ID)
            continue;
        atomic_dec(CELL(features, row, from));
        atomic_inc(CELL(features, row, to));
    }
    classes[word] = to;
}
