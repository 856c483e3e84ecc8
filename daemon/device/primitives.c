#include "daemon/device/primitives.h"

/* As in kernels/base/primitives.cl and kernels/base/sort.cl. */
enum { GROUP = 256, TILE = GROUP * 8, DIGIT_BITS = 4, DIGITS = 1 << DIGIT_BITS };

static uint32_t tiles_for(uint64_t count)
{
    return (uint32_t)((count + TILE - 1) / TILE);
}

void prefix_sum(Task *task, Buffer *values, uint32_t count)
{
    uint32_t tiles = tiles_for((uint64_t)count + 1);
    g_autoptr(Buffer) tile_sums = buffer_new(task, (tiles + 1) * sizeof(uint32_t));
    launch(task, "base/primitives.scan_tiles", (size_t)tiles * GROUP, values, count, tile_sums);
    if (tiles == 1)
        return;
    prefix_sum(task, tile_sums, tiles);
    launch(task, "base/primitives.add_tile_sums", (size_t)count + 1, values, count, tile_sums);
}

void sort_by_key(Task *task, Buffer *keys, Buffer *values, uint32_t count, uint32_t key_bits)
{
    if (count < 2)
        return;
    uint32_t tiles = tiles_for(count);
    size_t key_bytes = count * sizeof(uint64_t), value_bytes = count * sizeof(uint32_t);
    g_autoptr(Buffer) other_keys = buffer_new(task, key_bytes);
    g_autoptr(Buffer) other_values = values ? buffer_new(task, value_bytes) : NULL;
    g_autoptr(Buffer) places = buffer_new(task, ((size_t)tiles * DIGITS + 1) * sizeof(uint32_t));
    Buffer *key_sides[] = {keys, other_keys}, *value_sides[] = {values, other_values};

    int side = 0;
    for (uint32_t shift = 0; shift < key_bits; shift += DIGIT_BITS, side = !side) {
        uint32_t mask = (1u << MIN(key_bits - shift, DIGIT_BITS)) - 1;
        launch(task, "base/sort.count_digits", (size_t)tiles * GROUP, key_sides[side], count, shift,
               mask, places);
        prefix_sum(task, places, tiles * DIGITS);
        launch(task, "base/sort.scatter", (size_t)tiles * GROUP, key_sides[side], value_sides[side],
               count, shift, mask, places, key_sides[!side], value_sides[!side]);
    }
    if (side) {
        buffer_copy(task, keys, 0, other_keys, 0, key_bytes);
        buffer_copy(task, values, 0, other_values, 0, values ? value_bytes : 0);
    }
}

Buffer *buffer_sequence(Task *task, uint32_t count)
{
    Buffer *sequence = buffer_new(task, count * sizeof(uint32_t));
    launch(task, "base/primitives.sequence", count, sequence, count);
    return sequence;
}

Buffer *gather_uints(Task *task, const Buffer *source, const Buffer *indices, uint32_t first,
                     uint32_t count)
{
    Buffer *gathered = buffer_new(task, count * sizeof(uint32_t));
    launch(task, "base/primitives.gather_uints", count, source, indices, first, count, gathered);
    return gathered;
}

Buffer *gather_ulongs(Task *task, const Buffer *source, const Buffer *indices, uint32_t first,
                      uint32_t count)
{
    Buffer *gathered = buffer_new(task, count * sizeof(uint64_t));
    launch(task, "base/primitives.gather_ulongs", count, source, indices, first, count, gathered);
    return gathered;
}
