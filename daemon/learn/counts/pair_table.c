#include "daemon/learn/counts/pair_table.h"

/* Loads in percent, counting the room reserved. Probes for absent pairs, which parsing makes all
 * the time, grow long above FULL_LOAD; TIGHT_LOAD is for when the budget allows nothing better. */
enum { FRESH_LOAD = 42, TRIM_LOAD = 62, FULL_LOAD = 70, TIGHT_LOAD = 88, SMALLEST = 256 };

static uint64_t capacity_at(uint64_t pairs, uint32_t load)
{
    return MAX(pairs * 100 / load + 1, SMALLEST);
}

static void rehash(Task *task, PairTable *table, uint32_t capacity)
{
    g_autoptr(Buffer) slots = buffer_new(task, capacity * sizeof(PairSlot));
    launch(task, "counts/pairs.clear", capacity, slots, capacity);
    launch(task, "counts/pairs.rehash", table->capacity, table->slots, table->capacity, slots,
           capacity);
    if (!task_ok(task))
        return;
    buffer_free(table->slots);
    table->slots = g_steal_pointer(&slots);
    table->capacity = capacity;
}

void pair_table_reserve(Task *task, PairTable *table, uint64_t more)
{
    uint64_t pairs = table->distinct + more;
    if (!table->tally)
        table->tally = buffer_zeroed(task, sizeof(uint32_t));
    if (capacity_at(pairs, FULL_LOAD) <= table->capacity)
        return;

    uint64_t least = capacity_at(pairs, TIGHT_LOAD);
    uint64_t affordable = MIN(buffer_room(task) / sizeof(PairSlot), UINT32_MAX);
    uint64_t capacity = MIN(capacity_at(pairs, FRESH_LOAD), affordable);
    if (least <= table->capacity && capacity < table->capacity + table->capacity / 4)
        return;
    if (least > UINT32_MAX)
        task_fail(task, ERROR_MEMORY, "a model holds at most %lu distinct pairs",
                  (uint64_t)UINT32_MAX * TIGHT_LOAD / 100);
    else
        rehash(task, table, (uint32_t)MAX(capacity, least));
}

void pair_table_trim(Task *task, PairTable *table)
{
    uint64_t capacity = capacity_at(table->distinct, TRIM_LOAD);
    if (capacity < table->capacity && capacity * sizeof(PairSlot) <= buffer_room(task))
        rehash(task, table, (uint32_t)capacity);
}

void pair_table_clear(PairTable *table)
{
    buffer_free(table->slots);
    buffer_free(table->tally);
    *table = (PairTable){0};
}

PairTable pair_table_share(const PairTable *table)
{
    buffer_ref(table->slots);
    buffer_ref(table->tally);
    return *table;
}

void pair_table_own(Task *task, PairTable *table)
{
    buffer_own(task, &table->slots);
    buffer_own(task, &table->tally);
}

void pair_table_settle(Task *task, PairTable *table)
{
    uint32_t distinct = buffer_uint(task, table->tally, 0);
    if (task_ok(task))
        table->distinct = distinct;
}

void pair_table_add(Task *task, PairTable *table, const PairList *list)
{
    launch(task, "counts/pairs.add_list", list->count, list->keys, list->counts, list->count,
           table->slots, table->capacity, table->tally);
    pair_table_settle(task, table);
}

static uint32_t collect(Task *task, const PairTable *table, uint64_t minimum_count, Buffer *keys,
                        Buffer *counts)
{
    g_autoptr(Buffer) length = buffer_zeroed(task, sizeof(uint32_t));
    launch(task, "counts/pairs.list", table->capacity, table->slots, 0u, table->capacity,
           MAX(minimum_count, 1), length, keys, counts);
    return buffer_uint(task, length, 0);
}

PairList *pair_table_list(Task *task, const PairTable *table, uint64_t minimum_count)
{
    g_autoptr(PairList) list = pair_list_new(
        task, minimum_count <= 1 ? table->distinct
                                 : pair_table_count_at_least(task, table, minimum_count));
    if (list)
        collect(task, table, minimum_count, list->keys, list->counts);
    return task_ok(task) ? g_steal_pointer(&list) : NULL;
}

uint32_t pair_table_count_at_least(Task *task, const PairTable *table, uint64_t minimum_count)
{
    return collect(task, table, minimum_count, NULL, NULL);
}

uint64_t pair_table_room(const PairTable *table)
{
    return (uint64_t)table->capacity * FULL_LOAD / 100;
}

PairList *pair_list_new(Task *task, uint32_t count)
{
    g_autoptr(PairList) list = g_new0(PairList, 1);
    list->count = count;
    list->keys = buffer_new(task, count * sizeof(uint64_t));
    list->counts = buffer_new(task, count * sizeof(uint64_t));
    return task_ok(task) ? g_steal_pointer(&list) : NULL;
}

void pair_table_upload(Task *task, PairTable *table, const PairList *staging, const uint64_t *keys,
                       const uint64_t *counts, size_t count)
{
    for (size_t first = 0; first < count && task_ok(task); first += staging->count) {
        PairList part = {MIN(count - first, staging->count), staging->keys, staging->counts};
        buffer_write(task, part.keys, 0, part.count * sizeof *keys, keys + first);
        buffer_write(task, part.counts, 0, part.count * sizeof *counts, counts + first);
        pair_table_add(task, table, &part);
    }
}

/* Linear probing cannot forget a key, and there is no memory for a second table: the pairs that
 * stay go to the host and back. */
void pair_table_prune(Task *task, PairTable *table, const PairList *staging, uint64_t minimum_count)
{
    g_autofree uint64_t *keys = g_new(uint64_t, (size_t)table->distinct + 1);
    g_autofree uint64_t *counts = g_new(uint64_t, (size_t)table->distinct + 1);
    size_t kept = 0;
    for (size_t first = 0; first < table->capacity && task_ok(task); first += staging->count) {
        uint32_t size = MIN(table->capacity - first, staging->count);
        buffer_fill(task, table->tally, 0, sizeof(uint32_t), 0);
        launch(task, "counts/pairs.list", size, table->slots, (uint32_t)first,
               (uint32_t)first + size, minimum_count, table->tally, staging->keys, staging->counts);
        size_t found = buffer_uint(task, table->tally, 0);
        buffer_read(task, staging->keys, 0, found * sizeof *keys, keys + kept);
        buffer_read(task, staging->counts, 0, found * sizeof *counts, counts + kept);
        kept += found;
    }
    launch(task, "counts/pairs.clear", table->capacity, table->slots, table->capacity);
    buffer_fill(task, table->tally, 0, sizeof(uint32_t), 0);
    pair_table_settle(task, table);
    pair_table_upload(task, table, staging, keys, counts, kept);
}

void pair_list_free(PairList *list)
{
    if (!list)
        return;
    buffer_free(list->keys);
    buffer_free(list->counts);
    g_free(list);
}
