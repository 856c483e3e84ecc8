/* Ranks vectors by their cosine with others. */
#include "daemon/learn/similar/neighbours.h"

#include <math.h>

#include "daemon/device/primitives.h"

/* RUN is as in kernels/similar/word.cl. */
enum { GROUP = 256, RUN = 16, MOST_KEYS = 1 << 23 };

static uint32_t least_cosine(double threshold)
{
    /* The margin undoes the error of a decimal fraction. */
    return (uint32_t)MAX(ceil(threshold * COSINE_ONE - 1e-6), 1);
}

static uint32_t entries_of(const ConnectorVectors *vectors, uint32_t symbol)
{
    return vectors->host_starts[symbol + 1] - vectors->host_starts[symbol];
}

/* The row's weight for every connector of the first `symbol_count` symbols. */
static Buffer *spread(Task *task, const ConnectorVectors *vectors, uint32_t row,
                      uint32_t symbol_count)
{
    Buffer *dense = buffer_zeroed(task, (symbol_count / 2 + 1) * sizeof(uint32_t));
    launch(task, "similar/word.spread", entries_of(vectors, row), vectors->connectors,
           vectors->weights, vectors->host_starts[row], entries_of(vectors, row), 2 * symbol_count,
           dense);
    return dense;
}

static GArray *read_page(Task *task, const Buffer *keys, uint32_t total, uint32_t offset,
                         uint32_t limit)
{
    GArray *page = g_array_new(FALSE, TRUE, sizeof(uint64_t));
    offset = MIN(offset, total);
    g_array_set_size(page, MIN(limit, total - offset));
    if (page->len > 0)
        buffer_read(task, keys, offset * sizeof(uint64_t), page->len * sizeof(uint64_t),
                    page->data);
    return page;
}

GArray *neighbours_of_vector(Task *task, const ConnectorVectors *vectors, Probe probe,
                             const Buffer *candidates, uint32_t count, double threshold,
                             uint32_t offset, uint32_t limit, uint32_t *total)
{
    if (!task_ok(task))
        return NULL;
    g_autoptr(Buffer) dense = spread(task, probe.vectors, probe.row, vectors->symbol_count);
    g_autoptr(Buffer) dots = buffer_zeroed(task, vectors->symbol_count * sizeof(uint32_t));
    g_autoptr(Buffer) keys = buffer_new(task, count * sizeof(uint64_t));
    g_autoptr(Buffer) reached = buffer_zeroed(task, sizeof(uint64_t));
    launch(task, "similar/word.dots", vectors->entry_count / RUN + 1, vectors->starts,
           vectors->symbol_count, vectors->connectors, vectors->weights, dense, dots);
    launch(task, "similar/word.rank_candidates", count, candidates, count, probe.symbol,
           probe.vectors->host_inverse_norms[probe.row], dots, vectors->inverse_norms,
           least_cosine(threshold), keys, reached);
    sort_by_key(task, keys, NULL, count, COSINE_BITS);
    *total = (uint32_t)buffer_ulong(task, reached, 0);
    g_autoptr(GArray) page = read_page(task, keys, *total, offset, limit);
    if (!task_ok(task))
        return NULL;

    GArray *neighbours = g_array_sized_new(FALSE, FALSE, sizeof(Neighbour), page->len);
    for (guint i = 0; i < page->len; i++) {
        uint64_t key = g_array_index(page, uint64_t, i);
        Neighbour neighbour = {PAIR_LEFT(key), COSINE_MASK - PAIR_RIGHT(key)};
        g_array_append_val(neighbours, neighbour);
    }
    return neighbours;
}

GArray *shared_connectors(Task *task, const ConnectorVectors *vectors, const Ranking *ranking,
                          uint32_t word, uint32_t other, uint32_t offset, uint32_t limit,
                          uint32_t *total, uint32_t *cosine)
{
    if (!task_ok(task))
        return NULL;
    uint32_t count = entries_of(vectors, other), totals[2] = {0};
    g_autoptr(Buffer) dense = spread(task, vectors, word, vectors->symbol_count);
    g_autoptr(Buffer) keys = buffer_new(task, count * sizeof(uint64_t));
    g_autoptr(Buffer) sums = buffer_zeroed(task, sizeof totals);
    launch(task, "similar/word.rank_shared", count, vectors->connectors, vectors->weights,
           vectors->host_starts[other], count, dense, ranking->device_ranks, keys, sums);
    sort_by_key(task, keys, NULL, count, 48);
    buffer_read(task, sums, 0, sizeof totals, totals);
    g_autoptr(GArray) page = read_page(task, keys, totals[0], offset, limit);
    if (!task_ok(task))
        return NULL;

    /* Rounded as cosine_of does it. */
    float scale = vectors->host_inverse_norms[word] * vectors->host_inverse_norms[other];
    *cosine = MIN((uint32_t)lrintf((float)totals[1] * scale * (float)COSINE_ONE), COSINE_ONE);
    *total = totals[0];
    GArray *connectors = g_array_sized_new(FALSE, FALSE, sizeof(SharedConnector), page->len);
    for (guint i = 0; i < page->len; i++) {
        uint64_t key = g_array_index(page, uint64_t, i);
        SharedConnector shared = {
            CONNECTOR(ranking->words[CONNECTOR_SYMBOL(PAIR_RIGHT(key))],
                      CONNECTOR_IS_RIGHT(PAIR_RIGHT(key))),
            (double)(UINT16_MAX - PAIR_LEFT(key)) / totals[1],
        };
        g_array_append_val(connectors, shared);
    }
    return connectors;
}

