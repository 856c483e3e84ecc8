/* The rows of a snapshot's tables, as they travel: little-endian, without padding.
 * daemon/learn/export/README.md lists the tables. */
#pragma once

#include <stddef.h>
#include <stdint.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "tables are sent as they lie in memory");

#define NO_CLASS 0xffffffffu

typedef struct {
    uint64_t count, first_count;
    uint64_t word; /* its place in word_names */
} FormRow;

/* One of the senses of a word that has several. */
typedef struct {
    uint32_t word, class_id;
    float share; /* of the word's tokens */
} SenseRow;

typedef struct {
    uint32_t left, right;
    uint64_t count;
} PairRow;

/* A connector is twice its symbol, plus 1 if it points right. */
static inline uint32_t connector_symbol(uint32_t connector)
{
    return connector >> 1;
}

static inline char connector_sign(uint32_t connector)
{
    return connector & 1 ? '+' : '-';
}

/* The connectors stand in sentence order. */
typedef struct {
    uint32_t head, length;
    uint32_t count_low, count_high; /* rows are aligned to 4 bytes only */
    uint32_t connectors[];
} SectionRow;

static inline uint64_t section_row_count(const SectionRow *row)
{
    return (uint64_t)row->count_high << 32 | row->count_low;
}

static inline size_t section_row_size(const SectionRow *row)
{
    return sizeof *row + row->length * sizeof *row->connectors;
}

typedef struct {
    uint32_t column;
    float value;
} VectorEntry;

/* The entries that are not 0, by rising column. */
typedef struct {
    uint32_t symbol, length;
    VectorEntry entries[];
} VectorRow;
