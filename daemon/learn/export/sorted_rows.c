/* Sorts pairs and sections on the device, and brings them to the host a block at a time. */
#include "daemon/learn/export/sorted_rows.h"

#include <stdlib.h>
#include <string.h>

#include "daemon/base/parallel.h"
#include "daemon/device/primitives.h"
#include "proto/methods/export_tables.h"

void *rows_resize(Task *task, void *rows, size_t size)
{
    void *resized = task_ok(task) ? g_try_realloc(rows, MAX(size, 1)) : NULL;
    if (!resized) {
        g_free(rows);
        task_fail(task, ERROR_MEMORY, "the host has no room for a snapshot of %zu MiB", size >> 20);
    }
    return resized;
}

static void read_rows(Task *task, const Buffer *buffer, size_t size, void *rows)
{
    parallel_touch(rows, size);
    buffer_read(task, buffer, 0, size, rows);
}

static GBytes *rows_finish(Task *task, void *rows, size_t size)
{
    if (task_ok(task))
        return g_bytes_new_take(rows, size);
    g_free(rows);
    return NULL;
}

/* The `count` pairs whose left place is in [first, end). */
static void read_pair_band(Task *task, const PairTable *table, const RowSettings *settings,
                           uint32_t first, uint32_t end, uint32_t count, PairRow *rows)
{
    uint32_t place_bits = g_bit_storage(settings->place_count);
    g_autoptr(Buffer) length = buffer_zeroed(task, sizeof(uint32_t));
    g_autoptr(Buffer) keys = buffer_new(task, count * sizeof(uint64_t));
    g_autoptr(Buffer) chosen = buffer_new(task, count * sizeof(uint32_t));
    launch(task, "export/rows.select_pairs", table->capacity, table->slots, table->capacity,
           settings->minimum_count, settings->places, first, end, place_bits, length, keys, chosen);
    sort_by_key(task, keys, chosen, count, place_bits + g_bit_storage(end - first));
    g_autoptr(Buffer) band = buffer_new(task, count * sizeof *rows);
    launch(task, "export/rows.write_pairs", count, table->slots, keys, chosen, count, first,
           place_bits, band);
    read_rows(task, band, count * sizeof *rows, rows);
}

GBytes *sorted_pair_rows(Task *task, const PairTable *table, const RowSettings *settings)
{
    size_t bytes = settings->place_count * sizeof(uint32_t), total = 0;
    g_autoptr(Buffer) tally = buffer_zeroed(task, bytes);
    launch(task, "export/rows.count_pairs", table->capacity, table->slots, table->capacity,
           settings->minimum_count, settings->places, tally);
    g_autofree uint32_t *pairs_by_left = buffer_download(task, tally, bytes);
    for (uint32_t place = 0; place < settings->place_count; place++)
        total += pairs_by_left[place];

    PairRow *rows = rows_resize(task, NULL, total * sizeof *rows);
    uint32_t end = 0;
    for (size_t done = 0; done < total && task_step(task, "sorting pairs", done, total);) {
        uint32_t first = end, count = 0;
        while (end < settings->place_count &&
               (count == 0 || count + pairs_by_left[end] <= settings->block_rows))
            count += pairs_by_left[end++];
        read_pair_band(task, table, settings, first, end, count, rows + done);
        done += count;
    }
    return rows_finish(task, rows, total * sizeof *rows);
}

