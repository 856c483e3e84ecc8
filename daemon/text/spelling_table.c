/* Open addressing with linear probing, at most half full. */
#include "daemon/text/spelling_table.h"

#include <stdbool.h>
#include <sys/mman.h>
#include <xxhash.h>

enum { HUGE_PAGE_BYTES = 2 << 20 };

/* Huge pages spare the look-ups their misses in the address cache. */
static SpellingSlot *new_slots(size_t count)
{
    bool is_huge = count * sizeof(SpellingSlot) >= HUGE_PAGE_BYTES;
    SpellingSlot *slots =
        g_aligned_alloc(count, sizeof *slots, is_huge ? HUGE_PAGE_BYTES : sizeof *slots);
    if (is_huge)
        madvise(slots, count * sizeof *slots, MADV_HUGEPAGE);
    return memset(slots, 0, count * sizeof *slots);
}

void spelling_table_init(SpellingTable *table, size_t expected_keys)
{
    uint32_t size = 64;
    while (size < 2 * expected_keys)
        size *= 2;
    *table = (SpellingTable){.slots = new_slots(size),
                             .mask = size - 1,
                             .seed = (uint64_t)g_random_int() << 32 | g_random_int(),
                             .long_keys = g_ptr_array_new()};
}

void spelling_table_clear(SpellingTable *table)
{
    g_aligned_free(table->slots);
    g_ptr_array_unref(table->long_keys);
}

static bool is_long(const SpellingSlot *slot)
{
    return (slot->head & 0xff) == 0;
}

static uint32_t home_of(const SpellingTable *table, const SpellingSlot *slot)
{
    return spelling_table_home(table, slot->head, is_long(slot) ? 0 : slot->tail);
}

static void grow(SpellingTable *table)
{
    SpellingSlot *old = table->slots;
    size_t old_size = (size_t)table->mask + 1;
    table->slots = new_slots(2 * old_size);
    table->mask = 2 * table->mask + 1;
    for (size_t index = 0; index < old_size; index++) {
        if (old[index].head == 0)
            continue;
        uint32_t at = home_of(table, &old[index]);
        while (table->slots[at].head != 0)
            at = (at + 1) & table->mask;
        table->slots[at] = old[index];
    }
    g_aligned_free(old);
}

static SpellingSlot slot_for(const SpellingTable *table, const char *key, size_t length)
{
    SpellingSlot slot = {.value = NO_VALUE};
    if (length > SHORT_KEY_BYTES) {
        slot.head = XXH3_64bits_withSeed(key, length, table->seed) << 38 | length << 8;
        slot.tail = table->long_keys->len;
        return slot;
    }
    char padded[SHORT_KEY_BYTES] = {0};
    memcpy(padded, key, length);
    memcpy(&slot.head, padded, sizeof slot.head);
    memcpy(&slot.tail, padded + sizeof slot.head, sizeof slot.tail);
    slot.head = GUINT64_FROM_LE(slot.head);
    return slot;
}

uint32_t *spelling_table_place(SpellingTable *table, const char *key, size_t length)
{
    if (table->used > table->mask / 2)
        grow(table);
    SpellingSlot wanted = slot_for(table, key, length);
    uint32_t at = home_of(table, &wanted);
    for (; table->slots[at].head != 0; at = (at + 1) & table->mask) {
        SpellingSlot *slot = &table->slots[at];
        if (slot->head == wanted.head &&
            (is_long(slot) ? memcmp(table->long_keys->pdata[slot->tail], key, length) == 0
                           : slot->tail == wanted.tail))
            return &slot->value;
    }
    if (is_long(&wanted))
        g_ptr_array_add(table->long_keys, (gpointer)key);
    table->used++;
    table->slots[at] = wanted;
    return &table->slots[at].value;
}
