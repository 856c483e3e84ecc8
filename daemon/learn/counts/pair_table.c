#include "daemon/learn/counts/pair_table.h"

/* Loads in percent, counting the room reserved. Probes for absent pairs, which parsing makes all
 * the time, grow long above FULL_LOAD; the loads above it are for when the budget allows nothing
 * better, and for a moment while a table is filled. */
enum { FRESH_LOAD = 42, FULL_LOAD = 70, CROWDED_LOAD = 80, TIGHT_LOAD = 88, SMALLEST = 256 };

static uint64_t capacity_at(uint64_t pairs, uint32_t load)
{
    return MAX(pairs * 100 / load + 1, SMALLEST);
}

static bool check_pairs(Task *task, uint64_t pairs)
{
    if (capacity_at(pairs, CROWDED_LOAD) > UINT32_MAX)
        task_fail(task, ERROR_MEMORY, "a model holds at most %lu distinct pairs",
                  (uint64_t)UINT32_MAX * CROWDED_LOAD / 100);
    return task_ok(task);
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
    if (check_pairs(task, pairs))
        rehash(task, table, (uint32_t)MAX(capacity, least));
}

/* The size of a filled table. Small ones grow by a half or a third, which saves time; large ones by
 * at most a quarter, which saves memory. */
static uint64_t resting_capacity(uint64_t pairs)
{
    enum { LARGE = 1 << 24 };
    uint64_t least = capacity_at(pairs, FULL_LOAD);
    return MIN(ladder_rung(least, least < LARGE ? 2 : 3), UINT32_MAX);
}

static size_t growth_to(const PairTable *table, uint64_t capacity)
{
    return capacity > table->capacity ? capacity * sizeof(PairSlot) - buffer_own_size(table->slots)
                                      : 0;
}

size_t pair_table_growth(Task *task, const PairTable *table, uint64_t more)
{
    uint64_t capacity = resting_capacity(table->distinct + more);
    if (more == 0 || !check_pairs(task, table->distinct + more))
        return 0;
    if (capacity * sizeof(PairSlot) > device_info(task->device)->max_buffer)
        buffer_free(buffer_new(task, capacity * sizeof(PairSlot))); /* for its error */
    return growth_to(table, capacity);
}

/* For when the old slots and the new do not fit the budget together. */
static void rehash_by_host(Task *task, PairTable *table, uint32_t capacity)
{
    enum { MOST_STAGED = 1 << 20 };
    uint32_t old_capacity = table->capacity;
    g_autofree PairSlot *old = buffer_download(task, table->slots, old_capacity * sizeof *old);
    g_clear_pointer(&table->slots, buffer_free);
    table->capacity = 0;
    rehash(task, table, capacity);
    uint32_t room = CLAMP(buffer_room(task) / sizeof *old, SMALLEST, MOST_STAGED);
    g_autoptr(Buffer) staging = buffer_new(task, room * sizeof *old);
    for (size_t first = 0; first < old_capacity && task_ok(task); first += room) {
        uint32_t count = MIN(old_capacity - first, room);
        buffer_write(task, staging, 0, count * sizeof *old, old + first);
        launch(task, "counts/pairs.rehash", count, staging, count, table->slots, capacity);
    }
}

static void resize(Task *task, PairTable *table, uint64_t capacity)
{
    if (capacity == table->capacity || !buffer_expect(task, growth_to(table, capacity)))
        return;
    bool both_fit = buffer_fits(task, capacity * sizeof(PairSlot));
    (both_fit ? rehash : rehash_by_host)(task, table, (uint32_t)capacity);
}

/* A store that was filled under a larger budget may still load, with a crowded table. */
static uint64_t affordable_capacity(const Task *task, const PairTable *table)
{
    uint64_t capacity = resting_capacity(table->distinct);
    if (buffer_fits(task, growth_to(table, capacity)))
        return capacity;
    return MAX(capacity_at(table->distinct, CROWDED_LOAD), table->capacity);
}

static uint64_t free_slots(const PairTable *table)
{
    uint64_t most = (uint64_t)table->capacity * TIGHT_LOAD / 100;
    return most - MIN(table->distinct, most);
}

/* A table that is small beside what comes would take it in too many parts. */
static void borrow_room(Task *task, PairTable *table, uint64_t more)
{
    enum { MOST_PARTS = 8, LIKELY_NEW = 3 /* of so many pairs in real text, one */ };
    uint64_t capacity = MIN(resting_capacity(table->distinct + more / LIKELY_NEW),
                            buffer_room(task) / 2 / sizeof(PairSlot));
    if (free_slots(table) * MOST_PARTS < more && capacity > table->capacity)
        rehash(task, table, (uint32_t)capacity);
}

void pair_table_fill(Task *task, PairTable *table, size_t count, uint32_t pairs_each,
                     PairAdder *add, const void *items)
{
    if (count > 0 && !table->slots)
        pair_table_reserve(task, table, 0);
    uint64_t least_capacity = table->capacity; /* a pruned table keeps its size */
    borrow_room(task, table, (uint64_t)count * pairs_each);
    for (size_t first = 0; first < count && task_ok(task);) {
        while (free_slots(table) < pairs_each && task_ok(task))
            resize(task, table, resting_capacity(table->capacity));
        size_t part = MIN(count - first, free_slots(table) / pairs_each);
        add(task, table, first, part, items);
        pair_table_settle(task, table);
        first += part;
        if (resting_capacity(table->distinct) > table->capacity)
            resize(task, table, affordable_capacity(task, table));
    }
    if (table->capacity > least_capacity)
        resize(task, table,
               CLAMP(resting_capacity(table->distinct), least_capacity, table->capacity));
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

typedef struct {
    const PairList *staging;
    const uint64_t *keys, *counts;
} Upload;

static void upload_part(Task *task, PairTable *table, size_t first, size_t count, const void *items)
{
    const Upload *upload = items;
    const PairList *staging = upload->staging;
    for (size_t end = first + count; first < end && task_ok(task); first += staging->count) {
        PairList part = {MIN(end - first, staging->count), staging->keys, staging->counts};
        buffer_write(task, part.keys, 0, part.count * sizeof(uint64_t), upload->keys + first);
        buffer_write(task, part.counts, 0, part.count * sizeof(uint64_t), upload->counts + first);
        pair_table_add(task, table, &part);
    }
}

void pair_table_upload(Task *task, PairTable *table, const PairList *staging, const uint64_t *keys,
                       const uint64_t *counts, size_t count)
{
    pair_table_fill(task, table, count, 1, upload_part, &(Upload){staging, keys, counts});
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
