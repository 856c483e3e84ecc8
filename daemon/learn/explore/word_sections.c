#include "daemon/learn/explore/word_sections.h"

#include "daemon/device/primitives.h"

void section_page_free(SectionPage *page)
{
    if (!page)
        return;
    g_free(page->counts);
    g_free(page->starts);
    g_free(page->connectors);
    g_free(page);
}

static uint32_t select_sections(Task *task, const Counts *counts, const SectionPool *pool,
                                uint32_t head, Buffer *keys, Buffer *places)
{
    g_autoptr(Buffer) length = buffer_zeroed(task, sizeof(uint32_t));
    launch(task, "explore/explore.select_sections", pool->count, pool->heads, pool->counts,
           pool->starts, pool->connectors, pool->count, head, counts->word_hashes,
           counts->vocabulary->word_count, length, keys, places);
    return buffer_uint(task, length, 0);
}

SectionPage *sections_of(Task *task, const Counts *counts, const SectionPool *pool, uint32_t head,
                         uint32_t offset, uint32_t limit)
{
    if (!task_ok(task))
        return NULL;
    g_autoptr(SectionPage) page = g_new0(SectionPage, 1);
    page->total = select_sections(task, counts, pool, head, NULL, NULL);
    g_autoptr(Buffer) keys = buffer_new(task, page->total * sizeof(uint64_t));
    g_autoptr(Buffer) places = buffer_new(task, page->total * sizeof(uint32_t));
    select_sections(task, counts, pool, head, keys, places);
    sort_by_key(task, keys, places, page->total, 64);

    uint32_t first = MIN(offset, page->total), count = MIN(limit, page->total - first);
    g_autoptr(Buffer) page_counts = gather_ulongs(task, pool->counts, places, first, count);
    g_autoptr(Buffer) starts = buffer_new(task, (count + 1) * sizeof(uint32_t));
    launch(task, "explore/explore.section_lengths", count, pool->starts, places, first, count,
           starts);
    prefix_sum(task, starts, count);
    page->starts = buffer_download(task, starts, (count + 1) * sizeof(uint32_t));

    size_t connector_bytes = page->starts[count] * sizeof(uint32_t);
    g_autoptr(Buffer) connectors = buffer_new(task, connector_bytes);
    launch(task, "explore/explore.copy_connectors", count, pool->starts, pool->connectors, places,
           first, count, starts, connectors);
    page->count = count;
    page->counts = buffer_download(task, page_counts, count * sizeof(uint64_t));
    page->connectors = buffer_download(task, connectors, connector_bytes);
    return task_ok(task) ? g_steal_pointer(&page) : NULL;
}
