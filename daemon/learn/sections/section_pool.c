/* Counting sections. A hash table holds each distinct section's place in the pool, and sections
 * are compared by content, so no two are ever confused. kernels/sections/sections.cl has the steps.
 */
#include "daemon/learn/sections/section_pool.h"

#include <math.h>

#include "daemon/device/primitives.h"

enum { MAX_SECTIONS = INT32_MAX };

struct SectionCounter {
    SectionPool *pool;
    Buffer *slots; /* ulong */
    uint32_t capacity;
    uint32_t base; /* symbols are hashed as their distance from it, so moving it keeps the table */
    Buffer *total; /* a ulong */
    bool has_rested;
};

void section_pool_free(SectionPool *pool)
{
    if (!pool)
        return;
    buffer_free(pool->heads);
    buffer_free(pool->counts);
    buffer_free(pool->starts);
    buffer_free(pool->connectors);
    g_free(pool);
}

/* Applies buffer_reserve, buffer_resize or buffer_trim to each of the pool's arrays. */
static void size_pool(Task *task, SectionPool *pool, size_t sections, size_t connectors,
                      void (*size_buffer)(Task *, Buffer **, size_t))
{
    if (connectors > UINT32_MAX)
        task_fail(task, ERROR_MEMORY, "a model's sections hold at most %u connectors", UINT32_MAX);
    size_buffer(task, &pool->heads, sections * sizeof(uint32_t));
    size_buffer(task, &pool->counts, sections * sizeof(uint64_t));
    size_buffer(task, &pool->starts, (sections + 1) * sizeof(uint32_t));
    size_buffer(task, &pool->connectors, connectors * sizeof(uint32_t));
}

SectionCounter *section_counter_new(Task *task)
{
    g_autoptr(SectionCounter) counter = g_new0(SectionCounter, 1);
    counter->pool = g_new0(SectionPool, 1);
    counter->total = buffer_zeroed(task, sizeof(uint64_t));
    size_pool(task, counter->pool, 0, 0, buffer_reserve);
    buffer_fill(task, counter->pool->starts, 0, sizeof(uint32_t), 0);
    return task_ok(task) ? g_steal_pointer(&counter) : NULL;
}

void section_counter_free(SectionCounter *counter)
{
    if (!counter)
        return;
    section_pool_free(counter->pool);
    buffer_free(counter->slots);
    buffer_free(counter->total);
    g_free(counter);
}

const SectionPool *section_counter_pool(const SectionCounter *counter)
{
    return counter ? counter->pool : NULL;
}

SectionCounter *section_counter_copy(Task *task, const SectionCounter *counter)
{
    g_autoptr(SectionCounter) copy = g_memdup2(counter, sizeof *counter);
    SectionPool *pool = copy->pool = g_memdup2(counter->pool, sizeof *pool);
    Buffer **buffers[] = {&pool->heads,      &pool->counts, &pool->starts,
                          &pool->connectors, &copy->slots,  &copy->total};
    for (size_t i = 0; i < G_N_ELEMENTS(buffers); i++) {
        buffer_ref(*buffers[i]);
        buffer_own(task, buffers[i]);
    }
    return task_ok(task) ? g_steal_pointer(&copy) : NULL;
}

void section_counter_rebase(Task *task, SectionCounter *counter, uint32_t base)
{
    if (!task_ok(task) || base == counter->base)
        return;
    const SectionPool *pool = counter->pool;
    launch(task, "sections/sections.move_symbols", MAX(pool->count, pool->connector_count),
           pool->heads, pool->count, pool->connectors, pool->connector_count, base - counter->base);
    counter->base = base;
}

void section_counter_rest(Task *task, SectionCounter *counter)
{
    /* Memory is short unless this many more such tables would fit. */
    enum { SPARE_TABLES = 4 };
    if (!task_ok(task) || counter->has_rested)
        return;
    counter->has_rested = true;
    if (buffer_room(task) / SPARE_TABLES >= buffer_size(counter->slots))
        return;
    g_clear_pointer(&counter->slots, buffer_free);
    counter->capacity = 0;
    size_pool(task, counter->pool, counter->pool->count, counter->pool->connector_count,
              buffer_trim);
}

static void reserve_slots(Task *task, SectionCounter *counter, uint32_t more)
{
    uint64_t sections = (uint64_t)counter->pool->count + more;
    if (sections > MAX_SECTIONS)
        task_fail(task, ERROR_MEMORY, "a model holds at most %d distinct sections", MAX_SECTIONS);
    if (!task_ok(task) || sections * 4 < (uint64_t)counter->capacity * 3)
        return;
    uint32_t capacity = (uint32_t)sections * 2 + 1;
    g_autoptr(Buffer) slots = buffer_new(task, capacity * sizeof(uint64_t));
    buffer_fill(task, slots, 0, capacity * sizeof(uint64_t), UINT32_MAX);
    const SectionPool *pool = counter->pool;
    if (counter->slots)
        launch(task, "sections/sections.rehash", counter->capacity, counter->slots,
               counter->capacity, slots, capacity);
    else
        launch(task, "sections/sections.index_pool", pool->count, pool->heads, pool->starts,
               pool->connectors, pool->count, counter->base, slots, capacity);
    buffer_free(counter->slots);
    counter->slots = g_steal_pointer(&slots);
    counter->capacity = capacity;
}