/* The sections by head, falling count and their first `prefix` connectors: as many as fit a key. */
static Buffer *order_sections(Task *task, const SectionPool *pool, const RowSettings *settings,
                              uint32_t *prefix)
{
    uint32_t count = pool->count, bits = g_bit_storage(2 * (gulong)settings->place_count);
    *prefix = 64 / bits;
    Buffer *order = buffer_sequence(task, count);
    g_autoptr(Buffer) keys = buffer_new(task, count * sizeof(uint64_t));
    launch(task, "export/rows.connector_keys", count, pool->starts, pool->connectors, count,
           settings->places, *prefix, bits, keys);
    sort_by_key(task, keys, order, count, *prefix * bits);
    task_step(task, "sorting sections", 0, count);
    launch(task, "export/rows.rarity_keys", count, order, pool->counts, count, pool->total, keys);
    sort_by_key(task, keys, order, count, g_bit_storage(pool->total));
    task_step(task, "sorting sections", 0, count);
    launch(task, "export/rows.head_keys", count, order, pool->heads, count, settings->places, keys);
    sort_by_key(task, keys, order, count, g_bit_storage(settings->place_count));
    return order;
}

static bool rows_tie(const SectionRow *one, const SectionRow *other, uint32_t prefix)
{
    return one->length >= prefix && other->length >= prefix && one->head == other->head &&
           section_row_count(one) == section_row_count(other) &&
           memcmp(one->connectors, other->connectors, prefix * sizeof(uint32_t)) == 0;
}

static int compare_connectors(const void *first, const void *second)
{
    const SectionRow *one = *(SectionRow *const *)first, *other = *(SectionRow *const *)second;
    for (uint32_t i = 0; i < MIN(one->length, other->length); i++)
        if (one->connectors[i] != other->connectors[i])
            return one->connectors[i] < other->connectors[i] ? -1 : 1;
    return (one->length > other->length) - (one->length < other->length);
}

/* Sorts the short runs of rows that the device's keys could not tell apart. */
static void break_ties(char *rows, size_t size, uint32_t prefix)
{
    g_autoptr(GPtrArray) run = g_ptr_array_new();
    g_autoptr(GString) sorted = g_string_new(NULL);
    for (size_t start = 0; start < size;) {
        const SectionRow *first = (SectionRow *)(rows + start);
        size_t end = start + section_row_size(first);
        g_ptr_array_set_size(run, 0);
        for (; end < size && rows_tie(first, (SectionRow *)(rows + end), prefix);
             end += section_row_size((SectionRow *)(rows + end)))
            g_ptr_array_add(run, rows + end);
        if (run->len > 0) {
            g_ptr_array_add(run, rows + start);
            g_ptr_array_sort(run, compare_connectors);
            g_string_truncate(sorted, 0);
            for (guint i = 0; i < run->len; i++)
                g_string_append_len(sorted, run->pdata[i], (gssize)section_row_size(run->pdata[i]));
            memcpy(rows + start, sorted->str, sorted->len);
        }
        start = end;
    }
}

GBytes *sorted_section_rows(Task *task, const SectionPool *pool, const RowSettings *settings)
{
    uint32_t prefix = 0, block = MIN(settings->block_rows, 1u << 22); /* offsets fit 32 bits */
    g_autoptr(Buffer) order = order_sections(task, pool, settings, &prefix);
    char *rows = NULL;
    size_t size = 0;
    for (uint32_t first = 0, count = 0;
         first < pool->count && task_step(task, "sorting sections", first, pool->count);
         first += count) {
        count = MIN(block, pool->count - first);
        g_autoptr(Buffer) offsets = buffer_new(task, (count + 1) * sizeof(uint32_t));
        launch(task, "export/rows.section_sizes", count, order, first, count, pool->starts,
               pool->counts, settings->minimum_count, offsets);
        prefix_sum(task, offsets, count);
        size_t bytes = buffer_uint(task, offsets, count) * sizeof(uint32_t);
        g_autoptr(Buffer) cells = buffer_new(task, bytes);
        launch(task, "export/rows.write_sections", count, order, first, count, offsets, pool->heads,
               pool->counts, pool->starts, pool->connectors, settings->places, cells);
        rows = rows_resize(task, rows, size + bytes);
        if (!rows)
            return NULL;
        read_rows(task, cells, bytes, rows + size);
        size += bytes;
    }
    if (task_ok(task))
        break_ties(rows, size, prefix);
    return rows_finish(task, rows, size);
}
