/* A hash table from byte strings to numbers, made for the splitter's inner loop: a short key lies
 * in its slot, so that most look-ups touch one cache line. One thread owns a table. */
#pragma once

#include <glib.h>
#include <stdint.h>
#include <string.h>

enum { SHORT_KEY_BYTES = 12 };
#define NO_VALUE UINT32_MAX

/* A short key is its bytes, padded with zeros. A long one has a zero first byte, then its length
 * and hash, and in `tail` its place in `long_keys`. An empty slot has `head` 0. */
typedef struct {
    uint64_t head;
    uint32_t tail;
    uint32_t value;
} SpellingSlot;

typedef struct {
    SpellingSlot *slots;
    uint32_t mask, used;
    uint64_t seed; /* random, so that no text can be made to collide */
    GPtrArray *long_keys;
} SpellingTable;

void spelling_table_init(SpellingTable *table, size_t expected_keys);
void spelling_table_clear(SpellingTable *table);

/* The key's value, which is NO_VALUE for a new key, to read or set until the next call. A key is
 * not empty, has no NUL and is shorter than 1 GiB; a new one must outlive the table. */
uint32_t *spelling_table_place(SpellingTable *table, const char *key, size_t length);

static inline uint32_t spelling_table_home(const SpellingTable *table, uint64_t head, uint32_t tail)
{
    uint64_t mixed = (head ^ table->seed) * 0x9e3779b97f4a7c15U;
    mixed = (mixed ^ mixed >> 32 ^ tail) * (table->seed | 1);
    return (uint32_t)(mixed >> 32) & table->mask;
}

/* A look-up in two halves, so that many slots can be on their way from memory at once. */
typedef struct {
    uint64_t head;
    uint32_t tail, home;
} SpellingProbe;

/* For a short key with SHORT_KEY_BYTES readable at `key`. */
static inline SpellingProbe spelling_table_start(const SpellingTable *table, const char *key,
                                                 size_t length)
{
    static const uint8_t keep[2 * SHORT_KEY_BYTES] = {255, 255, 255, 255, 255, 255,
                                                      255, 255, 255, 255, 255, 255};
    uint64_t head = 0, head_mask = 0;
    uint32_t tail = 0, tail_mask = 0;
    memcpy(&head, key, sizeof head);
    memcpy(&tail, key + sizeof head, sizeof tail);
    memcpy(&head_mask, keep + SHORT_KEY_BYTES - length, sizeof head);
    memcpy(&tail_mask, keep + SHORT_KEY_BYTES - length + sizeof head, sizeof tail);
    SpellingProbe probe = {GUINT64_FROM_LE(head & head_mask), tail & tail_mask, 0};
    probe.home = spelling_table_home(table, probe.head, probe.tail);
    __builtin_prefetch(&table->slots[probe.home]);
    return probe;
}

/* The key's value, or NO_VALUE. It may also miss if the table has grown since the start. */
static inline uint32_t spelling_table_finish(const SpellingTable *table, const SpellingProbe *probe)
{
    for (uint32_t at = probe->home;; at = (at + 1) & table->mask) {
        const SpellingSlot *slot = &table->slots[at];
        if (slot->head == 0)
            return NO_VALUE;
        if (slot->head == probe->head && slot->tail == probe->tail)
            return slot->value;
    }
}
