/* The tables of pairs, sections and vectors, which come from the device's pools. */
#include "daemon/device/primitives.h"
#include "daemon/learn/export/sorted_rows.h"
#include "daemon/learn/export/source.h"
#include "daemon/learn/similar/vectors.h"
#include "proto/methods/export_tables.h"

enum {
    DEVICE_BYTES_A_ROW = 64, /* keys, rows and the sort's second copy, with room to spare */
    STEPS_A_BLOCK = 4, /* each block of pairs costs a pass over the table, so they are large */
    DENSE_BLOCK_CELLS = 1 << 23,
};

static RowSettings row_settings(const Source *source)
{
    size_t fitting = buffer_room(source->task) / DEVICE_BYTES_A_ROW;
    return (RowSettings){
        .places = source->device_places,
        .place_count = source->place_count,
        .minimum_count = source->options.minimum_count,
        .block_rows =
            CLAMP(fitting, 1024, (size_t)STEPS_A_BLOCK * task_items_a_step(source->task))};
}

static const PairPool *pairs_of(const Source *source)
{
    return source->options.of_classes ? model_class_pairs(source->task, source->model)
                                      : source->model->counts->pairs;
}

GBytes *table_pairs(const Source *source)
{
    const PairPool *pool = pairs_of(source);
    RowSettings settings = row_settings(source);
    return pool ? sorted_pair_rows(source->task, &pool->table, &settings) : NULL;
}

static GBytes *totals_by_place(const Source *source, const Buffer *totals)
{
    Task *task = source->task;
    uint32_t count = source->place_count;
    g_autoptr(Buffer) symbols = buffer_from(task, source->symbols, count * sizeof(uint32_t));
    g_autoptr(Buffer) placed = gather_ulongs(task, totals, symbols, 0, count);
    size_t size = count * sizeof(uint64_t);
    return g_bytes_new_take(buffer_download(task, placed, size), size);
}

GBytes *table_left_totals(const Source *source)
{
    const PairPool *pool = pairs_of(source);
    return pool ? totals_by_place(source, pool->left_totals) : NULL;
}

GBytes *table_right_totals(const Source *source)
{
    const PairPool *pool = pairs_of(source);
    return pool ? totals_by_place(source, pool->right_totals) : NULL;
}

GBytes *table_sections(const Source *source)
{
    const SectionPool *pool = source->options.of_classes
                                  ? model_class_sections(source->task, source->model)
                                  : model_sections(source->task, source->model);
    RowSettings settings = row_settings(source);
    return pool ? sorted_section_rows(source->task, pool, &settings) : NULL;
}

/* The vectors, and the connectors that are their columns; NULL if the task fails. */
static GArray *vector_columns(const Source *source, const ConnectorVectors **vectors)
{
    *vectors = source->options.of_classes ? model_class_vectors(source->task, source->model)
                                          : model_word_vectors(source->task, source->model);
    if (!*vectors)
        return NULL;
    return vectors_commonest_connectors(source->task, *vectors, source->model->counts,
                                        source->options.dimensions);
}

GBytes *table_vector_columns(const Source *source)
{
    const ConnectorVectors *vectors = NULL;
    g_autoptr(GArray) columns = vector_columns(source, &vectors);
    if (!columns)
        return NULL;
    uint32_t *placed = g_new(uint32_t, columns->len);
    for (guint i = 0; i < columns->len; i++) {
        uint32_t connector = g_array_index(columns, uint32_t, i);
        placed[i] =
            CONNECTOR(source->places[CONNECTOR_SYMBOL(connector)], CONNECTOR_IS_RIGHT(connector));
    }
    return g_bytes_new_take(placed, columns->len * sizeof *placed);
}

static void add_vector_row(GString *table, uint32_t place, const float *values, uint32_t width)
{
    VectorRow row = {.symbol = place};
    for (uint32_t column = 0; column < width; column++)
        row.length += values[column] != 0;
    g_string_append_len(table, (const char *)&row, sizeof row);
    for (uint32_t column = 0; column < width; column++) {
        VectorEntry entry = {column, values[column]};
        if (entry.value != 0)
            g_string_append_len(table, (const char *)&entry, sizeof entry);
    }
}

GBytes *table_vectors(const Source *source)
{
    const ConnectorVectors *vectors = NULL;
    g_autoptr(GArray) columns = vector_columns(source, &vectors);
    if (!columns)
        return NULL;
    GString *table = g_string_new(NULL);
    uint32_t width = columns->len, block = DENSE_BLOCK_CELLS / MAX(width, 1);
    for (uint32_t first = 0; first < source->place_count &&
                             task_step(source->task, "vectors", first, source->place_count);
         first += block) {
        uint32_t count = MIN(block, source->place_count - first);
        g_autofree float *dense =
            vectors_dense_rows(source->task, vectors, source->symbols + first, count, columns);
        for (uint32_t row = 0; row < count && task_ok(source->task); row++)
            if (source->symbol_counts[first + row] >= source->options.minimum_count)
                add_vector_row(table, first + row, dense + (size_t)row * width, width);
    }
    return g_string_free_to_bytes(table);
}