void neighbour_lists_free(NeighbourLists *lists)
{
    if (!lists)
        return;
    g_array_unref(lists->starts);
    g_array_unref(lists->neighbours);
    g_free(lists);
}

/* Turns the rows' counts of keys into offsets, for as many rows as are wanted and fit. */
static uint32_t rows_to_take(uint32_t *counts, uint32_t rows, uint32_t top, uint64_t missing,
                             size_t most_keys)
{
    uint32_t row = 0, keys = 0;
    for (uint64_t kept = 0; row < rows && kept < missing && keys <= most_keys; row++) {
        uint32_t count = counts[row];
        counts[row] = keys;
        keys += count;
        kept += MIN(count, top);
    }
    counts[row] = keys;
    return row;
}

static void append_lists(NeighbourLists *lists, const uint64_t *keys, const uint32_t *starts,
                         uint32_t rows, uint32_t top)
{
    for (uint32_t row = 0; row < rows; row++) {
        uint32_t length = MIN(starts[row + 1] - starts[row], top), end = lists->neighbours->len;
        g_array_set_size(lists->neighbours, end + length);
        for (uint32_t i = 0; i < length; i++) {
            uint64_t key = keys[starts[row] + i];
            g_array_index(lists->neighbours, Neighbour, end + i) =
                (Neighbour){key & ((1u << PLACE_BITS) - 1), ~(key >> PLACE_BITS) & COSINE_MASK};
        }
        g_array_append_val(lists->starts, lists->neighbours->len);
    }
}

/* Adds the lists of the block's first rows, and returns how many. */
static uint32_t select_from_block(Task *task, const CosineIndex *index, const CosineBlock *block,
                                  uint32_t top, double threshold, uint32_t enough,
                                  NeighbourLists *lists)
{
    size_t start_bytes = (block->rows + 1) * sizeof(uint32_t);
    g_autoptr(Buffer) bounds = buffer_new(task, block->rows * sizeof(uint64_t));
    g_autoptr(Buffer) starts = buffer_new(task, start_bytes);
    launch(task, "similar/select.bound", (size_t)block->rows * GROUP, block->cosines,
           block->skipped_rows, index->matrix->rows, block->peaks, index->tiles, top,
           least_cosine(threshold), bounds, starts);
    g_autofree uint32_t *host_starts = buffer_download(task, starts, start_bytes);
    uint32_t rows = rows_to_take(host_starts, block->rows, top, enough - lists->neighbours->len,
                                 MIN(MOST_KEYS, buffer_room(task) / 32));
    uint32_t key_count = host_starts[rows];

    buffer_write(task, starts, 0, start_bytes, host_starts);
    g_autoptr(Buffer) keys = buffer_new(task, key_count * sizeof(uint64_t));
    launch(task, "similar/select.collect", (size_t)rows * GROUP, block->cosines,
           block->skipped_rows, index->matrix->rows, block->peaks, index->tiles, bounds, starts,
           keys);
    sort_by_key(task, keys, NULL, key_count, PLACE_BITS + COSINE_BITS + g_bit_storage(rows - 1));
    g_autofree uint64_t *sorted = buffer_download(task, keys, key_count * sizeof *sorted);
    append_lists(lists, sorted, host_starts, rows, top);
    return rows;
}

NeighbourLists *neighbours_of_places(Task *task, const CosineIndex *index, uint32_t first,
                                     uint32_t count, uint32_t top, double threshold,
                                     uint32_t enough)
{
    g_autoptr(NeighbourLists) lists = g_new(NeighbourLists, 1);
    lists->starts = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(uint32_t)), 1);
    lists->neighbours = g_array_new(FALSE, FALSE, sizeof(Neighbour));
    g_autoptr(CosineBlock) block = cosine_block_new(task, index, count);

    for (uint32_t done = 0; done < count && lists->neighbours->len < enough &&
                            task_step(task, "neighbours", done, count);) {
        cosine_block_fill(task, block, index, first + done, first + count);
        done += select_from_block(task, index, block, top, threshold, enough, lists);
    }
    return task_ok(task) ? g_steal_pointer(&lists) : NULL;
}