/* Adds `count` of the source's sections. A source without counts has each once; a head of NO_ID is
 * no section. */
static void add_sections(Task *task, SectionCounter *counter, const SectionPool *source,
                         const Buffer *symbols, uint32_t first, uint32_t count)
{
    SectionPool *pool = counter->pool;
    size_t bytes = (count + 1) * sizeof(uint32_t);
    reserve_slots(task, counter, count);
    g_autoptr(Buffer) homes = buffer_new(task, bytes);
    g_autoptr(Buffer) new_places = buffer_new(task, bytes);
    g_autoptr(Buffer) new_starts = buffer_new(task, bytes);

    launch(task, "sections/sections.claim", count, source->heads, source->starts,
           source->connectors, symbols, first, count, pool->heads, pool->starts, pool->connectors,
           counter->base, counter->slots, counter->capacity, homes, new_places, new_starts);
    prefix_sum(task, new_places, count);
    prefix_sum(task, new_starts, count);
    size_t sections = (size_t)pool->count + buffer_uint(task, new_places, count);
    size_t connectors = (size_t)pool->connector_count + buffer_uint(task, new_starts, count);
    size_pool(task, pool, sections, connectors, buffer_reserve);

    launch(task, "sections/sections.store", count, source->heads, source->starts,
           source->connectors, symbols, first, count, homes, new_places, new_starts, pool->count,
           pool->connector_count, pool->heads, pool->starts, pool->connectors, pool->counts,
           counter->slots);
    launch(task, "sections/sections.tally", count, source->counts, first, count, homes,
           counter->slots, pool->counts, counter->total);
    pool->total = buffer_ulong(task, counter->total, 0);
    pool->count = (uint32_t)sections;
    pool->connector_count = (uint32_t)connectors;
}

void section_counter_add_pool(Task *task, SectionCounter *counter, const SectionPool *pool,
                              const Buffer *symbols)
{
    uint32_t step = task_items_a_step(task);
    for (uint32_t first = 0; task_ok(task) && first < pool->count; first += step) {
        add_sections(task, counter, pool, symbols, first, MIN(pool->count - first, step));
        if (symbols)
            task_step(task, "substitution", first, pool->count);
    }
}

void section_counter_add_parses(Task *task, SectionCounter *counter, const Passage *passage,
                                const Buffer *symbols, const Parses *parses)
{
    if (!task_ok(task))
        return;
    uint32_t tokens = passage->token_count, links = parses->link_count;
    g_autoptr(SectionPool) cut = g_new0(SectionPool, 1);
    g_autoptr(Buffer) ends = buffer_new(task, links * sizeof(uint32_t) * 4);
    cut->count = tokens;
    cut->heads = buffer_new(task, tokens * sizeof(uint32_t));
    cut->starts = buffer_zeroed(task, (tokens + 1) * sizeof(uint32_t));
    cut->connectors = buffer_new(task, links * sizeof(uint32_t) * 2);

    launch(task, "sections/sections.count_ends", links, parses->links, links, parses->link_starts,
           passage->starts, passage->sentence_count, cut->starts, ends);
    prefix_sum(task, cut->starts, tokens);
    launch(task, "sections/sections.place_ends", links, ends, links, cut->starts, cut->connectors);
    launch(task, "sections/sections.order_connectors", tokens, symbols, tokens, cut->starts,
           cut->connectors, cut->heads);
    launch(task, "sections/sections.skip_unparsed", passage->sentence_count, parses->roots,
           passage->starts, passage->sentence_count, cut->heads);
    section_counter_add_pool(task, counter, cut, NULL);
}

SectionPool *section_counter_finish(Task *task, SectionCounter *counter)
{
    if (!task_ok(task))
        return NULL;
    SectionPool *pool = counter->pool;
    g_clear_pointer(&counter->slots, buffer_free);
    size_pool(task, pool, pool->count, pool->connector_count, buffer_resize);
    return task_ok(task) ? g_steal_pointer(&counter->pool) : NULL;
}

double section_pool_entropy(Task *task, const SectionPool *pool)
{
    if (!task_ok(task) || pool->total == 0)
        return 0;
    g_autoptr(Buffer) sum = buffer_zeroed(task, sizeof(uint64_t));
    launch(task, "sections/sections.sum_logarithms", pool->count, pool->counts, pool->count, sum);
    double total = (double)pool->total;
    return MAX(log2(total) - (double)buffer_ulong(task, sum, 0) / 65536 / total, 0);
}
