/* A pool's contents as sorted rows in host memory, laid out as proto/methods/export_tables.h says.
 */
#pragma once

#include "daemon/learn/counts/pair_table.h"
#include "daemon/learn/sections/section_pool.h"

typedef struct {
    const Buffer *places; /* uint a symbol: its number in the rows; no two in use are equal */
    uint32_t place_count;
    uint64_t minimum_count; /* at least 1 */
    uint32_t block_rows;    /* about how many rows the device holds at a time */
} RowSettings;

/* PairRows by left, then right. */
GBytes *sorted_pair_rows(Task *task, const PairTable *table, const RowSettings *settings);

/* SectionRows by head, then falling count, then connectors. */
GBytes *sorted_section_rows(Task *task, const SectionPool *pool, const RowSettings *settings);

/* As g_realloc, but NULL after failing the task with ERROR_MEMORY; `rows` is then freed. */
void *rows_resize(Task *task, void *rows, size_t size);
