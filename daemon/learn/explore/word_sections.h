/* One head's sections, commonest first. */
#pragma once

#include "daemon/learn/sections/section_pool.h"

typedef struct {
    uint32_t total; /* the head's distinct sections */
    uint32_t count; /* those on this page */
    uint64_t *counts;
    uint32_t *starts; /* count + 1 offsets into `connectors` */
    uint32_t *connectors;
} SectionPage;

/* Up to `limit` sections after the first `offset`. Equal counts stand in an order that depends on
 * spellings alone. */
SectionPage *sections_of(Task *task, const Counts *counts, const SectionPool *pool, uint32_t head,
                         uint32_t offset, uint32_t limit);
void section_page_free(SectionPage *page);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SectionPage, section_page_free)
